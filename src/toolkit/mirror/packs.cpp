#include "toolkit/mirror/mirror.hpp"

#include <algorithm>
#include <set>

#include "base/workers.hpp"
#include "fetch/acquire/download.hpp"
#include "fetch/archive/pack_reader.hpp"
#include "fetch/cache/upkeep.hpp"
#include "fetch/unpack/unpack_all.hpp"
#include "install/layout/placement.hpp"
#include "install/prefix/stage.hpp"

namespace minictk::mirroring {
namespace {

sys::Path pack_in(const sys::Path& mirror, const Artifact& artifact) {
    return path_in_mirror(mirror, artifact.release, acquire::pack_folder(artifact));
}

/// Reads a whole pack, and returns the checksum of its index. Throws unless the pack holds exactly `files`.
Checksum compare_pack(const sys::Path& pack_folder, const Digest& archive, const FileIndex& files,
                      const Reporter& reporter) {
    auto [index, checksum] = archive::read_index(pack_folder, archive);
    const bool is_like_archive = index.has_hashes() && index.files == files;
    archive::Pack pack(std::move(index), every_entry, true, archive::chunks_in(pack_folder, reporter));
    if (!is_like_archive || !pack.lists_all_picked())
        throw bad_content("it does not hold the archive's files");
    archive::NullSink nowhere;
    for (std::size_t chunk = 0; chunk < pack.chunks().size(); ++chunk)
        pack.read(chunk, nowhere, [&](double /*share*/) { reporter.check(); });
    return checksum;
}

class StageSink final : public archive::Sink {
public:
    explicit StageSink(prefix::Stage& stage) : stage_(stage) {}
    void begin(const Entry& file) override { file_ = stage_.create(file); }
    void write(std::string_view bytes) override { file_.value().write(bytes); }
    void end(const Entry& file) override { stage_.add(std::move(file_.value()), file); }

private:
    prefix::Stage& stage_;
    std::optional<sys::File> file_;
};

/// Unpacks some archives, and then packs them, with all their chunks sharing the cores.
class Batch final : public unpack::Consumer {
public:
    Batch(Session& session, sys::Path folder, const sys::Path& scratch)
        : session_(session),
          folder_(std::move(folder)),
          scratch_(scratch / "batch"),
          stage_(scratch_.path()) {}

    /// `platforms` has the platform of each artifact's toolkit.
    void run(const std::vector<Artifact>& artifacts, const std::vector<Platform>& platforms, bool is_locked,
             MirrorPacks& result) {
        auto& reporter = session_.reporter();
        sys::make_folders(scratch_.path());
        files_.resize(artifacts.size());
        unpack::unpack_all(session_, artifacts, {from_mirror()}, scratch_.path(), *this);

        std::vector<std::optional<Checksum>> indexes(artifacts.size());
        side_by_side(artifacts.size(),
                     [&](std::size_t i) { indexes[i] = compare_existing(artifacts[i], files_[i]); });
        std::map<std::size_t, archive::DensePack> packs;
        std::vector<archive::DensePack::Task> tasks;
        for (std::size_t i = 0; i < artifacts.size(); ++i) {
            if (indexes[i]) continue;
            sys::make_folders(new_pack(i));
            auto& pack = packs
                             .try_emplace(i, new_pack(i), artifacts[i].sha256, files_[i],
                                          inputs(artifacts[i], platforms[i], files_[i]))
                             .first->second;
            for (auto& task : pack.tasks(reporter)) tasks.push_back(std::move(task));
        }
        if (!packs.empty())
            reporter.note(fmt::format("packing {}, which takes a while", counted(packs.size(), "archive")));
        std::ranges::stable_sort(tasks, [](const auto& a, const auto& b) { return a.bytes > b.bytes; });
        side_by_side(tasks.size(), [&](std::size_t i) { tasks[i].run(); });

        side_by_side(artifacts.size(), [&](std::size_t i) {
            if (indexes[i]) return;
            packs.at(i).finish();
            indexes[i] = compare_pack(new_pack(i), artifacts[i].sha256, files_[i], reporter);
        });
        for (const auto& [i, pack] : packs) {
            if (!is_locked || indexes[i] == artifacts[i].pack) publish(new_pack(i), artifacts[i], result);
        }
        for (std::size_t i = 0; i < artifacts.size(); ++i)
            result.indexes[artifacts[i].sha256] = indexes[i].value();
    }

    std::unique_ptr<archive::Sink> sink(std::size_t /*artifact*/) override {
        return std::make_unique<StageSink>(stage_);
    }
    void finish(std::size_t artifact, const FileIndex& index, unpack::ArchiveFiles& /*files*/) override {
        files_[artifact] = index;
    }

private:
    [[nodiscard]] sys::Path new_pack(std::size_t number) const {
        return scratch_.path() / fmt::format("pack-{}", number);
    }

    void side_by_side(std::size_t count, const std::function<void(std::size_t)>& task) {
        run_numbered(count, session_.budget(true).jobs, task, [&] { session_.reporter().abort(); });
    }

    unpack::Provider from_mirror() {
        return {.status = Component::Status::kept,
                .may_have = [](const Artifact& /*artifact*/) { return true; },
                .find = [this](const Artifact& artifact, const EntryFilter&) -> unpack::Provider::Found {
                    const auto path = path_in_mirror(folder_, artifact.release, artifact.path);
                    if (auto archive = archive::Verifier::check(path, artifact.sha256, session_.reporter()))
                        return std::move(*archive);
                    throw Error(ErrorKind::check, sys::text(path) + " was changed during the run",
                                "run this again");
                }};
    }

    std::optional<Checksum> compare_existing(const Artifact& artifact, const FileIndex& files) {
        const auto path = pack_in(folder_, artifact);
        if (!sys::status(path).exists()) return std::nullopt;
        try {
            return compare_pack(path, artifact.sha256, files, session_.reporter());
        } catch (const Error& error) {
            if (error.cause() != ErrorCause::bad_content && error.cause() != ErrorCause::missing) throw;
            session_.reporter().warn(
                fmt::format("replacing the pack of {}: {}", artifact.name, error.what()));
            return std::nullopt;
        }
    }

    /// Groups the files by the file sets that they belong to, so that an install with `--files` does not
    /// fetch the files that it leaves out.
    [[nodiscard]] std::vector<archive::PackInput> inputs(Artifact artifact, Platform platform,
                                                         const FileIndex& files) const {
        artifact.named_files = artifact.extra_files = {};  // a pack serves every request
        const auto for_build = layout::entries_in(FileSet::build, platform, artifact);
        const auto for_runtime = layout::entries_in(FileSet::runtime, platform, artifact);
        std::vector<archive::PackInput> result;
        for (const auto& file : files) {
            result.push_back({.content = file.is_file() ? stage_.find(file.sha256).value() : sys::Path(),
                              .group = (for_build(file) ? 0 : 2) + (for_runtime(file) ? 0 : 1)});
        }
        return result;
    }

    void publish(const sys::Path& pack, const Artifact& artifact, MirrorPacks& result) const {
        for (const auto& name : sys::list(pack)) result.made_bytes += sys::status(pack / name).size;
        ++result.made;
        const auto path = pack_in(folder_, artifact);
        if (sys::status(path).exists()) cache::discard_or_throw(path);
        sys::make_folders(path.parent_path());
        sys::move(pack, path);
    }

    Session& session_;
    sys::Path folder_;
    sys::Temporary scratch_;
    prefix::Stage stage_;
    std::vector<FileIndex> files_;
};

}  // namespace

sys::Path path_in_mirror(const sys::Path& mirror, const Release& release, const RelativePath& path) {
    return sys::below(mirror, acquire::product_folder(release.product) / path.str());
}

bool has_pack(const Artifact& artifact, const sys::Path& folder, const Reporter& reporter) {
    if (!artifact.pack) return false;
    const auto path = pack_in(folder, artifact);
    const auto index =
        archive::Verifier::check(path / formats::pack_index_name, artifact.pack->sha256, reporter);
    if (!index || index->file().size() != artifact.pack->size) return false;
    for (const auto& stream : archive::read_index(index->file(), artifact.sha256).index.streams) {
        for (const auto& chunk : stream.chunks) {
            if (!chunk.sha256 || !archive::Verifier::check(path / chunk.name, *chunk.sha256, reporter))
                return false;
        }
    }
    return true;
}

void clear_discarded_packs(const sys::Path& folder, const Release& release) {
    const auto packs = path_in_mirror(folder, release, RelativePath(formats::packs_folder_name));
    for (const auto& name : sys::list(packs)) {
        if (name.starts_with(".minictk-")) sys::remove_tree(packs / sys::native(name));
    }
}

MirrorPacks pack_mirror(Session& session, const LockEntries& entries, const sys::Path& folder,
                        const sys::Path& scratch, bool is_locked) {
    // A batch is unpacked on disk, and its work is lost if the run is stopped. So it is only large enough to
    // keep the cores busy.
    const auto batch_bytes = session.budget(true).jobs * (256 * limits::mib);
    MirrorPacks result;
    std::set<Digest> seen;
    std::vector<Artifact> batch;
    std::vector<Platform> platforms;
    std::uint64_t bytes = 0;
    const auto run_batch = [&] {
        Batch(session, folder, scratch)
            .run(std::exchange(batch, {}), std::exchange(platforms, {}), is_locked, result);
        bytes = 0;
    };
    std::vector<std::pair<std::string_view, std::vector<Artifact>>> lists;  // each with its platform
    for (const auto& entry : entries)
        lists.insert(lists.end(), entry.artifacts.begin(), entry.artifacts.end());
    for (const auto& [platform, artifacts] : lists) {
        for (const auto& artifact : artifacts) {
            const bool is_there =
                sys::status(path_in_mirror(folder, artifact.release, artifact.path)).exists();
            if (!is_there || !seen.insert(artifact.sha256).second) continue;
            if (has_pack(artifact, folder, session.reporter())) {
                result.indexes[artifact.sha256] = artifact.pack.value();
                continue;
            }
            batch.push_back(artifact);
            platforms.push_back(Platform::named(platform));
            if ((bytes += artifact.size) >= batch_bytes) run_batch();
        }
    }
    if (!batch.empty()) run_batch();
    return result;
}

}  // namespace minictk::mirroring
