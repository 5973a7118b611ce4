#pragma once

#include <deque>
#include <optional>

#include "model/platform.hpp"
#include "support/archive.hpp"
#include "support/files.hpp"

namespace minictk::test {

/// The platform that the program installs when none is named, and its key in a manifest.
Platform native_platform();
std::string native_key();

/// One archive of a release. Change any member before the release is published.
struct Build {
    std::string component;
    std::string version;
    std::string key;      ///< the platform, as manifests spell it
    std::string variant;  ///< "cuda12", "cuda13" or none
    Archive files;
    Format format = Format::tar_xz;

    std::optional<std::string> raw;             ///< served in place of `files`
    std::optional<std::string> claimed_sha256;  ///< these three go into the manifest in place of the truth
    std::optional<std::uint64_t> claimed_size;
    std::optional<std::string> claimed_path;

    /// Below the product's folder, as NVIDIA would name it.
    [[nodiscard]] std::string path() const;
    [[nodiscard]] std::string bytes() const { return raw ? *raw : files.bytes(format); }
    /// What `include/COMPONENT.h` holds: it differs by component, version, platform and variant.
    [[nodiscard]] std::string header() const;
};

/// A made-up release in the shape of NVIDIA's.
class MockRelease {
public:
    explicit MockRelease(std::string version = "13.0.2", std::string product = "cuda")
        : version_(std::move(version)), product_(std::move(product)) {}

    /// CUDA with the default components that such a release has, cuBLAS, cuSPARSE, cuSOLVER, the sanitizer
    /// and a driver. nvcc has `bin/nvcc`; on Linux, cudart has a library with two links to it, a static one
    /// and a `.pc` file.
    static MockRelease toolkit(const std::string& version = "13.0.2", const Strings& keys = {native_key()});

    /// Adds a build that has the release's version, a `LICENSE` and `include/COMPONENT.h`.
    /// It is a zip if `key` is of Windows.
    Build& add(const std::string& component, const std::string& key = native_key(),
               const std::string& variant = "");
    /// The first such build, of any platform if `key` is empty.
    Build& build(const std::string& component, const std::string& key = "");

    [[nodiscard]] const std::string& version() const { return version_; }
    [[nodiscard]] const std::string& product() const { return product_; }
    [[nodiscard]] std::string manifest_name() const { return "redistrib_" + version_ + ".json"; }
    [[nodiscard]] std::string manifest() const;
    [[nodiscard]] std::string manifest_sha256() const { return sha256_hex(manifest()); }
    /// A whole file for `--pins`, which pins this release.
    [[nodiscard]] std::string pins() const;

    /// Writes the manifest and archives: CUDA's into `source`, another product's into `source/PRODUCT`.
    void publish(const Path& source) const;

    std::string release_date = "2025-10-09";

private:
    std::string version_;
    std::string product_;
    std::deque<Build> builds_;
};

}  // namespace minictk::test
