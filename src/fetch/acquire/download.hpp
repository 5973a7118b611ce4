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
    /// Reports progress. Its `done` counts the bytes that came before this file's.
    Event progress;
    Hint if_it_differs = {};  ///< in place of the usual hint for a wrong size or hash
};

RemoteFile archive_of(const Artifact& artifact);
/// Where the files of the archive's pack lie, below the product's folder.
RelativePath pack_folder(const Artifact& artifact);

/// Fetches into the file at `path`, which the caller has to itself, going on from what an earlier run left
/// there. A folder's file is copied too, so that it cannot change between the hash and the unpacking. With
/// `in_parallel`, a large file comes over several connections.
archive::VerifiedArchive download(Fetcher& fetcher, const RemoteFile& file, const sys::Path& path,
                                  bool in_parallel);

}  // namespace minictk::acquire
