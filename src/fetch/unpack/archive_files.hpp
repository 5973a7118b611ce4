#pragma once

#include <atomic>
#include <span>

#include "fetch/unpack/cache_filler.hpp"
#include "fetch/unpack/providers.hpp"

namespace minictk::unpack {

/// The search for one archive's files.
struct Search {
    std::span<const Provider> providers;  ///< the providers that are still to be tried
    std::optional<Error> last_failure;    ///< the error of the last provider that failed
    bool may_replace_pack = false;        ///< as in `CacheFiller`
};

/// One archive's files, from the first provider that has them.
class ArchiveFiles {
public:
    /// Returns once the archive, or a pack's index, is on disk and verified. Files that `filter` does not
    /// pick may be skipped. `scratch` is passed to `CacheFiller`.
    ArchiveFiles(Session& session, const Artifact& artifact, const EntryFilter& filter, Search search,
                 sys::Path scratch, Session::Budget budget);

    [[nodiscard]] Component::Status status() const { return search_.providers.front().status; }
    [[nodiscard]] bool is_pack() const { return is_pack_; }
    /// The compressed size of each chunk.
    [[nodiscard]] const std::vector<std::uint64_t>& chunks() const { return chunks_; }

    /// Gets a chunk ready to be read, which for a mirror's pack means fetching it. It is called once for each
    /// chunk, always by the same thread.
    void prepare(std::size_t chunk);
    /// Different chunks can be read at the same time. After `finish`, they can be read again.
    void read(std::size_t chunk, archive::Sink& sink);
    /// If the pack failed while it was being read, returns the providers that are left to try. The caller
    /// must then discard the files that it has received.
    [[nodiscard]] std::optional<Search> search_again() const;
    /// Checks the content hash, completes the cache entry, and returns the archive's entries. Call it once
    /// every chunk has been read.
    FileIndex finish();

private:
    Provider::Found find(acquire::Fetcher& fetcher, const EntryFilter& filter, bool in_parallel);
    /// Marks the current provider as failed if another provider can be tried, and otherwise throws.
    void give_up(const Error& error);
    void pass_over(const Error& error);
    [[noreturn]] void refuse(const Error& error) const;

    const Reporter& reporter_;
    const Artifact& artifact_;
    Search search_;
    CacheFiller filler_;
    std::unique_ptr<archive::Unpacker> unpacker_;
    std::vector<std::uint64_t> chunks_;
    std::atomic<std::size_t> prepared_ = 0;
    bool is_pack_ = false;
    bool may_fall_back_ = false;
    std::atomic<bool> has_failed_ = false;
    std::atomic<std::uint64_t> bytes_read_ = 0;
};

}  // namespace minictk::unpack
