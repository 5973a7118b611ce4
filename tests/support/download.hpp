#pragma once

#include "support/sandbox.hpp"
#include "support/server.hpp"

namespace minictk::test {

/// A fixture for tests of transfers: a served release whose one archive holds a file of `size` bytes.
struct Download {
    explicit Download(std::size_t size = 100'000);

    /// With no cache, from `server` unless the flags name a source.
    Result install(const Strings& flags = {}, const Launch& launch = {}) const;
    /// `--mirror` for each, and the pin that lets a mirror serve this release.
    [[nodiscard]] Strings mirrors(const Strings& urls) const;
    /// Whether the prefix holds the file, byte for byte.
    [[nodiscard]] bool arrived() const;
    /// Where each request to `server` for the archive started.
    [[nodiscard]] std::vector<std::uint64_t> offsets() const;

    Sandbox box;
    Server server{box.source()};
    std::string archive_path;  ///< as a request has it; it contains "archive"
    std::uint64_t archive_size = 0;
    std::string manifest_sha256;
    std::string payload_sha256;
};

}  // namespace minictk::test
