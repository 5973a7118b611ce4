#pragma once

#include <memory>

#include "support/process.hpp"
#include "support/release.hpp"

namespace minictk::test {

/// Joins argument lists: `box.run(base + Strings{"--force"})`.
Strings operator+(Strings first, const Strings& second);

/// A temporary folder in which the real `minictk` runs, with a home and a cache of its own and none of the
/// caller's settings or proxies. It refuses a command that could reach another machine (support/guard.hpp).
///
///     Sandbox box;
///     box.publish(MockRelease::toolkit());
///     REQUIRE(box.install({"-c", "nvcc"}) == exits(0));
///     CHECK(present(box.prefix() / "include/cuda_nvcc.h"));
class Sandbox {
public:
    Sandbox();

    [[nodiscard]] const Path& root() const { return root_.path(); }
    Path operator/(std::string_view utf8) const { return root_ / utf8; }
    [[nodiscard]] Path home() const { return root_ / "home"; }
    /// The working folder, and the default prefix in it.
    [[nodiscard]] Path work() const { return root_ / "work"; }
    [[nodiscard]] Path prefix() const { return work() / "cuda_toolkit"; }
    /// What MINICTK_CACHE_DIR names, unless `Launch::env` sets it (to "" for the program's default).
    [[nodiscard]] Path cache() const { return root_ / "cache"; }
    /// Where `publish` writes. Give it to a `Server`, or to the program as a folder.
    [[nodiscard]] Path source() const { return root_ / "source"; }

    /// Puts a release in `source()`. The last release of CUDA is the one that `install` asks for.
    void publish(const MockRelease& release);

    /// `launch.env` goes on top of the clean environment, and `launch.cwd` defaults to `work()`.
    Result run(const Strings& arguments, const Launch& launch = {}) const;
    [[nodiscard]] std::unique_ptr<Process> start(const Strings& arguments, const Launch& launch = {}) const;
    /// `install VERSION FLAGS`, with `--base-url source()` unless the flags name a source.
    [[nodiscard]] Strings install_command(const Strings& flags = {}) const;
    Result install(const Strings& flags = {}, const Launch& launch = {}) const {
        return run(install_command(flags), launch);
    }

    /// The components of mock releases that a prefix holds, judged by their headers and not by the receipt.
    [[nodiscard]] Strings installed(const Path& folder = {}) const;
    /// `launch` as `run` would complete it, for starting some other program in the same surroundings.
    [[nodiscard]] Launch complete(Launch launch) const;

private:
    TempDir root_;
    std::string version_ = "13.0.2";
};

}  // namespace minictk::test
