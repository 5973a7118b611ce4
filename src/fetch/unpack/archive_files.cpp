#include "fetch/unpack/archive_files.hpp"

#include <algorithm>

#include "fetch/acquire/download.hpp"
#include "fetch/archive/pack_reader.hpp"

namespace minictk::unpack {
namespace {

/// Returns true if every other provider would fail with this error too.
bool is_final(const Error& error) {
    return error.cause() == ErrorCause::cancelled || error.cause() == ErrorCause::no_descriptors;
}

/// The index is checked against the lock file before it is decompressed, and each chunk against the index.
Provider::Found fetch_pack(acquire::Fetcher& fetcher, bool in_parallel, const Artifact& artifact,
                           const EntryFilter& filter, CacheFiller& filler) {
    const auto progress = std::make_shared<Event>(acquire::archive_of(artifact).progress);
    const auto fetch = [&, in_parallel, progress](std::string_view name, const Checksum& checksum) {
        auto file = filler.download_pack_file(name, checksum.sha256, [&](const sys::Path& path) {
            return acquire::download(fetcher,
                                     {.product = artifact.release.product,
                                      .path = acquire::pack_folder(artifact) / name,
                                      .checksum = checksum,
                                      .what = "the pack of " + artifact.name,
                                      .progress = *progress},
                                     path, in_parallel);
        });
        progress->done += checksum.size;
        return file;
    };
    auto index =
        archive::read_index(fetch(formats::pack_index_name, artifact.pack.value()), artifact.sha256).index;
    if (const auto problem = other_contents(artifact, index.files)) throw bad_content(*problem);
    if (!index.has_hashes()) throw bad_content("its index lists no hashes for its chunks");
    auto pack = std::make_unique<archive::Pack>(
        std::move(index), filter, false, [fetch](const formats::PackChunk& chunk) {
            return fetch(chunk.name, {.sha256 = chunk.sha256.value(), .size = chunk.size});
        });
    if (!pack->lists_all_picked()) throw bad_content("it lacks some of the archive's files");
    progress->total = progress->done;
    for (const auto size : pack->chunks()) progress->total += size;
    return pack;
}

}  // namespace

ArchiveFiles::ArchiveFiles(Session& session, const Artifact& artifact, const EntryFilter& filter,
                           Search search, sys::Path scratch, Session::Budget budget)
    : reporter_(session.reporter()),
      artifact_(artifact),
      search_(std::move(search)),
      filler_(session, artifact, std::move(scratch)) {
    if (search_.may_replace_pack) filler_.allow_replacing_pack();
    auto found = find(session.fetcher(), filter, budget.jobs > 1);
    if (auto* pack = std::get_if<std::unique_ptr<archive::Unpacker>>(&found)) {
        unpacker_ = std::move(*pack);
        is_pack_ = may_fall_back_ = true;
        if (status() == Component::Status::cached) filler_.release();
    } else {
        try {
            unpacker_ = archive::open(std::get<archive::VerifiedArchive>(std::move(found)), budget.jobs);
        } catch (const Error& error) {
            refuse(error);
        }
        filler_.start_pack(filter, budget.window_log);
    }
    chunks_ = unpacker_->chunks();
}

Provider::Found ArchiveFiles::find(acquire::Fetcher& fetcher, const EntryFilter& filter, bool in_parallel) {
    const auto all = search_.providers;
    for (auto& providers = search_.providers;; providers = providers.subspan(1)) {
        // A cache hit takes no lock, so a read-only cache gives no warning. The lock is taken only for a
        // provider that fills the cache. Another run may have made the entry while this run waited for the
        // lock, so the search then restarts from the first provider.
        if (providers.front().fills_cache && filler_.reserve() && !search_.last_failure) providers = all;
        const auto& provider = providers.front();
        const auto& failure = search_.last_failure;
        if (!provider.on_failure && failure && failure->cause() != ErrorCause::bad_content &&
            !provider.may_have(artifact_)) {
            throw Error(failure->kind(),
                        fmt::format("cannot use the cache's copy of {}: {}", artifact_.name, failure->what()),
                        failure->remedies(), failure->cause());
        }
        try {
            auto found = provider.find(artifact_, filter);
            const auto* absent = std::get_if<Provider::Absent>(&found);
            const auto* unusable = std::get_if<Provider::Unusable>(&found);
            if (unusable != nullptr || (absent != nullptr && absent->is_stale))
                filler_.allow_replacing_pack();
            if (unusable != nullptr) throw Error(unusable->why);
            if (absent != nullptr) continue;
            if (!std::holds_alternative<Provider::Remote>(found)) return found;
            if (std::get<Provider::Remote>(found) == Provider::Remote::pack)
                return fetch_pack(fetcher, in_parallel, artifact_, filter, filler_);
            return filler_.download([&](const sys::Path& path) {
                return acquire::download(fetcher, acquire::archive_of(artifact_), path, in_parallel);
            });
        } catch (const Error& error) {
            if (!provider.on_failure || is_final(error)) throw;
            pass_over(error);
        }
    }
}

void ArchiveFiles::pass_over(const Error& error) {
    search_.providers.front().on_failure(artifact_, error);
    search_.last_failure = error;
}

void ArchiveFiles::give_up(const Error& error) {
    if (!may_fall_back_ || is_final(error)) refuse(error);
    if (!has_failed_.exchange(true)) pass_over(error);
}

void ArchiveFiles::prepare(std::size_t chunk) {
    try {
        if (!has_failed_) unpacker_->prepare(chunk);
    } catch (const Error& error) {
        give_up(error);
    }
    ++prepared_;
}

void ArchiveFiles::read(std::size_t chunk, archive::Sink& sink) {
    if (has_failed_) return;
    const auto on_progress = [&](double share) {
        reporter_.check();
        const auto done = bytes_read_ +=
            static_cast<std::uint64_t>(share * static_cast<double>(artifact_.size));
        // Until every chunk is prepared, the progress shown is the download's.
        if (share == 0 || prepared_ < chunks_.size()) return;
        reporter_.emit({.kind = Event::Kind::unpacking,
                        .component = artifact_.label(),
                        .done = std::min(done, artifact_.size),
                        .total = artifact_.size});
    };
    bool is_sinks_fault = false;
    archive::RelayingSink watched([&](const auto& call) {
        is_sinks_fault = true;
        reporter_.check();
        call(sink);
        is_sinks_fault = false;
    });
    try {
        filler_.read_chunk(watched, [&](archive::Sink& both) { unpacker_->read(chunk, both, on_progress); });
    } catch (const Error& error) {
        if (is_sinks_fault) refuse(error);
        give_up(error);
    }
}

std::optional<Search> ArchiveFiles::search_again() const {
    if (!has_failed_) return std::nullopt;
    return Search{.providers = search_.providers.subspan(1),
                  .last_failure = search_.last_failure,
                  .may_replace_pack = filler_.may_replace_pack()};
}

FileIndex ArchiveFiles::finish() {
    may_fall_back_ = false;
    FileIndex index;
    try {
        index = unpacker_->index();
    } catch (const Error& error) {
        refuse(error);
    }
    if (const auto actual = content_hash(index); artifact_.contents.value_or(actual) != actual) {
        throw Error(
            ErrorKind::check,
            fmt::format("the files of {} do not match their recorded content hash: expected {}, got {}",
                        artifact_.name, artifact_.contents->hex(), actual.hex()),
            "the archive's own hash is correct, so the content hash in the lock file or the receipt is "
            "wrong; delete that file and generate it again");
    }
    filler_.finish(index);
    return index;
}

void ArchiveFiles::refuse(const Error& error) const {
    if (error.cause() != ErrorCause::bad_content) throw error;
    throw Error(ErrorKind::check,
                fmt::format("refusing the archive of {} ({}): {}", artifact_.name, artifact_.path.name(),
                            error.what()),
                "its hash is correct, so the publisher's archive is at fault; nothing was installed",
                ErrorCause::bad_content);
}

}  // namespace minictk::unpack
