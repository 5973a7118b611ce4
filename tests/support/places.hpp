#pragma once

#include "base/sys/path.hpp"

namespace minictk::test {

/// The root of the checkout.
sys::Path source_folder();
/// The `minictk` under test: the one that was built, unless MINICTK_PROGRAM names another.
sys::Path program();
/// The folder that holds NVIDIA's manifests in `manifests/PRODUCT/`, which are not the project's to publish:
/// MINICTK_SHARED, or else `shared` beside the checkout. Empty if there is none.
sys::Path shared_folder();

}  // namespace minictk::test
