#!/usr/bin/env bash
# libzstd: compression and decompression of the current format, without threads.
set -euo pipefail

"${0%/*}/cmake-install.sh" build/cmake -DZSTD_BUILD_{SHARED,PROGRAMS,TESTS,DICTBUILDER}=OFF \
  -DZSTD_{LEGACY,MULTITHREAD}_SUPPORT=OFF
