#pragma once

#include "toolkit/toolkit.hpp"

// An attachment gives a Python environment what `run --for` would give it, with no wrapper command. It is two
// files in the environment's site-packages: a `.pth` file, which Python reads at each start, and the module
// attachment.py.
namespace minictk::toolkit {

/// Attaches the environment that the job is for, and returns its toolkit.
/// If the attachment later has to ask the user to attach again, it repeats `flags` in that command.
OpenToolkit attach(Job& job, const std::vector<std::string>& flags);
/// Removes the attachment, and returns whether the environment was attached.
bool detach(const sys::Path& site);
/// Returns the toolkits of an environment's attachment, with the main toolkit first. The list is empty if the
/// environment is not attached.
std::vector<sys::Path> attached_toolkits(const sys::Path& site);
/// Returns true if the attachment still loads what the environment's packages need. The environment must be
/// attached.
bool is_attachment_current(const detect::Needs& needs);

/// Returns the bytes of a shared library for this machine, through which the loader also finds `library` as
/// `name`.
std::string alias_library(const std::string& name, const sys::Path& library);

}  // namespace minictk::toolkit
