#pragma once

#include "toolkit/toolkit.hpp"

// A toolkit holds one major of CUDA. Packages for any other get a runtime: a toolkit in the cache with only
// the files for running. A project locks each in a file of its own, such as `minictk-cuda12.lock`.
namespace minictk::toolkit {

/// Brings the lock files of the project's runtimes up to date, as `job.request.relock` says.
void lock_runtimes(Job& job);
/// The lock files of runtimes that lie in the job's project; none unless the job follows a project with
/// `python`.
std::vector<sys::Path> runtime_lock_files(const Job& job);
std::vector<Artifact> locked_runtime_archives(const Job& job, Platform platform);

/// The runtimes for what the job needs, with their leases. They are installed first if need be.
std::vector<OpenToolkit> use_runtimes(Job& job);
/// The folders of those of the project's runtimes that are installed. No source is asked.
std::vector<sys::Path> installed_runtimes(Job& job);

/// The copy of a library that is loaded: the environment's own, or else that of the first toolkit that has
/// it.
sys::Path where_is(const detect::Want& want, const std::vector<sys::Path>& toolkits);

}  // namespace minictk::toolkit
