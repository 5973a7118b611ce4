#pragma once

#include <cstdint>
#include <string>

namespace minictk {

/// One archive of a release, such as `cuda_nvcc`.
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
    std::string sha256;      ///< of the archive, in hex
    std::uint64_t size = 0;  ///< of the archive
    Status status = Status::planned;
};

}  // namespace minictk
