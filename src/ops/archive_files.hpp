#pragma once

#include <atomic>
#include <span>

#include "ops/providers.hpp"

namespace minictk::ops {

/// The search for one archive's files.
struct Search {
    std::span<const Provider> providers;  ///< those that are still to be tried
    std::optional<Error> last_failure;    ///< of a provider before them
};

/// One archive's files, from the first provider that has them.
class ArchiveFiles {
public:
    /// Returns once the archive is at hand and verified. `scratch` is as for `CacheFiller`.
    ArchiveFiles(Session& session, const Artifact& artifact, Search search, sys::Path scratch,
                 Session::Budget budget);

    [[nodiscard]] Component::Status status() const { return search_.providers.front().status; }
    [[nodiscard]] std::size_t parts() const { return unpacker_->parts(); }

    /// Different parts can be read at the same time. After `finish`, they can be read again.
    void read(std::size_t part, archive::Sink& sink);
    /// A pack is checked as it is read. If it failed, the sinks' work is in vain, and this is how to go on.
    [[nodiscard]] std::optional<Search> search_again() const;
    /// Once every part has been read: checks the content hash, and completes the cache entry.
    FileIndex finish();

private:
    Provider::Found find();
    void pass_over(const Error& error);
    [[noreturn]] void refuse(const Error& error) const;

    const Reporter& reporter_;
    const Artifact& artifact_;
    Search search_;
    CacheFiller filler_;
    std::unique_ptr<archive::Unpacker> unpacker_;
    bool may_fall_back_ = false;
    std::atomic<bool> has_failed_ = false;
    std::atomic<std::uint64_t> bytes_read_ = 0;
};

}  // namespace minictk::ops
