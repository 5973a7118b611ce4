#include "ops/staging.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "hash/contents.hpp"
#include "layout/placement.hpp"

namespace minictk::ops {
namespace {

class Stager final : public Consumer {
public:
    Stager(Platform platform, const std::vector<InstalledComponent*>& components, prefix::Stage& stage)
        : components_(components), stage_(stage), statuses_(components.size()) {
        for (const auto* component : components)
            placements_.emplace_back(platform, component->artifact, component->exclude);
    }

    [[nodiscard]] const std::vector<Component::Status>& statuses() const { return statuses_; }

    std::unique_ptr<archive::Sink> sink(std::size_t artifact) override {
        return std::make_unique<FileSink>(*this, [&placement = placements_[artifact]](const Entry& file) {
            const auto path = placement.place(file);
            return !path                                       ? Handling::skip
                   : placement.is_pkg_config(*path, file.size) ? Handling::relocate
                                                               : Handling::write;
        });
    }

    void finish(std::size_t artifact, const FileIndex& index, Supply& supply) override {
        const auto& placement = placements_[artifact];
        placement.require_libraries(index);
        auto& component = *components_[artifact];
        component.artifact.contents = hash::contents(index);
        component.files.clear();
        std::set<Digest> lacking;
        for (auto entry : index) {
            const auto path = placement.place(entry);
            if (!path) continue;
            entry.path = *path;
            if (entry.is_file() && placement.is_pkg_config(*path, entry.size)) use_relocated(entry);
            if (entry.is_file() && !stage_.has(entry.sha256)) lacking.insert(entry.sha256);
            component.files.push_back({entry, *path});
        }
        if (!lacking.empty()) stage_again(index, lacking, supply);
        statuses_[artifact] = supply.status();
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

    /// A hard link that is wanted can share its bytes with a file that was left out, and comes too late to
    /// say so.
    void stage_again(const FileIndex& index, const std::set<Digest>& lacking, Supply& supply) {
        std::set<RelativePath> holders;
        for (const auto& entry : index) {
            if (entry.is_file() && lacking.contains(entry.sha256)) holders.insert(entry.path);
        }
        FileSink sink(*this, [&](const Entry& file) {
            return holders.contains(file.path) ? Handling::write : Handling::skip;
        });
        for (std::size_t part = 0; part < supply.parts(); ++part) supply.read(part, sink);
    }

    const std::vector<InstalledComponent*>& components_;
    prefix::Stage& stage_;
    std::vector<layout::Placement> placements_;
    std::vector<Component::Status> statuses_;
    std::mutex mutex_;
    std::map<Digest, Entry> relocated_;  ///< by the hash of the file as the archive has it
};

}  // namespace

std::vector<Component::Status> stage_components(Session& session, Platform platform,
                                                const std::vector<InstalledComponent*>& components,
                                                prefix::Stage& stage) {
    std::vector<Artifact> artifacts;
    artifacts.reserve(components.size());
    for (const auto* component : components) artifacts.push_back(component->artifact);
    Stager stager(platform, components, stage);
    unpack_all(session, artifacts, stage.folder(), stager);
    return stager.statuses();
}

}  // namespace minictk::ops
