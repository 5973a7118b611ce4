#include "install/change/change.hpp"

#include <set>

#include "base/workers.hpp"
#include "fetch/cache/store.hpp"
#include "fetch/unpack/unpack_all.hpp"
#include "install/layout/placement.hpp"

namespace minictk::change {
namespace {

/// Puts the files of a plan's new components in the stage, from the cache's store or from their archives.
class Stager final : public unpack::Consumer {
public:
    /// `store` is null unless the prefix is inside a cache.
    Stager(const Plan& plan, prefix::Stage& stage, cache::Store* store)
        : platform_(plan.goal.platform), to_fetch_(plan.to_fetch), stage_(stage), store_(store) {
        if (store_ != nullptr) stage_.keep_times();
    }

    /// Stages the components whose files are all in the store, and removes them from `to_fetch`.
    void take_from_store(Session& session) {
        std::vector<std::atomic<bool>> is_taken(to_fetch_.size());
        const auto take = [&](std::size_t i) { is_taken[i] = try_store(to_fetch_[i], session.reporter()); };
        run_numbered(to_fetch_.size(), session.budget().jobs, take, [&] { session.reporter().abort(); });
        std::vector<PlannedComponent> lacking;
        for (std::size_t i = 0; i < to_fetch_.size(); ++i) {
            if (!is_taken[i]) lacking.push_back(to_fetch_[i]);
        }
        to_fetch_ = std::move(lacking);
    }

    /// Stages the components that are left in `to_fetch`, from their archives.
    void unpack(Session& session) {
        std::vector<Artifact> artifacts;
        for (const auto& [artifact, exclude] : to_fetch_) {
            artifacts.push_back(artifact);
            placements_.emplace_back(platform_, artifact, exclude);
        }
        split_files_.resize(artifacts.size());
        indexes_.resize(artifacts.size());
        unpack::unpack_all(session, artifacts, unpack::providers(session, true), stage_.folder(), *this);
    }

    /// Adds the files that `unpack` has staged to the store.
    void fill_store(Session& session) {
        run_numbered(to_fetch_.size(), session.budget().jobs, [&](std::size_t i) {
            const auto staged = [&](const Entry& file) {
                return placements_[i].place(file) ? stage_.find(file) : std::nullopt;
            };
            if (!indexes_[i].empty())
                session.cache()->try_writing(
                    [&] { store_->keep(to_fetch_[i].artifact, indexes_[i], staged); });
        });
    }

    [[nodiscard]] const std::vector<PlannedComponent>& to_fetch() const { return to_fetch_; }
    StagedComponents take_result() { return std::move(result_); }

    /// The filter ignores `--exclude`, so that a cache entry's content depends only on its key.
    [[nodiscard]] EntryFilter filter(std::size_t artifact) const override {
        return layout::entries_in(to_fetch_[artifact].artifact.file_set, platform_,
                                  to_fetch_[artifact].artifact);
    }

    void start_over(std::size_t artifact) override { split_files_[artifact].clear(); }

    std::unique_ptr<archive::Sink> sink(std::size_t artifact) override {
        return std::make_unique<FileSink>(
            *this, split_files_[artifact],
            [&placement = placements_[artifact]](const Entry& file) { return placement.place(file); });
    }

    void finish(std::size_t artifact, const FileIndex& index, unpack::ArchiveFiles& files) override {
        std::set<Digest> lacking;
        for (const auto& file : add_component(to_fetch_[artifact], index, files.status())) {
            if (file.entry.is_file() && !stage_.find(file.entry.sha256)) lacking.insert(file.entry.sha256);
        }
        if (!lacking.empty()) stage_again(artifact, index, lacking, files);
        if (store_ != nullptr) indexes_[artifact] = index;
    }

private:
    /// Gives a file's path in the prefix, or nothing if the file is not to be staged.
    using Place = std::function<std::optional<RelativePath>(const Entry&)>;

    /// A file that several threads are writing.
    struct SplitFile {
        sys::File file;
        std::uint64_t written = 0;
    };
    using SplitFiles = std::map<RelativePath, SplitFile>;

    class FileSink final : public archive::Sink {
    public:
        FileSink(Stager& stager, SplitFiles& split_files, Place place)
            : stager_(stager), split_files_(split_files), place_(std::move(place)) {}

        void begin(const Entry& file) override {
            const auto path = place_(file);
            if (path && layout::is_pkg_config({.path = *path, .size = file.size}, stager_.platform_)) {
                pkg_config_ = path;
            } else if (path) {
                file_ = stager_.stage_.create(file);
            }
        }
        void write(std::string_view bytes) override {
            if (file_) file_->write(bytes);
            if (pkg_config_) text_ += bytes;
        }
        void end(const Entry& file) override {
            if (file_) stager_.stage_.add(*std::exchange(file_, std::nullopt), file);
            if (pkg_config_)
                stager_.add_relocated(file, *std::exchange(pkg_config_, std::nullopt),
                                      std::exchange(text_, {}));
        }
        void write_at(const Entry& file, std::uint64_t offset, std::string_view bytes) override {
            if (!place_(file)) return;
            std::unique_lock lock(stager_.mutex_);
            auto split = split_files_.find(file.path);
            if (split == split_files_.end())
                split = split_files_.emplace(file.path, SplitFile{stager_.stage_.create(file)}).first;
            lock.unlock();
            split->second.file.write_at(offset, bytes);
            lock.lock();
            if ((split->second.written += bytes.size()) == file.size)
                stager_.stage_.add(std::move(split_files_.extract(split).mapped().file), file);
        }

    private:
        Stager& stager_;
        SplitFiles& split_files_;
        Place place_;
        std::optional<sys::File> file_;
        std::optional<RelativePath> pkg_config_;
        std::string text_;
    };

    /// Adds the component to the result, and returns its files.
    std::vector<PlacedEntry> add_component(const PlannedComponent& planned, const FileIndex& index,
                                           Component::Status status) {
        const auto& [artifact, exclude] = planned;
        auto files = layout::Placement(platform_, artifact, exclude).place_all(index);
        for (auto& file : files) use_relocated(file.entry);
        const auto unexcluded = exclude.empty() ? std::vector<PlacedEntry>()
                                                : layout::Placement(platform_, artifact, {}).place_all(index);
        const auto contents = content_hash(index);
        const std::lock_guard guard(mutex_);
        for (const auto& file : unexcluded) result_.unexcluded.push_back(file.layout_path);
        result_.statuses[artifact.label()] = status;
        result_.components.emplace_back(InstalledComponent{artifact, exclude, files}).artifact.contents =
            contents;
        return files;
    }

    /// Stages the component from the store. Returns false if the store lacks a file or cannot be read, so
    /// that the archive is used instead.
    bool try_store(const PlannedComponent& component, const Reporter& reporter) try {
        const auto& artifact = component.artifact;
        const auto index = store_->index(artifact);
        if (!index) return false;
        const layout::Placement placement(platform_, artifact, component.exclude);
        std::vector<std::tuple<Entry, RelativePath, sys::Path>> files;
        for (const auto& file : *index) {
            const auto path = file.is_file() ? placement.place(file) : std::nullopt;
            if (!path) continue;
            const auto stored = store_->find(artifact, file);
            if (!stored) return false;
            files.emplace_back(file, *path, *stored);
        }
        for (const auto& [file, path, stored] : files) {
            if (layout::is_pkg_config({.path = path, .size = file.size}, platform_)) {
                add_relocated(file, path, sys::read_file(stored, file.size));
            } else {
                stage_.add(file, [&, wanted = &file, from = &stored](const sys::Path& to) {
                    store_->share(*from, to, *wanted);
                });
            }
        }
        add_component(component, *index, Component::Status::cached);
        unpack::report_finished(artifact, "shared", reporter);
        return true;
    } catch (const Error& error) {
        if (!is_about_a_file(error)) throw;
        reporter.detail(fmt::format("not using the store for {}: {}", component.artifact.name, error.what()));
        return false;
    }

    /// Stages a `.pc` file, with its text rewritten for its `path` in the prefix.
    void add_relocated(const Entry& original, const RelativePath& path, std::string_view text) {
        if (store_ != nullptr) stage_.add(text, original);  // the store keeps the original text
        const auto content = layout::relocate_pkg_config(text, path, platform_);
        const auto entry = original.with_content(hash::sha256(content), content.size());
        stage_.add(content, entry);
        const std::lock_guard guard(mutex_);
        relocated_.emplace(std::pair(original.sha256, path.parent()), entry);
    }

    /// If the entry is a `.pc` file that was rewritten, gives it the hash and size of the new text.
    void use_relocated(Entry& entry) {
        if (!layout::is_pkg_config(entry, platform_)) return;
        const std::lock_guard guard(mutex_);
        const auto found = relocated_.find({entry.sha256, entry.path.parent()});
        if (found != relocated_.end()) entry = entry.with_content(found->second.sha256, found->second.size);
    }

    /// Tar stores a hard-linked file's bytes once, under its first name. If `--exclude` skips that name but
    /// keeps a later name, this reads the archive again to get the bytes.
    void stage_again(std::size_t artifact, const FileIndex& index, const std::set<Digest>& lacking,
                     unpack::ArchiveFiles& files) {
        std::set<RelativePath> holders;
        for (const auto& entry : index) {
            if (entry.is_file() && lacking.contains(entry.sha256)) holders.insert(entry.path);
        }
        FileSink sink(*this, split_files_[artifact], [&](const Entry& file) {
            return holders.contains(file.path) ? std::optional(RelativePath()) : std::nullopt;
        });
        for (std::size_t chunk = 0; chunk < files.chunks().size(); ++chunk) files.read(chunk, sink);
    }

    Platform platform_;
    std::vector<PlannedComponent> to_fetch_;
    prefix::Stage& stage_;
    cache::Store* store_;
    std::vector<FileIndex> indexes_;  ///< for the store; empty for an artifact that was skipped
    std::vector<layout::Placement> placements_;
    std::vector<SplitFiles> split_files_;  ///< for each artifact, its incomplete split files
    std::mutex mutex_;
    StagedComponents result_;
    /// The rewritten `.pc` files, by the original's hash and the folder in the prefix.
    std::map<std::pair<Digest, RelativePath>, Entry> relocated_;
};

/// Throws if the disk certainly lacks the space. Unpacked sizes are not known yet, so the archive's size is
/// used as a lower bound, and only for required components that are installed whole.
void require_space(const std::vector<PlannedComponent>& components, const sys::Path& stage,
                   const sys::Path& root) {
    std::uint64_t needed = 0;
    for (const auto& [artifact, exclude] : components) {
        const bool is_whole = exclude.empty() && artifact.parts.empty() && !artifact.target &&
                              artifact.file_set == FileSet::all;
        if (is_whole && artifact.optional_for.empty()) needed += artifact.size;
    }
    const auto space = sys::space(stage);
    if (!space || space->free >= needed) return;
    throw failed(
        fmt::format("not enough disk space for {}: it needs more than {}, and {} is free", sys::text(root),
                    human_size(needed), human_size(space->free)),
        "free some disk space" | hint::set("choose another {}", "--prefix") | "install fewer components",
        ErrorCause::no_space);
}

}  // namespace

StagedComponents stage_components(Session& session, const Plan& plan, prefix::Stage& stage,
                                  const sys::Path& root) {
    std::optional<cache::Store> store;
    if (!plan.goal.store.empty() && session.cache() != nullptr &&
        session.settings().cache_form != CacheForm::original)
        store.emplace(plan.goal.store, session.reporter());
    Stager stager(plan, stage, store ? &*store : nullptr);
    std::optional<cache::Cache::Reservation> turn;
    if (store) {
        stager.take_from_store(session);
        if (stager.to_fetch().empty()) return stager.take_result();
        // Runs that want the same release take turns, so that each archive is unpacked once. After the wait,
        // the store may have the components.
        const auto release = "CUDA " + plan.goal.cuda.label();
        turn = session.cache()->reserve(hash::sha256(release), release);
        stager.take_from_store(session);
    }
    require_space(stager.to_fetch(), stage.folder(), root);
    stager.unpack(session);
    if (store) stager.fill_store(session);
    return stager.take_result();
}

}  // namespace minictk::change
