#include <algorithm>

#include "base/sys/folder.hpp"
#include "fetch/unpack/unpack_all.hpp"
#include "model/formats/documents.hpp"
#include "project/lockfile/lockfile.hpp"

namespace minictk::lockfile {
namespace {

/// Computes each archive's content hash, and writes no files.
struct ContentHasher final : unpack::Consumer {
    std::unique_ptr<archive::Sink> sink(std::size_t /*artifact*/) override {
        return std::make_unique<archive::NullSink>();
    }
    void finish(std::size_t artifact, const FileIndex& index, unpack::ArchiveFiles& /*files*/) override {
        artifacts[artifact].contents = content_hash(index);
    }

    std::vector<Artifact> artifacts;
};

constexpr auto has_contents = [](const Artifact& artifact) { return artifact.contents.has_value(); };

/// Fills in each archive's missing content hash and pack hash from the same archive in `known`.
LockEntries with_hashes(LockEntries entries, const std::vector<Artifact>& known) {
    for (auto& entry : entries) {
        for (auto& [platform, artifacts] : entry.artifacts) {
            for (auto& artifact : artifacts) {
                const auto same = std::ranges::find(known, artifact.sha256, &Artifact::sha256);
                if (same == known.end()) continue;
                if (!artifact.contents) artifact.contents = same->contents;
                if (!artifact.pack) artifact.pack = same->pack;
            }
        }
    }
    return entries;
}

/// Copies the hashes of the `old` archives into `next`. If the old lock file had content hashes, they are
/// computed for new archives too, always from the verified archive and never from a pack.
LockEntries complete(Session& session, LockEntries next, std::vector<Artifact> old, const Update& how,
                     const prefix::OutputFile* file) {
    const bool had_contents = std::ranges::any_of(old, has_contents);
    for (auto& artifact : old) {
        if (how.contents && how.relock == Relock::update) artifact.contents.reset();
    }
    next = with_hashes(std::move(next), old);
    ContentHasher hasher;
    for (auto artifact : archives_of(next)) {
        const bool is_new = std::ranges::count(old, artifact.sha256, &Artifact::sha256) == 0;
        if (how.contents) artifact.optional_for.clear();
        if (!artifact.contents && (how.contents || (had_contents && is_new && file != nullptr)))
            hasher.artifacts.push_back(artifact);
    }
    if (hasher.artifacts.empty()) return next;
    // Downloads go beside the lock file. If it has no such place, use that of ./minictk.lock.
    std::optional<prefix::OutputFile> fallback;
    if (file == nullptr || !file->scratch()) file = &fallback.emplace("minictk.lock", session.reporter());
    unpack::unpack_all(session, std::vector(hasher.artifacts), unpack::providers(session, false),
                       file->scratch().value(), hasher);
    return with_hashes(std::move(next), hasher.artifacts);
}

/// Returns the entries from both sides of a merge conflict, so that their releases and hashes can be kept.
/// They are marked as mixed, which forces them to be resolved again.
LockEntries both_sides(const std::string& text) {
    std::array<std::string, 2> sides;
    char marker = '>';  // the last conflict marker seen; '|' starts git's common ancestor
    for (const auto& line : split(text, "\r\n")) {
        if (line.find_first_of("<|=>") == 0) {
            marker = line[0];
            continue;
        }
        if (marker == '<' || marker == '>') sides[0] += line;
        if (marker == '=' || marker == '>') sides[1] += line;
    }
    LockEntries both;
    for (const auto& side : sides) {
        try {
            std::ranges::move(formats::read_lock_file(side, ""), std::back_inserter(both));
        } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a side that cannot be read adds nothing
        }
    }
    for (auto& entry : both) entry.is_mixed = true;
    return both;
}

/// The lock file's current entries, and the reasons why they are out of date.
struct Stored {
    LockEntries entries;
    std::vector<std::string> flaws;
    bool is_unreadable = false;
};

Stored look_at(const Update& how) {
    if (how.file.empty() || !sys::status(sys::real_path(how.file)).exists() ||
        (how.replaces_unreadable && sys::is_stream(how.file)))
        return {.flaws = {"it does not exist"}};
    Stored stored;
    try {
        stored.entries = read(how.file, how.rewrite);
    } catch (const Error& error) {
        if (!how.replaces_unreadable || how.relock == Relock::never ||
            error.cause() != ErrorCause::bad_content)
            throw;
        const auto size = sys::status(sys::real_path(how.file)).size;
        return {.entries = size <= limits::manifest_bytes ? both_sides(sys::read_file(how.file, size))
                                                          : LockEntries(),
                .flaws = {error.what()},
                .is_unreadable = size > 0};
    }
    stored.flaws = how.flaws(stored.entries);
    if (how.contents && !std::ranges::all_of(archives_of(stored.entries), has_contents))
        stored.flaws.emplace_back("it lacks content hashes");
    if (how.relock == Relock::update) stored.flaws.emplace_back("an update was requested");
    return stored;
}

}  // namespace

LockEntries read(const sys::Path& file, const Hint& rewrite, bool may_be_a_pipe) {
    const auto bytes = (may_be_a_pipe ? sys::read_file : sys::read_plain_file)(file, limits::manifest_bytes);
    try {
        return formats::read_lock_file(bytes, sys::text(file), rewrite);
    } catch (const Error& error) {
        if (bytes.find("\n<<<<<<<") == std::string::npos) throw;
        throw failed(error.what(), "resolve the conflict" | rewrite, error.cause());
    }
}

Pending update(Session& session, const Update& how) {
    const auto& reporter = session.reporter();
    std::unique_ptr<prefix::OutputFile> file;
    if (how.expects_change) file = std::make_unique<prefix::OutputFile>(how.file, reporter);
    auto stored = look_at(how);
    if (!stored.flaws.empty() && how.relock == Relock::never) {
        throw Error(ErrorKind::check,
                    fmt::format("{} is out of date: {}", sys::text(how.file), join_some(stored.flaws)),
                    how.rewrite | hint::change("leave out {}", "--locked"));
    }
    if (!file && how.writes && !how.file.empty() && !session.is_dry_run &&
        (!stored.flaws.empty() || sys::is_present(prefix::OutputFile::workspace_of(how.file)))) {
        file = std::make_unique<prefix::OutputFile>(how.file, reporter);
        // Another run may have written the file while this one waited.
        if (!stored.flaws.empty()) stored = look_at(how);
    }
    auto& old = stored.entries;
    if (stored.flaws.empty()) return {.entries = std::move(old)};
    auto next = complete(session, how.make(old), archives_of(old), how, file.get());
    auto lines = !stored.is_unreadable
                     ? changes(old.empty() ? next : old, next)
                     : std::vector<std::string>{old.empty() ? "replaced a file that could not be read"
                                                            : "resolved the merge conflict"};
    return {.entries = std::move(next), .file = std::move(file), .changes = std::move(lines)};
}

LockEntries Pending::store(const Reporter& reporter) && {
    if (!file) return std::move(entries);
    std::exchange(file, nullptr)->write(formats::write_lock_file(entries));
    for (const auto& change : changes) reporter.note("lock file: " + change);
    return std::move(entries);
}

Update storing(const LockEntries& entries, const sys::Path& file, Relock relock) {
    const auto flaws = [entries](const LockEntries& old) {
        auto lines = changes(old, entries);
        if (std::ranges::any_of(old, &LockFile::is_mixed))
            lines.emplace_back("its archives have been edited or merged");
        if (lines.empty() &&
            formats::write_lock_file(with_hashes(entries, archives_of(old))) != formats::write_lock_file(old))
            lines.emplace_back("its details differ");
        return lines;
    };
    return {.file = file,
            .relock = relock,
            .flaws = flaws,
            .make = [entries](const auto& /*old*/) { return entries; },
            .replaces_unreadable = true};
}

}  // namespace minictk::lockfile
