#pragma once

#include "ops/resolution.hpp"

namespace minictk::ops {

/// The request resolved for each platform, sorted by name; with none, for this machine's.
Lock resolve_platforms(const Resolver& resolver, const std::vector<std::string>& platforms);

/// Gives every artifact its content hash, from the verified archive and never from a `packed` entry.
/// `scratch` is a folder for the downloads that the cache does not take.
void add_contents(Session& session, Lock& lock, const sys::Path& scratch);

}  // namespace minictk::ops
