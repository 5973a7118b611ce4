#pragma once

#include "base/sys/path.hpp"
#include "model/machine.hpp"
#include "spec/spec.hpp"

// Finding, reading, writing and editing `minictk.toml`.
namespace minictk::project {

inline constexpr std::string_view file_name = "minictk.toml";
inline constexpr std::string_view default_prefix = "cuda_toolkit";

/// Each key of `minictk.toml` and its description. The manual's reference is generated from this table.
inline const std::map<std::string, std::string> project_keys{
    {"cuda",
     "The version of CUDA, in quotes, such as `\"13.0\"`, or a list of versions with the default first. "
     "`auto` is not allowed. Required unless `python` is set"},
    {"components",
     "The components to install, such as `[\"nvcc\", \"cublas\"]`. Groups, package names and file names work "
     "too. The default is the group `mini` or, with `python`, what the environment needs"},
    {"env",
     "A table of environment variables that `run`, `env` and `doctor` apply. It must come last in the file, "
     "and nothing in its values is expanded"},
    {"exclude", "Patterns of files to leave out, by their path in the toolkit, such as `[\"doc\", \"*.a\"]`"},
    {"files",
     "Which of each component's files to install: `all` (the default), `build` for what a build needs, or "
     "`runtime` for what a running program needs"},
    {"gpus",
     "The GPUs to build for, by model or compute capability, such as `[\"a100\", \"9.0\"]`. They set "
     "`CUDAARCHS` and `TORCH_CUDA_ARCH_LIST`"},
    {"library-path",
     "Whether `run` and `env` add the toolkit's libraries to `LD_LIBRARY_PATH`. The default is `true`"},
    {"mirrors",
     "URLs or folders to download from in place of NVIDIA's server, tried in order. A relative path starts "
     "at the project's folder"},
    {"pins",
     "A file of your own manifest pins, which replace the built-in pins for the releases that it lists. A "
     "relative path starts at the project's folder"},
    {"platforms",
     "The host platforms that the lock file covers, such as `[\"linux-64\", \"win-64\"]`. By default, each "
     "machine adds its own platform to the lock file"},
    {"prefix",
     "The folder for the project's own copy of the toolkit, `cuda_toolkit` by default. It must be inside the "
     "project, may not use `~` or a variable, and cannot be combined with `shared = true`"},
    {"python",
     "A Python environment, such as `.venv`. The toolkit gets the components that its packages need and, "
     "unless `cuda` is set, their version of CUDA. A relative path starts at the project's folder"},
    {"shared",
     "Whether the toolkit is kept in the cache, where projects share its files, rather than in the project's "
     "`prefix`. The default is `false`, but `init` writes `true`"},
    {"target-platforms",
     "The platforms to cross-compile for, such as `[\"linux-aarch64\"]`. The toolkit gets their headers and "
     "libraries too"},
    {"with", "Other NVIDIA products to install, each as `PRODUCT=VERSION`, such as `[\"cudnn=9.x\"]`"}};

/// The contents of a `minictk.toml`. Paths are kept as written, and are relative to the file's folder.
struct Project {
    sys::Path file;
    std::string bytes;  ///< the file's bytes, as they were read
    /// The versions in the key `cuda`, as written. If the project takes its version from `python`, this holds
    /// one empty string.
    std::vector<std::string> versions{""};
    bool has_version_list = false;  ///< `cuda` is written as a list, even a list of one version
    /// Only `version`, `components`, `with`, `target_platforms` and `files` are set. The version is the first
    /// of `versions` until a job selects another.
    Request request;
    std::vector<std::string> platforms;
    std::vector<std::string> gpus;
    std::vector<std::string> exclude;
    std::vector<std::string> mirrors;
    sys::Path prefix = default_prefix;
    sys::Path pins;
    sys::Path python;
    /// The version, components and products that the `python` environment adds to `request`. Unset until the
    /// environment has been read. It stays unset if neither the environment nor its lock file exists, or if
    /// the environment is for another major version of CUDA.
    std::optional<Request> from_python;
    bool shared = false;
    bool library_path = true;
    Variables variables;  ///< the table `env`
    /// Line numbers, by "KEY" for a key and by "KEY ITEM" for an item of a list. An item that the current
    /// command is adding has line 0.
    std::map<std::string, unsigned> lines;

    [[nodiscard]] sys::Path folder() const { return file.parent_path(); }
    [[nodiscard]] sys::Path lock_file() const { return folder() / "minictk.lock"; }
    /// Returns the location of the item in the file or, failing that, of the key.
    [[nodiscard]] spec::Origin origin(const std::string& key, const std::string& item = {}) const;
    [[nodiscard]] spec::Spec spec(const formats::Pins& known_pins) const;
    [[nodiscard]] std::vector<Platform> hosts() const;
    /// Returns the machine that `--gpu` and `--driver` describe, with the project's `gpus` if `--gpu` is not
    /// given. The local machine is never inspected, so that the lock file does not depend on who made it.
    [[nodiscard]] Machine machine(const Settings& settings, Platform platform) const;
    /// Returns the folder of the project's own toolkit. Throws if `prefix` is not inside the project.
    [[nodiscard]] sys::Path own_folder() const;
};

/// Returns the nearest `minictk.toml` in `folder` or above. Throws if it belongs to an untrusted user.
std::optional<sys::Path> find_file(const sys::Path& folder);
Project load(const sys::Path& file);
Project parse(std::string bytes, const sys::Path& file);
std::string to_toml(const Project& project);
/// Returns the text as a quoted TOML string.
std::string toml_string(const std::string& text);

/// These return the text of a valid project file with `item` added to the end of the list at `key`, or with
/// every copy of `item` taken out of that list. Comments, order and line ends stay as they are.
std::string with_item(std::string text, const std::string& key, const std::string& item);
std::string without_item(std::string text, const std::string& key, const std::string& item);

/// What `add` and `remove` do to the file.
struct Edit {
    std::vector<std::string> add = {};     ///< components
    std::vector<std::string> with = {};    ///< products; each replaces any other version of itself
    std::vector<std::string> remove = {};  ///< components or products
};
/// Returns the project as it is after the edit, without writing its file.
Project edited(const Project& project, const Edit& edit);
/// Undoes, in the file contents `current`, the edit that turned `before` into `after`, and keeps every other
/// change. Returns nothing if the edited lines have changed since.
std::optional<std::string> without_edit(const std::string& current, const Project& before,
                                        const Project& after);
/// Returns the components that a name stands for. A name that the catalog lacks stands for itself, since a
/// manifest may have it.
std::vector<std::string> meanings_of(const std::string& name);

}  // namespace minictk::project
