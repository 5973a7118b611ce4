#pragma once

#include "fetch/acquire/fetcher.hpp"
#include "fetch/archive/verified.hpp"
#include "model/selection.hpp"

namespace minictk::acquire {

/// A file that the sources should have: an archive, or a file of a pack.
struct RemoteFile {
    std::string product;
    RelativePath path;  ///< below the product's folder
    Checksum checksum;
    std::string what;  ///< for messages
    /// The event with which to report progress. Its `done` counts the bytes downloaded before this file.
    Event progress;
    Hint if_it_differs = {};  ///< replaces the usual hint for a wrong size or hash
};

RemoteFile archive_of(const Artifact& artifact);
/// Returns the folder of the archive's pack, relative to the product's folder.
RelativePath pack_folder(const Artifact& artifact);

/// Downloads and verifies `file` at `path`, resuming whatever an earlier run left there. No other run may be
/// using `path`. A file from a local source is copied too, so that it cannot change between being hashed and
/// being unpacked. With `in_parallel`, a large file is fetched over several connections.
archive::VerifiedArchive download(Fetcher& fetcher, const RemoteFile& file, const sys::Path& path,
                                  bool in_parallel);

}  // namespace minictk::acquire
