#!/usr/bin/env bash
# CLI11: headers and a CMake package.
set -euo pipefail

"${0%/*}/cmake-install.sh" . -DCLI11_BUILD_{DOCS,EXAMPLES,TESTS}=OFF
