#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "minictk/cache.hpp"
#include "minictk/component.hpp"
#include "minictk/error.hpp"
#include "minictk/event.hpp"
#include "minictk/intent.hpp"
#include "minictk/options.hpp"
#include "minictk/project.hpp"
#include "minictk/releases.hpp"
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
    std::vector<std::string> removed;       ///< components that the prefix had and no longer has
    bool changed = false;                   ///< in a dry run: would change
    std::vector<std::string> skipped = {};  ///< optional components that could not be had
};

/// Verifies and installs a toolkit. If it throws, it has undone its changes to the prefix. Should undoing
/// them fail too, the error says so, and the next run finishes the change.
Outcome install(const Request& request, const Target& target = {}, const Settings& settings = {},
                const Observer& observer = {});

/// Adds the components and products that `request` names to a toolkit, as if its own install had named them:
/// from the same manifest, for the same targets, and with the same set of files and exclusions.
Outcome add_components(const Request& request, const Target& target = {}, const Settings& settings = {},
                       const Observer& observer = {});

struct ProjectChange {
    std::vector<std::string> add = {};     ///< components
    std::vector<std::string> with = {};    ///< products, each in place of any other version of it
    std::vector<std::string> remove = {};  ///< components or products
};

/// Edits a `minictk.toml`, keeping its comments, and then locks and installs it. If it throws, that file and
/// its lock file are as they were. A file in UTF-16 becomes UTF-8.
Outcome change_project(const std::filesystem::path& file, const ProjectChange& change,
                       const Settings& settings = {}, const Observer& observer = {});

/// The components and the cache key that `install` would have, with no look at the prefix's files.
Outcome resolve(const Request& request, const Target& target = {}, const Settings& settings = {},
                const Observer& observer = {});

struct LockOptions {
    std::vector<std::string> platforms;  ///< in place of `Request::host_platform`; none means this machine's
    bool contents = false;
    std::filesystem::path output;  ///< empty means that no file is written
    std::vector<std::string> exclude = {};
};

struct LockOutcome {
    std::string text;               ///< of the lock file
    std::vector<Listing> listings;  ///< one for each platform, by name
};

/// Resolves a request for several platforms, and writes that down as a lock file. A project's own is written
/// only if `output` names it and the request is that project's.
LockOutcome lock(const Request& request, const LockOptions& options = {}, const Settings& settings = {},
                 const Observer& observer = {});

struct MirrorOptions {
    std::filesystem::path output;
    std::vector<std::string> platforms;  ///< none means all of the lock file's, or else this machine's
    bool dry_run = false;
    /// Also writes each archive as a pack, and records those in the request's lock file, which it must have.
    bool pack = false;
};

struct MirrorOutcome {
    std::filesystem::path folder;  ///< absolute, with links resolved
    std::uint64_t fetched = 0;     ///< archives
    std::uint64_t fetched_bytes = 0;
    std::uint64_t present = 0;       ///< archives that the folder already had
    std::uint64_t packed = 0;        ///< archives that got a new pack; in a dry run, at most this many would
    std::uint64_t packed_bytes = 0;  ///< of those packs
    std::vector<std::string> skipped = {};  ///< optional components that the source lacks
};

/// Copies the verified archives, and then the manifests, into a folder that `Settings::mirrors` can name.
/// Each file appears whole, so the folder can be served meanwhile.
MirrorOutcome mirror(const Request& request, const MirrorOptions& options, const Settings& settings = {},
                     const Observer& observer = {});

}  // namespace minictk
