#pragma once

#include "toolkit/toolkit.hpp"

// An attachment gives a Python environment what `run --for` would, with no wrapper. It is two files among the
// environment's packages: a `.pth` file, which Python reads at each start, and the module attachment.py.
namespace minictk::toolkit {

/// Attaches the environment that the job is for, and returns its toolkit. `command` does that again.
OpenToolkit attach(Job& job, const std::string& command);
/// Returns whether the environment was attached.
bool detach(const sys::Path& site);
/// The toolkits of an environment's attachment, the main one first; none if it is not attached.
std::vector<sys::Path> attached_toolkits(const sys::Path& site);

}  // namespace minictk::toolkit
