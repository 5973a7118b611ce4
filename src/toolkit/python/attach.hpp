#pragma once

#include "toolkit/toolkit.hpp"

// An attachment gives a Python environment what `run --for` would, with no wrapper. It is two files among the
// environment's packages: a `.pth` file, which Python reads at each start, and the module attachment.py.
namespace minictk::toolkit {

/// Attaches the environment that the job is for, and returns its toolkit.
OpenToolkit attach(Job& job);
/// Returns whether the environment was attached.
bool detach(const sys::Path& site);
/// The toolkits of an environment's attachment, the main one first; none if it is not attached.
std::vector<sys::Path> attached_toolkits(const sys::Path& site);
/// Whether an attached environment's attachment loads what its packages need now.
bool is_attachment_current(const detect::Needs& needs);

/// The bytes of a library for this machine that makes `library` answer to `name` too.
std::string alias_library(const std::string& name, const sys::Path& library);

}  // namespace minictk::toolkit
