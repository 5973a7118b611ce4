#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

// Each member has the meaning of the command-line flag of the same name. Strings are UTF-8.
namespace minictk {

/// A process's environment variables. On Windows, give their names in upper case.
using Variables = std::map<std::string, std::string, std::less<>>;

/// What to do about a lock file that a call would write.
enum class Relock {
    as_needed,  ///< rewrite it if it does not match minictk.toml, keeping the versions still allowed
    never,      ///< throw a check error instead of writing it
    update,     ///< move to the newest versions that minictk.toml allows
};

/// What to install.
struct Request {
    std::string version;                  ///< "13.0.2", "13.0", "13.x", "latest" or "auto"
    std::vector<std::string> components;  ///< empty means the group "mini"
    std::vector<std::string> with;        ///< other products, each as "cudnn=9.14.0"
    std::string host_platform;            ///< empty means this machine's
    bool no_deps = false;
    std::filesystem::path lock;  ///< a lock file, in place of `components` and `with`
    std::vector<std::string> target_platforms = {};
    std::string files = {};  ///< "all", "build" or "runtime"; empty means "all", or what the lock file says
    /// A `minictk.toml`, which then says what to install. Of the members above, `version` can still select
    /// one of its releases, `host_platform` applies, and `files` can be "runtime" for another prefix than the
    /// project's own. The project's lock file is used. So are its prefix, if `Target::prefix` is empty, and
    /// its mirrors, if `Settings` names no source.
    std::filesystem::path project = {};
    Relock relock = Relock::as_needed;
    /// `--for`: a Python environment, its lock file, or an ELF file. It determines the version and adds the
    /// components that it needs.
    std::filesystem::path for_path = {};
    std::vector<std::filesystem::path> more_for_paths = {};  ///< further `--for` paths
};

enum class Mode { replace, add };

/// Where to install it.
struct Target {
    std::filesystem::path prefix;  ///< empty means the project's, or else ./cuda_toolkit
    Mode mode = Mode::replace;
    std::vector<std::string> exclude;
    bool force = false;
    bool dry_run = false;
    std::filesystem::path home;  ///< the user's home folder, which `force` never empties
};

enum class CacheForm {
    packed,
    original,
    trimmed,  ///< as `packed`, without the files that `Request::files` leaves out
};

/// Where the bytes come from, and which of them to trust.
struct Settings {
    std::vector<std::string> mirrors;
    std::string base_url;
    std::string manifest_sha256;
    std::filesystem::path pins;
    bool allow_unpinned = false;
    bool require_pin = false;

    std::filesystem::path cache_dir;  ///< empty means no cache
    /// A second cache, which is only read, such as one that an administrator has filled.
    std::filesystem::path read_only_cache_dir = {};
    CacheForm cache_form = CacheForm::packed;
    bool offline = false;
    unsigned jobs = 0;  ///< 0 picks a number from the cores and memory that the process may use

    std::filesystem::path ca_bundle;  ///< if this and `ca_folder` are empty, the system's CAs are used
    std::filesystem::path ca_folder;
    bool netrc = false;
    unsigned retries = 5;
    std::chrono::seconds stall_timeout{30};

    /// The modification time, in seconds since 1970, for files whose content changes in a prefix. The default
    /// is the current time.
    std::optional<std::int64_t> source_date_epoch;
    /// The environment in which to look for the driver and for compilers.
    Variables variables = {};
    /// If either of these is set, they describe the machine, and the local machine is not inspected.
    std::vector<std::string> gpus = {};
    std::string driver = {};
};

}  // namespace minictk
