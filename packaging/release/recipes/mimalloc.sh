#!/usr/bin/env bash
# mimalloc, as C++'s allocator: two objects, which toolchain.cmake links into every Linux program.
set -euo pipefail

zig-cc -O2 -DNDEBUG -w -Iinclude -c src/static.c -o "$RECIPE_PREFIX/mimalloc.o"
zig-c++ -O2 -std=c++20 -Iinclude -c "${0%.sh}.cpp" -o "$RECIPE_PREFIX/new.o"
