#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace minictk {

/// One archive of a release, such as `cuda_nvcc`. Hashes are SHA-256 in hex.
struct Component {
    enum class Status {
        planned,     ///< it has only been looked up, as in a dry run
        kept,        ///< the prefix already had it
        cached,      ///< unpacked from the cache
        downloaded,  ///< fetched from a source
    };

    std::string product;
    std::string name;
    std::string version;
    std::string sha256;      ///< of the archive
    std::uint64_t size = 0;  ///< of the archive
    Status status = Status::planned;

    // These mean what they mean in a lock file, and are empty or 0 where they do not apply.
    std::string title = {};
    std::string license = {};
    std::string release = {};  ///< the product's version
    std::string manifest_sha256 = {};
    std::string relative_path = {};
    std::string variant = {};
    std::uint64_t cuda_major = 0;
    std::vector<std::string> needs = {};
    std::string contents_sha256 = {};

    /// If only some of the archive is installed: the components that later releases made of those files.
    std::vector<std::string> parts = {};
    std::string target_platform = {};  ///< empty for the toolkit's own
    std::string file_set = "all";      ///< as `Request::files`

    // Only `Toolkit::list` fills these in.
    std::vector<std::string> exclude = {};
    std::uint64_t files = 0;
    std::uint64_t installed_size = 0;
};

/// What a release or an installed toolkit holds.
struct Listing {
    std::string version;
    std::string host_platform;
    std::vector<Component> components;
};

}  // namespace minictk
