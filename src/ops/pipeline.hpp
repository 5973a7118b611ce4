#pragma once

#include <memory>
#include <vector>

#include "ops/supply.hpp"

namespace minictk::ops {

/// What becomes of the archives' files. Both are called from worker threads, with the artifact's position.
class Consumer {
public:
    virtual ~Consumer() = default;
    /// A sink for one part. An artifact's parts may start over, if its cache entry turns out to be damaged.
    virtual std::unique_ptr<archive::Sink> sink(std::size_t artifact) = 0;
    virtual void finish(std::size_t artifact, const FileIndex& index, Supply& supply) = 0;
};

/// Fetches and unpacks the artifacts, several at once. The first failure stops them all.
/// Downloads that the cache cannot take go to the folder `scratch`.
void unpack_all(Session& session, const std::vector<Artifact>& artifacts, const sys::Path& scratch,
                Consumer& consumer, bool may_use_packed = true);

}  // namespace minictk::ops
