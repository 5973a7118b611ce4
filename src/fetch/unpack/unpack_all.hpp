#pragma once

#include <memory>
#include <vector>

#include "fetch/unpack/archive_files.hpp"

namespace minictk::unpack {

/// What becomes of the archives' files. Worker threads call these, with the artifact's position.
class Consumer {
public:
    virtual ~Consumer() = default;
    /// Other files need not be fetched, read or cached.
    [[nodiscard]] virtual EntryFilter filter(std::size_t /*artifact*/) const { return every_entry; }
    /// A sink for one chunk.
    virtual std::unique_ptr<archive::Sink> sink(std::size_t artifact) = 0;
    virtual void finish(std::size_t artifact, const FileIndex& index, ArchiveFiles& files) = 0;
    /// The artifact's pack failed while it was being read, and all its files are going to come again.
    virtual void start_over(std::size_t /*artifact*/) {}
};

/// Whether the artifact is optional and the error only says that it cannot be had. If so, warns that it is
/// skipped.
bool can_do_without(const Artifact& artifact, const Error& error, const Reporter& reporter);

/// Reports that the artifact is done. `origin` says in a word or two where it came from.
void report_finished(const Artifact& artifact, std::string_view origin, const Reporter& reporter);

/// Fetches and unpacks the artifacts that are required or can be had, several at once. The first failure
/// stops them all. Downloads that the cache cannot take go to the folder `scratch`.
void unpack_all(Session& session, const std::vector<Artifact>& artifacts,
                const std::vector<Provider>& providers, const sys::Path& scratch, Consumer& consumer);

}  // namespace minictk::unpack
