#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "minictk/error.hpp"
#include "minictk/event.hpp"
#include "minictk/options.hpp"

// The library never prints, exits, or changes the working folder, umask or signal handlers, and only
// libcurl reads the environment (proxies, and the home folder for netrc). Ignore SIGPIPE before calling it.
namespace minictk {

struct Component {
    enum class Status {
        planned,     ///< a dry run would fetch it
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
};

struct Outcome {
    std::string version;  ///< the CUDA release that the request resolved to
    std::string host_platform;
    std::filesystem::path prefix;  ///< absolute, with links resolved
    std::string cache_key;
    std::vector<Component> components;
    std::vector<std::string> removed;  ///< components that the prefix had and no longer has
    bool changed = false;              ///< in a dry run: would change
};

/// Verifies and installs a toolkit. If it throws `Error`, the prefix is as it was.
Outcome install(const Request& request, const Target& target = {}, const Settings& settings = {},
                const Observer& observer = {});

}  // namespace minictk
