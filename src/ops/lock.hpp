#pragma once

#include "ops/selector.hpp"

namespace minictk::ops {

/// The request resolved for each platform, sorted by name; with none, for this machine's.
Selections resolve_platforms(const Selector& selector, const std::vector<std::string>& platforms);

/// Gives every artifact its content hash, from the verified archive and never from a `packed` entry.
/// `scratch` is a folder for the downloads that the cache does not take.
void add_contents(Session& session, Selections& lock, const sys::Path& scratch);

}  // namespace minictk::ops
