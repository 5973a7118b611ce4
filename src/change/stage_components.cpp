#include "change/change.hpp"

#include <set>

#include "layout/placement.hpp"
#include "unpack/unpack_all.hpp"

namespace minictk::change {
namespace {

class Stager final : public unpack::Consumer {
public:
    Stager(const Plan& plan, prefix::Stage& stage)
        : platform_(plan.goal.platform),
          to_fetch_(plan.to_fetch),
          stage_(stage),
          split_files_(to_fetch_.size()) {
        for (const auto& [artifact, exclude] : to_fetch_)
            placements_.emplace_back(platform_, artifact, exclude);
    }

    StagedComponents take_result() { return std::move(result_); }

    /// `--exclude` plays no chunk, so that what the cache holds follows from its key.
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
        InstalledComponent component{.artifact = to_fetch_[artifact].artifact,
                                     .exclude = to_fetch_[artifact].exclude,
                                     .files = placements_[artifact].place_all(index)};
        component.artifact.contents = hash::contents(index);
        std::set<Digest> lacking;
        for (auto& file : component.files) {
            use_relocated(file.entry);
            if (file.entry.is_file() && !stage_.find(file.entry.sha256)) lacking.insert(file.entry.sha256);
        }
        if (!lacking.empty()) stage_again(artifact, index, lacking, files);
        const auto unexcluded = component.exclude.empty()
                                    ? std::vector<PlacedEntry>()
                                    : layout::Placement(platform_, component.artifact, {}).place_all(index);
        const std::lock_guard guard(mutex_);
        for (const auto& file : unexcluded) result_.unexcluded.push_back(file.layout_path);
        result_.statuses[component.artifact.label()] = files.status();
        result_.components.push_back(std::move(component));
    }

private:
    /// Gives the path in the prefix of a file that is to be staged.
    using Filter = std::function<std::optional<RelativePath>(const Entry&)>;

    /// A file that several threads are writing.
    struct SplitFile {
        sys::File file;
        std::uint64_t written = 0;
    };
    using SplitFiles = std::map<RelativePath, SplitFile>;

    class FileSink final : public archive::Sink {
    public:
        FileSink(Stager& stager, SplitFiles& split_files, Filter filter)
            : stager_(stager), split_files_(split_files), filter_(std::move(filter)) {}

        void begin(const Entry& file) override {
            const auto path = filter_(file);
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
            if (!filter_(file)) return;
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
        Filter filter_;
        std::optional<sys::File> file_;
        std::optional<RelativePath> pkg_config_;
        std::string text_;
    };

    void add_relocated(const Entry& original, const RelativePath& path, std::string_view text) {
        const auto content = layout::relocate_pkg_config(text, path, platform_);
        const auto entry = original.with_content(hash::sha256(content), content.size());
        stage_.add(content, entry);
        const std::lock_guard guard(mutex_);
        relocated_.emplace(std::pair(original.sha256, path.parent()), entry);
    }

    void use_relocated(Entry& entry) {
        if (!layout::is_pkg_config(entry, platform_)) return;
        const std::lock_guard guard(mutex_);
        const auto found = relocated_.find({entry.sha256, entry.path.parent()});
        if (found != relocated_.end()) entry = entry.with_content(found->second.sha256, found->second.size);
    }

    /// Tar stores a hard-linked file's bytes once, under its first name. If `--exclude` skipped that name but
    /// keeps a later one, the archive is read again for those bytes.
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
    const std::vector<PlannedComponent>& to_fetch_;
    prefix::Stage& stage_;
    std::vector<layout::Placement> placements_;
    std::vector<SplitFiles> split_files_;  ///< for each artifact, those that are not complete yet
    std::mutex mutex_;
    StagedComponents result_;
    std::map<std::pair<Digest, RelativePath>, Entry> relocated_;  ///< by the original's hash, and the folder
};

}  // namespace

StagedComponents stage_components(Session& session, const Plan& plan, prefix::Stage& stage) {
    std::vector<Artifact> artifacts;
    for (const auto& component : plan.to_fetch) artifacts.push_back(component.artifact);
    Stager stager(plan, stage);
    unpack::unpack_all(session, artifacts, unpack::providers(session, true), stage.folder(), stager);
    return stager.take_result();
}

}  // namespace minictk::change
