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
/// A folder with NVIDIA's own manifest of CUDA 13.0.2: the mirror that MINICTK_TEST_MIRROR names, or else
/// that of `shared_folder`. Empty if there is none.
sys::Path folder_with_real_manifest();

}  // namespace minictk::test
