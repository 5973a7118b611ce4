#include "formats/lock.hpp"

#include <map>

#include "hash/contents.hpp"
#include "ops/api.hpp"
#include "ops/select.hpp"
#include "ops/unpack_all.hpp"
#include "prefix/output_file.hpp"

namespace minictk {
namespace ops {
namespace {

/// Keeps no file, only each archive's content hash.
class ContentHasher final : public Consumer {
public:
    explicit ContentHasher(const std::vector<Artifact>& artifacts) : artifacts_(artifacts) {
        for (const auto& artifact : artifacts) hashes_[artifact.sha256];
    }
    [[nodiscard]] std::optional<Digest> hash_of(const Artifact& artifact) const {
        return hashes_.at(artifact.sha256);
    }

    std::unique_ptr<archive::Sink> sink(std::size_t /*artifact*/) override {
        const auto to_none = [](const auto& /*call*/) {};
        return std::make_unique<archive::RelayingSink<decltype(to_none)>>(to_none);
    }
    void finish(std::size_t artifact, const FileIndex& index, ArchiveFiles& /*files*/) override {
        hashes_.at(artifacts_[artifact].sha256) = hash::contents(index);
    }

private:
    const std::vector<Artifact>& artifacts_;
    std::map<Digest, std::optional<Digest>> hashes_;
};

/// Gives every artifact its content hash, from the verified archive and never from a pack.
void add_contents(Session& session, Selections& lock, const sys::Path& scratch) {
    const auto artifacts = distinct_archives(lock);
    ContentHasher hasher(artifacts);
    unpack_all(session, artifacts, providers(session, false), scratch, hasher);
    for (auto& selection : lock) {
        for (auto& artifact : selection.artifacts) artifact.contents = hasher.hash_of(artifact);
        // An optional archive that could not be had is left out, so that the lock file promises only what it
        // hashes.
        std::erase_if(selection.artifacts, [](const Artifact& artifact) { return !artifact.contents; });
    }
}

}  // namespace
}  // namespace ops

LockOutcome lock(const Request& request, const LockOptions& options, const Settings& settings,
                 const Observer& observer) {
    return ops::in_session(settings, observer, [&](ops::Session& session) {
        auto selections = ops::select(session, request, {.platforms = options.platforms}).selections;
        for (auto& selection : selections) selection.exclude = options.exclude;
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
