#pragma once

#include <memory>
#include <vector>

#include "fetch/unpack/archive_files.hpp"

namespace minictk::unpack {

/// Receives the archives' files. Worker threads call these functions, and `artifact` is a position in the
/// list that `unpack_all` was given.
class Consumer {
public:
    virtual ~Consumer() = default;
    /// Returns a filter for the files that are wanted. Other files need not be fetched, read or cached.
    [[nodiscard]] virtual EntryFilter filter(std::size_t /*artifact*/) const { return every_entry; }
    /// A sink for one chunk.
    virtual std::unique_ptr<archive::Sink> sink(std::size_t artifact) = 0;
    virtual void finish(std::size_t artifact, const FileIndex& index, ArchiveFiles& files) = 0;
    /// Called if the artifact's pack failed while it was being read. All its files will be sent again.
    virtual void start_over(std::size_t /*artifact*/) {}
};

/// Returns true if the artifact is optional and the error says only that it is unavailable. In that case it
/// also warns that the artifact is skipped.
bool can_do_without(const Artifact& artifact, const Error& error, const Reporter& reporter);

/// Reports that the artifact is done. `origin` says in a word or two where it came from.
void report_finished(const Artifact& artifact, std::string_view origin, const Reporter& reporter);

/// Fetches and unpacks the artifacts, several at once. An optional artifact that is unavailable is
/// skipped, and any other failure stops all the work. Downloads that cannot go into the cache go to the
/// folder `scratch`.
void unpack_all(Session& session, const std::vector<Artifact>& artifacts,
                const std::vector<Provider>& providers, const sys::Path& scratch, Consumer& consumer);

}  // namespace minictk::unpack
