#pragma once

#include "ops/selector.hpp"

namespace minictk::ops {

struct MirrorResult {
    std::size_t fetched = 0;
    std::size_t present = 0;
    std::uint64_t fetched_bytes = 0;
};

/// Copies the archives, then the manifests, into `folder`, laid out as `--mirror` expects. What is there and
/// has the right hash stays. Each file appears whole, so the folder can be served meanwhile.
MirrorResult mirror(Session& session, const Selections& lock, const std::vector<formats::Manifest>& manifests,
                    const sys::Path& folder);

}  // namespace minictk::ops
