#!/usr/bin/env bash
# nlohmann_json: headers and a CMake package.
set -euo pipefail

"${0%/*}/cmake-install.sh" . -DJSON_BuildTests=OFF
