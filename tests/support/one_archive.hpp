#pragma once

#include "support/sandbox.hpp"

namespace minictk::test {

/// A fixture for tests of what an archive may hold: fill `files`, then call `install` or `refuses`.
struct OneArchive {
    explicit OneArchive(const std::string& platform = std::string(native_platform().name));

    /// Publishes the release and installs all of it, within 256 MiB of memory and 20 s of processor time.
    Result install(const Strings& flags = {}, Launch launch = {});
    /// Checks that `install` ends so, and that it changes nothing but the cache.
    void refuses(const Ending& ending, const Strings& flags = {});

    Platform target;
    MockRelease release;
    Build& build;  ///< of cuda_cudart, a `.tar.xz` on every platform
    Archive& files;
    Sandbox box;
};

}  // namespace minictk::test
