#include "ops/lock.hpp"

#include <map>

#include "choose/names.hpp"
#include "hash/contents.hpp"
#include "ops/unpack_all.hpp"

namespace minictk::ops {
namespace {

class ContentHasher final : public Consumer {
public:
    explicit ContentHasher(std::size_t count) : hashes_(count) {}
    [[nodiscard]] const Digest& hash_of(std::size_t artifact) const { return hashes_[artifact]; }

    std::unique_ptr<archive::Sink> sink(std::size_t /*artifact*/) override {
        return std::make_unique<Discard>();
    }
    void finish(std::size_t artifact, const FileIndex& index, ArchiveFiles& /*files*/) override {
        hashes_[artifact] = hash::contents(index);
    }

private:
    struct Discard final : archive::Sink {
        void begin(const Entry& /*file*/) override {}
        void write(std::string_view /*bytes*/) override {}
        void end(const Entry& /*file*/) override {}
    };

    std::vector<Digest> hashes_;
};

}  // namespace

Selections resolve_platforms(const Selector& selector, const std::vector<std::string>& platforms) {
    auto names = choose::split_lists(platforms);
    if (names.empty()) names.emplace_back();
    std::map<std::string_view, Platform> sorted;
    for (const auto& name : names) sorted.emplace(platform_of(name).name, platform_of(name));
    Selections lock;
    for (const auto& [name, platform] : sorted) lock.push_back(selector.select(platform));
    return lock;
}

void add_contents(Session& session, Selections& lock, const sys::Path& scratch) {
    std::vector<Artifact> artifacts;
    std::map<Digest, std::size_t> positions;
    for (const auto& selection : lock) {
        for (const auto& artifact : selection.artifacts) {
            if (positions.try_emplace(artifact.sha256, artifacts.size()).second)
                artifacts.push_back(artifact);
        }
    }
    ContentHasher hasher(artifacts.size());
    unpack_all(session, artifacts, providers(session, false), scratch, hasher);
    for (auto& selection : lock) {
        for (auto& artifact : selection.artifacts)
            artifact.contents = hasher.hash_of(positions.at(artifact.sha256));
    }
}

}  // namespace minictk::ops
