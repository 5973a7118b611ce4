#pragma once

#include "support/sandbox.hpp"
#include "support/server.hpp"

namespace minictk::test {

/// A fixture for tests of what is fetched: a sandbox whose source is served over HTTP.
struct Served {
    /// The arguments, with the server as `--base-url`.
    [[nodiscard]] Strings served(const Strings& arguments) const;
    Result install(const Strings& flags = {}, const std::string& version = "13.0.2") const;
    /// The component of each archive that was requested, sorted, with repeats. Then resets the server.
    Strings fetched();
    /// What the prefix would be had it been made by this one `install`.
    [[nodiscard]] Snapshot fresh(const Strings& flags, const std::string& version = "13.0.2") const;

    Sandbox box;
    Server server{box.source()};
};

/// CUPTI, NVRTC and cuBLAS, of which only cuBLAS brings another, NVRTC. Each has
/// `share/COMPONENT/VERSION.txt` too.
MockRelease small_release(const std::string& version = "13.0.2", const Strings& keys = {native_key()});

/// "rename", "swap" or "journal" from a run with `--verbose`; empty if it committed nothing.
std::string commit_path(const Result& result);

/// Changes a file's middle byte, and neither its size nor its time.
void flip_byte(const Path& file);
/// Replaces `from` throughout a file, and throws if it is not there.
void edit_file(const Path& file, std::string_view from, std::string_view to);

}  // namespace minictk::test
