#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "minictk/component.hpp"
#include "minictk/error.hpp"
#include "minictk/event.hpp"
#include "minictk/options.hpp"
#include "minictk/toolkit.hpp"

// The library never prints, exits, or changes the working folder, umask or signal handlers, and only
// libcurl reads the environment (proxies, and the home folder for netrc). Ignore SIGPIPE before calling it.
// Every function reports a failure by throwing `Error`.
namespace minictk {

struct Outcome {
    std::string version;  ///< the CUDA release that the request resolved to
    std::string host_platform;
    std::filesystem::path prefix;  ///< absolute, with links resolved
    std::string cache_key;
    std::vector<Component> components;
    std::vector<std::string> removed;  ///< components that the prefix had and no longer has
    bool changed = false;              ///< in a dry run: would change
    std::vector<std::string> skipped;  ///< optional components that were left out
};

/// Verifies and installs a toolkit. If it throws, it has undone its changes to the prefix. Should undoing
/// them fail too, the error says so, and the next run finishes the change.
Outcome install(const Request& request, const Target& target = {}, const Settings& settings = {},
                const Observer& observer = {});

/// A toolkit that is up to date and in use, as under `minictk run`.
struct SharedToolkit {
    std::filesystem::path prefix;
    /// Holds the toolkit's lease. While it exists, the toolkit is not pruned, and only `install` can remove
    /// components from it.
    std::shared_ptr<void> use;
};

/// Brings the toolkit of `Request::project` up to date.
SharedToolkit project_toolkit(const Request& request, const Target& target, const Settings& settings,
                              const Observer& observer = {});

/// Returns a toolkit in the cache's folder. The toolkit is installed on first use, and repaired if it is
/// damaged. Components that the Python environment of `Request::for_path` already has are left out.
SharedToolkit shared_toolkit(const Request& request, const Settings& settings, const Observer& observer = {});

struct ReleaseFit {
    std::string version;
    std::string misfit;  ///< such as "needs a newer driver"; empty if it fits
};

/// Compares each pinned release of CUDA, oldest first, with the machine that `Settings::gpus` and
/// `Settings::driver` describe, or else with this machine. Returns an empty list if nothing is known
/// about the machine.
std::vector<ReleaseFit> fit_releases(const Settings& settings);

}  // namespace minictk
