#pragma once

#include "support/files.hpp"

namespace minictk::test {

/// Throws if `minictk` could reach beyond this machine with these arguments and this environment: if any URL
/// has a host other than loopback, or if a command that may fetch has neither a source nor `--offline`.
/// Every command that is not known to stay local counts as one that may fetch.
void require_local(const Strings& arguments, const std::map<std::string, std::string>& environment);

/// Whether the command is offline, or names a source in place of the default one.
bool stays_here(const Strings& arguments, const std::map<std::string, std::string>& environment);

}  // namespace minictk::test
