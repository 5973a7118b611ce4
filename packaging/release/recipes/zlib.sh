#!/usr/bin/env bash
# zlib, for zip archives.
set -euo pipefail

# zlib's own build and install rules ask for files that Debian leaves out of the archive.
for name in adler32 compress crc32 deflate inffast inflate inftrees trees uncompr zutil; do
  zig-cc -O3 -DNDEBUG -c "$name.c" -o "$name.o"
done
zig-ar rcs libz.a ./*.o
install -D -m 644 -t "$RECIPE_PREFIX/lib" libz.a
install -D -m 644 -t "$RECIPE_PREFIX/include" zconf.h zlib.h
