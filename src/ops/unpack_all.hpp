#pragma once

#include <memory>
#include <vector>

#include "ops/archive_files.hpp"

namespace minictk::ops {

/// What becomes of the archives' files. Both are called from worker threads, with the artifact's position.
class Consumer {
public:
    virtual ~Consumer() = default;
    /// A sink for one part. An artifact's parts start over if its pack fails while it is being read.
    virtual std::unique_ptr<archive::Sink> sink(std::size_t artifact) = 0;
    virtual void finish(std::size_t artifact, const FileIndex& index, ArchiveFiles& files) = 0;
};

/// Whether the artifact is optional and the error only says that it cannot be had. If so, notes that it is
/// skipped.
bool can_do_without(const Artifact& artifact, const Error& error, const Reporter& reporter);

/// Fetches and unpacks the artifacts that are required or can be had, several at once. The first failure
/// stops them all. Downloads that the cache cannot take go to the folder `scratch`.
void unpack_all(Session& session, const std::vector<Artifact>& artifacts,
                const std::vector<Provider>& providers, const sys::Path& scratch, Consumer& consumer);

}  // namespace minictk::ops
