#pragma once

#include "acquire/session.hpp"
#include "minictk/minictk.hpp"

namespace minictk::ops {

/// What `minictk::install` does. `chosen` is the request's selection, if the caller already has it.
Outcome install_in(const sys::Path& root, const Request& request, const Target& target, Session& session,
                   const Selection* chosen = nullptr);

/// The patterns of the lock file and of the target, as a receipt lists them.
std::vector<std::string> exclusions(const Selection& selection, const Target& target);

/// Whether the prefix lies in the request's project, and so keeps itself out of git.
bool is_in_project(const sys::Path& root, const Request& request);

}  // namespace minictk::ops
