#include "formats/lock_file.hpp"

#include <map>
#include <utility>

#include "api/api.hpp"
#include "api/locking.hpp"
#include "api/select.hpp"
#include "choose/lock_changes.hpp"
#include "hash/contents.hpp"
#include "prefix/output_file.hpp"
#include "unpack/unpack_all.hpp"

namespace minictk {
namespace ops {
namespace {

/// Keeps no file, only each archive's content hash.
class ContentHasher final : public unpack::Consumer {
public:
    explicit ContentHasher(const std::vector<Artifact>& artifacts) : artifacts_(artifacts) {
        for (const auto& artifact : artifacts) hashes_[artifact.sha256];
    }
    [[nodiscard]] std::optional<Digest> hash_of(const Artifact& artifact) const {
        return hashes_.at(artifact.sha256);
    }

    std::unique_ptr<archive::Sink> sink(std::size_t /*artifact*/) override {
        return std::make_unique<archive::NullSink>();
    }
    void finish(std::size_t artifact, const FileIndex& index, unpack::ArchiveFiles& /*files*/) override {
        hashes_.at(artifacts_[artifact].sha256) = hash::contents(index);
    }

private:
    const std::vector<Artifact>& artifacts_;
    std::map<Digest, std::optional<Digest>> hashes_;
};

}  // namespace

void add_contents(Session& session, Selections& lock, const prefix::OutputFile* file) {
    // With no file to write beside, downloads go where they would for the default one.
    std::optional<prefix::OutputFile> fallback;
    if (file == nullptr || !file->scratch()) file = &fallback.emplace("minictk.lock", session.reporter());
    auto artifacts = distinct_archives(lock);
    std::erase_if(artifacts, [](const Artifact& artifact) { return artifact.contents.has_value(); });
    ContentHasher hasher(artifacts);
    unpack::unpack_all(session, artifacts, unpack::providers(session, false), file->scratch().value(),
                       hasher);
    for (auto& selection : lock) {
        for (auto& artifact : selection.artifacts) {
            if (!artifact.contents) artifact.contents = hasher.hash_of(artifact);
        }
        // An optional archive that could not be had is left out, so that the lock file promises only what it
        // hashes.
        std::erase_if(selection.artifacts, [](const Artifact& artifact) { return !artifact.contents; });
    }
}

bool set_packs(Selections& lock, const std::map<Digest, Checksum>& packs) {
    bool has_changed = false;
    for (auto& selection : lock) {
        for (auto& artifact : selection.artifacts) {
            const auto pack = packs.find(artifact.sha256);
            if (pack != packs.end() && std::exchange(artifact.pack, pack->second) != pack->second)
                has_changed = true;
        }
    }
    return has_changed;
}

void keep_packs(Selections& lock, const Selections& old) {
    std::map<Digest, Checksum> packs;
    for (const auto& artifact : distinct_archives(old)) {
        if (artifact.pack) packs.emplace(artifact.sha256, *artifact.pack);
    }
    set_packs(lock, packs);
}

void write_lock_file(const prefix::OutputFile& file, Selections& lock, const Reporter& reporter) {
    std::vector<std::string> changes;
    try {
        if (const auto text = file.scratch() ? file.read() : ""; !text.empty()) {
            const auto old = formats::read_lock(text, "");
            keep_packs(lock, old);
            changes = choose::lock_changes(old, lock);
        }
    } catch (const Error& error) {
        if (error.cause() == ErrorCause::cancelled) throw;
        changes = {"replaced one that could not be read"};
    }
    file.write(formats::write_lock(lock));
    for (const auto& change : changes) reporter.note("lock file: " + change);
}

}  // namespace ops

LockOutcome lock(const Request& request, const LockOptions& options, const Settings& settings,
                 const Observer& observer) {
    return ops::in_session(settings, observer, [&](Session& session) {
        const bool is_project = !request.project.empty();
        const bool is_its_own = is_project && options.output == Project{.file = request.project}.lock_file();
        auto selections = is_project
                              ? ops::project_lock(session, request,
                                                  {.platforms = options.platforms,
                                                   .may_write = is_its_own,
                                                   .contents = options.contents,
                                                   .replaces_unreadable = true})
                              : ops::select(session, request, {.platforms = options.platforms}).selections;
        std::optional<prefix::OutputFile> file;
        if (!options.output.empty() && !is_its_own) file.emplace(options.output, session.reporter());
        if (!is_project) {
            for (auto& selection : selections) selection.exclude = options.exclude;
            if (options.contents) ops::add_contents(session, selections, file ? &*file : nullptr);
        }
        if (file) ops::write_lock_file(*file, selections, session.reporter());
        LockOutcome outcome{.text = formats::write_lock(selections)};
        for (const auto& selection : selections) outcome.listings.push_back(ops::describe(selection));
        return outcome;
    });
}

}  // namespace minictk
