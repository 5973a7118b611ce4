#!/usr/bin/env bash
# cmake-install.sh SOURCE [OPTION...]: the steps that all recipes for CMake projects share.
set -euo pipefail

cmake -S "$1" -B _build -G Ninja --toolchain "$RECIPE_TOOLCHAIN" --install-prefix "$RECIPE_PREFIX" \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}"
cmake --build _build
cmake --install _build
