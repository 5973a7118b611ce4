#!/usr/bin/env bash
# fmt: the library and its CMake package.
set -euo pipefail

"${0%/*}/cmake-install.sh" . -DFMT_{DOC,TEST}=OFF
