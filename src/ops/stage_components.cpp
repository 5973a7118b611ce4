#include "ops/stage_components.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "hash/contents.hpp"
#include "layout/placement.hpp"
#include "ops/unpack_all.hpp"

namespace minictk::ops {
namespace {

class Stager final : public Consumer {
public:
    Stager(const Wanted& wanted, prefix::Stage& stage) : wanted_(wanted.to_fetch), stage_(stage) {
        for (const auto& [artifact, exclude] : wanted_)
            placements_.emplace_back(wanted.platform, artifact, exclude);
    }

    StagedComponents take_result() { return std::move(result_); }

    std::unique_ptr<archive::Sink> sink(std::size_t artifact) override {
        return std::make_unique<FileSink>(*this, [&placement = placements_[artifact]](const Entry& file) {
            const auto path = placement.place(file);
            return !path                                       ? Handling::skip
                   : placement.is_pkg_config(*path, file.size) ? Handling::relocate
                                                               : Handling::write;
        });
    }

    void finish(std::size_t artifact, const FileIndex& index, ArchiveFiles& files) override {
        const auto& placement = placements_[artifact];
        placement.require_libraries(index);
        InstalledComponent component{.artifact = wanted_[artifact].artifact,
                                     .exclude = wanted_[artifact].exclude};
        component.artifact.contents = hash::contents(index);
        std::set<Digest> lacking;
        for (auto entry : index) {
            const auto path = placement.place(entry);
            if (!path) continue;
            entry.path = *path;
            if (entry.is_file() && placement.is_pkg_config(*path, entry.size)) use_relocated(entry);
            if (entry.is_file() && !stage_.has(entry.sha256)) lacking.insert(entry.sha256);
            component.files.push_back({.entry = entry, .wanted = *path});
        }
        if (!lacking.empty()) stage_again(index, lacking, files);
        const std::lock_guard guard(mutex_);
        result_.statuses[component.artifact.label()] = files.status();
        result_.components.push_back(std::move(component));
    }

private:
    enum class Handling { skip, write, relocate };

    class FileSink final : public archive::Sink {
    public:
        FileSink(Stager& stager, std::function<Handling(const Entry&)> choose)
            : stager_(stager), choose_(std::move(choose)) {}

        void begin(const Entry& file) override {
            handling_ = choose_(file);
            if (handling_ == Handling::write) file_ = stager_.stage_.create(file.executable);
        }
        void write(std::string_view bytes) override {
            if (file_) file_->write(bytes);
            if (handling_ == Handling::relocate) text_ += bytes;
        }
        void end(const Entry& file) override {
            if (file_) stager_.stage_.add(*std::exchange(file_, std::nullopt), file);
            if (handling_ == Handling::relocate) stager_.add_relocated(file, std::exchange(text_, {}));
        }

    private:
        Stager& stager_;
        std::function<Handling(const Entry&)> choose_;
        Handling handling_ = Handling::skip;
        std::optional<sys::File> file_;
        std::string text_;
    };

    void add_relocated(const Entry& original, std::string_view text) {
        const auto content = layout::relocate_pkg_config(text);
        auto entry = original;
        entry.size = content.size();
        entry.sha256 = hash::sha256(content);
        stage_.add(content, entry);
        const std::lock_guard guard(mutex_);
        relocated_.emplace(original.sha256, entry);
    }

    void use_relocated(Entry& entry) {
        const std::lock_guard guard(mutex_);
        const auto found = relocated_.find(entry.sha256);
        if (found == relocated_.end()) return;
        entry.size = found->second.size;
        entry.sha256 = found->second.sha256;
    }

    /// Tar stores a hard-linked file's bytes once, under its first name. If `--exclude` skipped that name but
    /// keeps a later one, the archive is read again for those bytes.
    void stage_again(const FileIndex& index, const std::set<Digest>& lacking, ArchiveFiles& files) {
        std::set<RelativePath> holders;
        for (const auto& entry : index) {
            if (entry.is_file() && lacking.contains(entry.sha256)) holders.insert(entry.path);
        }
        FileSink sink(*this, [&](const Entry& file) {
            return holders.contains(file.path) ? Handling::write : Handling::skip;
        });
        for (std::size_t part = 0; part < files.parts(); ++part) files.read(part, sink);
    }

    const std::vector<WantedComponent>& wanted_;
    prefix::Stage& stage_;
    std::vector<layout::Placement> placements_;
    std::mutex mutex_;
    StagedComponents result_;
    std::map<Digest, Entry> relocated_;  ///< by the hash of the file as the archive has it
};

}  // namespace

StagedComponents stage_components(Session& session, const Wanted& wanted, prefix::Stage& stage) {
    std::vector<Artifact> artifacts;
    for (const auto& component : wanted.to_fetch) artifacts.push_back(component.artifact);
    Stager stager(wanted, stage);
    unpack_all(session, artifacts, providers(session, true), stage.folder(), stager);
    return stager.take_result();
}

}  // namespace minictk::ops
