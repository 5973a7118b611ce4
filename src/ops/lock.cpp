#include "formats/lock.hpp"

#include <map>

#include "hash/contents.hpp"
#include "ops/api.hpp"
#include "ops/selector.hpp"
#include "ops/unpack_all.hpp"
#include "prefix/output_file.hpp"

namespace minictk {
namespace ops {
namespace {

/// Keeps no file, only each archive's content hash.
class ContentHasher final : public Consumer {
public:
    explicit ContentHasher(std::size_t count) : hashes_(count) {}
    [[nodiscard]] const Digest& hash_of(std::size_t artifact) const { return hashes_[artifact]; }

    std::unique_ptr<archive::Sink> sink(std::size_t /*artifact*/) override {
        const auto to_none = [](const auto& /*call*/) {};
        return std::make_unique<archive::RelayingSink<decltype(to_none)>>(to_none);
    }
    void finish(std::size_t artifact, const FileIndex& index, ArchiveFiles& /*files*/) override {
        hashes_[artifact] = hash::contents(index);
    }

private:
    std::vector<Digest> hashes_;
};

/// Gives every artifact its content hash, from the verified archive and never from a pack.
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

}  // namespace
}  // namespace ops

LockOutcome lock(const Request& request, const LockOptions& options, const Settings& settings,
                 const Observer& observer) {
    return ops::in_session(settings, observer, [&](ops::Session& session) {
        auto selections = ops::Selector(session, request, true).select_each(options.platforms);
        std::optional<prefix::OutputFile> file;
        if (!options.output.empty()) file.emplace(options.output, session.reporter());
        if (options.contents) {
            // With no file to write beside, downloads go where they would for the default one.
            std::optional<prefix::OutputFile> fallback;
            if (!file || !file->scratch()) fallback.emplace("minictk.lock", session.reporter());
            ops::add_contents(session, selections, (fallback ? fallback : file)->scratch().value());
        }
        LockOutcome outcome{.text = formats::write_lock(selections)};
        if (file) file->write(outcome.text);
        for (const auto& selection : selections) outcome.listings.push_back(ops::describe(selection));
        return outcome;
    });
}

}  // namespace minictk
