#pragma once

#include "acquire/fetcher.hpp"
#include "archive/verified.hpp"
#include "model/selection.hpp"

namespace minictk::acquire {

/// Fetches an archive into the file at `path`, which the caller has to itself, going on from what an earlier
/// run left there. A folder's archive is copied too, so that it cannot change between the hash and the
/// unpacking. With `in_parallel`, a large archive comes over several connections.
archive::VerifiedArchive download(Fetcher& fetcher, const Artifact& artifact, const sys::Path& path,
                                  bool in_parallel);

}  // namespace minictk::acquire
