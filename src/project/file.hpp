#pragma once

#include "base/sys/path.hpp"
#include "model/machine.hpp"
#include "spec/spec.hpp"

// Finding, reading, writing and editing `minictk.toml`.
namespace minictk::project {

inline constexpr std::string_view file_name = "minictk.toml";
inline constexpr std::string_view default_prefix = "cuda_toolkit";

/// Each key of that file, and what it means. The manual's reference is made from this.
inline const std::map<std::string, std::string> project_keys{
    {"cuda",
     "A version in quotes, but not `auto`, or a list of versions with the default first. Required, unless "
     "there is `python`"},
    {"components", "As `--components`"},
    {"env", "A last table of variables for `run`, `env` and `doctor`"},
    {"exclude", "As `--exclude`"},
    {"files", "As `--files`"},
    {"gpus", "The GPUs to build for, as `--gpu`"},
    {"library-path", "`false` is `--no-library-path`"},
    {"mirrors", "As `--mirror`; a folder's path starts at the file"},
    {"pins", "As `--pins`; its path starts at the file"},
    {"platforms", "The host platforms to lock (default: each machine adds its own)"},
    {"prefix", "As `--prefix`, inside the project, with no `~` or variable"},
    {"python", "A Python environment, such as `.venv`, as `--for`; its path starts at the file"},
    {"shared", "`true` keeps the toolkit in the cache, in place of a prefix"},
    {"target-platforms", "As `--target-platform`"},
    {"with", "As `--with`"}};

/// What a `minictk.toml` says. Paths are as written, and start at the file's folder.
struct Project {
    sys::Path file;
    std::string bytes;  ///< as they were read
    /// The versions of the key `cuda`, as written. A project that leaves its version to `python` has one
    /// empty version here.
    std::vector<std::string> versions{""};
    bool has_version_list = false;  ///< `cuda` is written as a list, if only of one version
    /// Only `version`, `components`, `with`, `target_platforms` and `files`. The version is the first of
    /// `versions` until a job selects another.
    Request request;
    std::vector<std::string> platforms;
    std::vector<std::string> gpus;
    std::vector<std::string> exclude;
    std::vector<std::string> mirrors;
    sys::Path prefix = default_prefix;
    sys::Path pins;
    sys::Path python;
    /// What `python` adds to `request`: a version, components and products. Nothing until the environment has
    /// been read, if neither it nor its lock file is there, or if it is for another major of CUDA.
    std::optional<Request> from_python;
    bool shared = false;
    bool library_path = true;
    Variables variables;  ///< the table `env`
    /// The line of each key, and of each item of a list, as "KEY ITEM"; 0 for an item that a command is
    /// adding.
    std::map<std::string, unsigned> lines;

    [[nodiscard]] sys::Path folder() const { return file.parent_path(); }
    [[nodiscard]] sys::Path lock_file() const { return folder() / "minictk.lock"; }
    /// The line of the item, or else of the key.
    [[nodiscard]] spec::Origin origin(const std::string& key, const std::string& item = {}) const;
    [[nodiscard]] spec::Spec spec(const formats::Pins& known_pins) const;
    [[nodiscard]] std::vector<Platform> hosts() const;
    /// The machine that `--gpu` and `--driver` describe, with the project's GPUs unless those are given. The
    /// machine that minictk runs on never counts, so that the lock file does not depend on who made it.
    [[nodiscard]] Machine machine(const Settings& settings, Platform platform) const;
    /// The folder of the project's own copy. Throws if `prefix` does not lie inside the project.
    [[nodiscard]] sys::Path own_folder() const;
};

/// The nearest `minictk.toml` in `folder` or above. Throws if it belongs to a user who is not trusted.
std::optional<sys::Path> find_file(const sys::Path& folder);
Project load(const sys::Path& file);
Project parse(std::string bytes, const sys::Path& file);
std::string to_toml(const Project& project);
/// The text in quotes, as a value of TOML.
std::string toml_string(const std::string& text);

/// These return the text of a valid project file with `item` added to the end of the list at `key`, or with
/// every copy of `item` taken out of that list. Comments, order and line ends stay as they are.
std::string with_item(std::string text, const std::string& key, const std::string& item);
std::string without_item(std::string text, const std::string& key, const std::string& item);

/// What `add` and `remove` do to the file.
struct Edit {
    std::vector<std::string> add = {};     ///< components
    std::vector<std::string> with = {};    ///< products, each in place of any other version of it
    std::vector<std::string> remove = {};  ///< components or products
};
/// The project after the edit. Its file is not written.
Project edited(const Project& project, const Edit& edit);
/// The bytes `current` without the edit that turned `before` into `after`, and with every other change.
/// Nothing if the edited lines have been changed since.
std::optional<std::string> without_edit(const std::string& current, const Project& before,
                                        const Project& after);
/// The components that a name stands for. A name that only a manifest knows stands for itself.
std::vector<std::string> meanings_of(const std::string& name);

}  // namespace minictk::project
