#pragma once

#include "toolkit/toolkit.hpp"

// A toolkit holds one major version of CUDA. Packages for any other major version get a runtime: a toolkit in
// the cache with only the runtime files. A project locks each runtime in its own file, such as
// `minictk-cuda12.lock`.
namespace minictk::toolkit {

/// Brings the lock files of the project's runtimes up to date, as `job.request.relock` says.
void lock_runtimes(Job& job);
/// Returns the runtimes' lock files in the job's project. The list is empty unless the job uses a project
/// that has the key `python`.
std::vector<sys::Path> runtime_lock_files(const Job& job);
std::vector<Artifact> locked_runtime_archives(const Job& job, Platform platform);

/// Returns the runtimes that the job needs, with their leases. Installs them first if necessary.
std::vector<OpenToolkit> use_runtimes(Job& job);
/// Returns the cache folders of the project's locked runtimes, without installing them or contacting a
/// source.
std::vector<sys::Path> runtime_folders(Job& job);

/// Returns the copy of a library that will be loaded: the environment's own copy, or else the copy in the
/// first toolkit that has it. Returns an empty path if there is no copy.
sys::Path where_is(const detect::Want& want, const std::vector<sys::Path>& toolkits);

}  // namespace minictk::toolkit
