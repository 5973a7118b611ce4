#pragma once

#include <optional>

#include "cli/invocation/command.hpp"

// Which request and which prefix a command means, given its flags, the environment and any project.
namespace minictk::cli {

Option locked_option();
/// What `run` and `env` need to find a toolkit, or to make one.
Options on_demand_options();

/// The project that the working folder lies in.
std::optional<Project> project_here(const Call& call);

/// `auto` becomes the release for this machine's driver, and any other version stays as it is.
std::string read_version(const Call& call, const std::string& text, const Settings& settings);

struct Asked {
    Request request;
    Settings settings;
    std::optional<Project> project;  ///< if the request is a project's
};

/// The selection, platform, source, trust and cache options and `--locked`, and with `takes_lock`, `--lock`.
/// With no version and no lock file, the request is the project's, if there is one.
Asked read_asked(const Call& call, bool takes_lock = true);

/// Whether `--prefix` or MINICTK_PREFIX says where the toolkit is.
bool names_prefix(const Call& call);
/// `--prefix`, else MINICTK_PREFIX, else the project's, else ./cuda_toolkit.
Target read_prefix(const Call& call);
/// As `read_prefix`, with `--mode` and `--exclude`.
Target read_target(const Call& call);
/// For commands that only read: as `read_prefix`, but in place of a missing ./cuda_toolkit, CUDA_PATH will
/// do.
Toolkit open_toolkit(const Call& call, const Settings& settings = {});

/// The toolkit of `run` and `env`. A project's, or the one that `--cuda` names, is brought up to date first.
SharedToolkit toolkit_on_demand(const Call& call);

}  // namespace minictk::cli
