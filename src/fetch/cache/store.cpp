#include "fetch/cache/store.hpp"

#include "base/sys/folder.hpp"
#include "base/text/text.hpp"
#include "fetch/archive/pack_reader.hpp"
#include "fetch/archive/pack_writer.hpp"
#include "fetch/cache/buckets.hpp"

namespace minictk::cache {
namespace {

/// Hard links share their time and mode, so files that differ in either are stored under different names.
std::string stored_name(const Entry& file) {
    return fmt::format("{}-{}{}", file.sha256.hex().substr(0, 32), file.mtime, file.executable ? "x" : "");
}

}  // namespace

Store::Store(const sys::Path& cache, const Reporter& reporter)
    : folder_(cache / bucket::store), reporter_(reporter) {}

std::optional<FileIndex> Store::index(const Artifact& artifact) const {
    if (!sys::is_present(folder_of(artifact) / formats::pack_index_name)) return std::nullopt;
    auto files = archive::read_index(folder_of(artifact), artifact.sha256).index.files;
    if (artifact.contents && content_hash(files) != artifact.contents) return std::nullopt;
    mark_as_used(artifact);
    return files;
}

std::optional<sys::Path> Store::find(const Artifact& artifact, const Entry& file) const {
    auto path = folder_of(artifact) / stored_name(file);
    const auto found = sys::status(path);
    if (!found.exists()) return std::nullopt;
    if (found.is_file() && found.size == file.size && found.mtime == file.mtime &&
        (found.executable || !file.executable) &&
        (!artifact.contents || archive::Verifier::check(path, file.sha256, reporter_))) {
        // minictk 0.3.0 stored files as read-only, so they are made writable here. Otherwise `cp` would give
        // its copy the same mode, and could not overwrite that copy the next time.
        if (!found.writable) sys::open_up(path);
        return path;
    }
    reporter_.detail(fmt::format("dropping the store's {}, which has changed", file.path.str()));
    sys::remove_tree(path);
    return std::nullopt;
}

void Store::share(const sys::Path& from, const sys::Path& to, const Entry& file) {
    const bool tries_clone = may_clone_;
    if (!tries_clone && !sys::try_hard_link(from, to)) return;  // no error, so the link is made
    const sys::File source(from, sys::File::Access::read);
    sys::File copy(to, file.executable ? sys::File::Access::create_executable : sys::File::Access::create);
    if (!copy.try_clone(source)) {
        if (tries_clone) {  // start again, with a hard link
            may_clone_ = false;
            copy.close();
            sys::remove_tree(to);
            return share(from, to, file);
        }
        source.read_range(0, file.size, [&](std::string_view bytes) {
            reporter_.check();
            copy.write(bytes);
        });
    }
    copy.set_mtime(std::chrono::seconds(file.mtime));
    copy.close();
}

void Store::keep(const Artifact& artifact, const FileIndex& index,
                 const std::function<std::optional<sys::Path>(const Entry&)>& unpacked) {
    const auto folder = folder_of(artifact);
    sys::make_folders(folder);
    for (const auto& file : index) {
        reporter_.check();
        const auto unpacked_path = file.is_file() ? unpacked(file) : std::nullopt;
        if (!unpacked_path) continue;
        if (const auto stored = find(artifact, file)) {
            const sys::Temporary fresh(unpacked_path->parent_path() / sys::unique_name());
            share(*stored, fresh.path(), file);
            sys::move(fresh.path(), *unpacked_path);
        } else {
            // A run for another release may be storing the same archive.
            const sys::Temporary fresh(folder / sys::unique_name());
            share(*unpacked_path, fresh.path(), file);
            sys::move(fresh.path(), folder / stored_name(file));
        }
    }
    archive::write_index(folder, {.archive = artifact.sha256, .files = index});
}

void Store::mark_as_used(const Artifact& artifact) const {
    sys::touch(folder_of(artifact));
}

}  // namespace minictk::cache
