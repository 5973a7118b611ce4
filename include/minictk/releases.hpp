#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "minictk/component.hpp"
#include "minictk/event.hpp"
#include "minictk/options.hpp"
#include "minictk/toolkit.hpp"

// Releases and their pins. `product` is "cuda" or another product's name, and `version` is as in `Request`.
namespace minictk {

/// Every archive that the release has for the platform; an empty `host_platform` means this machine's.
Listing list_release(const std::string& product, const std::string& version,
                     const std::string& host_platform = {}, const Settings& settings = {},
                     const Observer& observer = {});

/// A hash that a release's manifest may have. A release can have several.
struct ManifestPin {
    std::string product;
    std::string version;
    std::string sha256;
    std::string evidence;
};

/// The built-in pins and those of `Settings::pins`, oldest release first.
std::vector<ManifestPin> list_pins(const std::string& product, const Settings& settings = {});

struct PinCheck {
    std::string product;
    std::string version;
    std::vector<std::string> expected;
    std::string actual;  ///< empty if the sources lack the release
};

/// Fetches the pinned manifests, past the cache. The pins are those of `Settings::pins`, or else the built-in
/// ones. No `versions` means all of the product's, and an empty `product` as well means every product's.
std::vector<PinCheck> check_pins(const std::string& product, const std::vector<std::string>& versions,
                                 const Settings& settings = {}, const Observer& observer = {});

struct AddedPin {
    ManifestPin pin;
    bool is_new = false;  ///< or else the file already had it
};

/// Fetches a manifest on trust, and adds its hash to the pins file `file`.
AddedPin add_pin(const std::string& product, const std::string& version, const std::filesystem::path& file,
                 const Settings& settings = {}, const Observer& observer = {});

/// The first source that these settings lead to, with no password or token, so that it can be shown.
/// Every spelling of NVIDIA's server gives the same text as the default settings do.
std::string describe_source(const Settings& settings);

struct ReleaseFit {
    std::string version;
    std::string misfit;  ///< such as "needs a newer driver"; empty if it fits
};

/// Each pinned release of CUDA, oldest first, held against the machine of `Settings::gpus` and `driver`, or
/// else against this one. None if nothing is known about the machine.
std::vector<ReleaseFit> fit_releases(const Settings& settings);

/// The newest of those that fits. No source is asked.
std::string release_for_driver(const Variables& variables, const Settings& settings = {});

}  // namespace minictk
