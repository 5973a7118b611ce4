# shellcheck shell=bash
# Builds minictk itself and fills dist/.

# Named after the checkout, because several may share the libraries.
binary_build_dir() {
  echo "$STATIC_DIR/$1/minictk-$(sha256sum <<<"$ROOT" | cut -c 1-8)"
}

built_binary() {
  echo "$(binary_build_dir "$1")/minictk$(executable_suffix "$1")"
}

released_name() {
  echo "minictk-$1$(executable_suffix "$1")"
}

build_binary() {
  local target=$1 build log=$STATIC_DIR/$1/logs/minictk.log
  build=$(binary_build_dir "$target")
  say "$target: building minictk"
  # From nothing, since Ninja would not notice that a flag in a wrapper, or zig itself, has changed.
  rm -rf "$build" "$log"
  {
    logged "$log" env CXXFLAGS="\"-ffile-prefix-map=$ROOT=.\"" cmake -S "$ROOT" -B "$build" -G Ninja \
      --toolchain "$STATIC_DIR/$target/toolchain.cmake" -DCMAKE_BUILD_TYPE=Release -DMINICTK_TESTS=OFF &&
      logged "$log" cmake --build "$build" --target minictk_cli
  } || fail "minictk did not build for $target" "See $log."
  check_binary "$target" "$(built_binary "$target")"
}

# print_licence TITLE <TEXT
print_licence() {
  printf '\n\n======== %s ========\n\n' "$1"
  cat
}

# The same text whichever targets were built, so it comes from the archives and not from a target's libraries.
print_bundled_licences() {
  local name licence archive runtime
  echo "The minictk binaries contain the following code, under these licences."
  echo "OpenSSL, mimalloc and musl are only in those for Linux, and mingw-w64 is only in those for Windows."
  while read -r name _ licence archive _; do
    untar "$archive" -O --wildcards --no-wildcards-match-slash "*/$licence" |
      print_licence "$name ($archive)"
  done < <(pinned_sources)

  runtime=$(zig_lib_dir)
  print_licence musl <"$runtime/libc/musl/COPYRIGHT"
  print_licence mingw-w64 <"$runtime/libc/mingw/COPYING"
  print_licence "LLVM's libc++" <"$runtime/libcxx/LICENSE.TXT"
  print_licence "LLVM's libc++abi" <"$runtime/libcxxabi/LICENSE.TXT"
  print_licence "LLVM's libunwind" <"$runtime/libunwind/LICENSE.TXT"
  # An installed zig does not have its own licence.
  print_licence "Zig's compiler runtime" <"$RELEASE_DIR/zig-licence.txt"
}

# Debian drops old archives, so each release carries its own.
write_sources() {
  pinned_sources | awk '{ print $4 }' | tar -cf "$DIST_DIR/third-party-sources.tar" -C "$STATIC_DIR/sources" \
    --owner=0 --group=0 --numeric-owner --mode=644 --mtime=@0 -T -
}

# The released module knows where the binaries are, and their hashes.
write_cmake_module() {
  local hashes
  hashes=$(awk '{ printf " %s=%s", $2, $1 }' "$DIST_DIR/SHA256SUMS")
  hashes=$hashes awk '
    /^ *set\(released_url ""\)$/ { $0 = "  set(released_url [=[" ENVIRON["MINICTK_RELEASE_URL"] "]=])" }
    /^ *set\(released_hashes\)$/ { $0 = "  set(released_hashes" ENVIRON["hashes"] ")" }
    { print }' "$ROOT/cmake/FetchCudaToolkit.cmake" >"$DIST_DIR/FetchCudaToolkit.cmake"
}

# write_dist TARGET...: other targets' binaries stay, so a release can be built one target at a time.
write_dist() {
  local target name
  mkdir -p "$DIST_DIR"
  for target in "$@"; do
    install -m 755 "$(built_binary "$target")" "$DIST_DIR/$(released_name "$target")"
  done
  install -m 644 "$ROOT/LICENSE" "$DIST_DIR/LICENSE"
  print_bundled_licences >"$DIST_DIR/THIRD-PARTY-LICENSES.txt"
  for target in $(all_targets | sort); do
    name=$(released_name "$target")
    if [[ -f $DIST_DIR/$name ]]; then env -C "$DIST_DIR" sha256sum "$name"; fi
  done | tee "$DIST_DIR/SHA256SUMS"
  for target in "$@"; do write_wheel "$target"; done
  write_sources
  write_cmake_module
}
