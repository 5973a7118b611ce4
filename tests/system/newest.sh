#!/usr/bin/env bash
# The quick suite, built with conda-forge's newest compiler, CMake and libraries, which is about what vcpkg and rolling
# distributions have. Delete build/test-cache/newest and build/newest to move on to later ones.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

tools=$kept/newest
if [[ ! -d $tools/bin ]]; then
  command -v micromamba > /dev/null || skip "the libraries come through micromamba"
  micromamba create -qy -p "$tools" -c conda-forge gxx cmake ninja pkg-config catch2 cli11 'fmt>=12.2' libarchive \
    libcurl liblzma-devel nlohmann_json openssl tomlplusplus utfcpp zstd > /dev/null
fi
unset MINICTK MINICTK_CACHE_DIR LIBRARY_PATH
build=$root/build/newest
"$tools/bin/cmake" -S "$root" --preset dev -B "$build" --log-level=WARNING -DCMAKE_PREFIX_PATH="$tools" \
  -DCMAKE_C_COMPILER="$tools/bin/gcc" -DCMAKE_CXX_COMPILER="$tools/bin/g++" -DCMAKE_MAKE_PROGRAM="$tools/bin/ninja"
say "$("$tools/bin/g++" --version | head -n 1), fmt $(PKG_CONFIG_PATH=$tools/lib/pkgconfig pkg-config --modversion fmt)"
"$tools/bin/cmake" --build "$build"
"$tools/bin/ctest" --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error --label-exclude slow
