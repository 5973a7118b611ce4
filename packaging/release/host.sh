# shellcheck shell=bash
# The tools that the build machine needs.

readonly ZIG_VERSION=0.15.2

# shellcheck source=scripts/packages.sh
source "$ROOT/scripts/packages.sh"

install_build_packages() {
  need_packages binutils catch2 cmake debian-archive-keyring llvm make ninja-build perl xz-utils zip ||
    fail "could not install the build's packages" "Install them as root, then run this again."
}

is_pinned_zig() {
  [[ $("$1" version 2>/dev/null) == "$ZIG_VERSION" ]]
}

# Prints the path of the pinned zig, which it installs if need be.
provide_zig() {
  local zig=$STATIC_DIR/zig/bin/zig
  if is_pinned_zig "$zig"; then
    echo "$zig"
  elif is_pinned_zig zig; then
    realpath "$(command -v zig)"
  else
    command -v micromamba >/dev/null ||
      fail "neither zig $ZIG_VERSION nor micromamba is on PATH" "Put one of them on PATH, then run this again."
    say "installing zig $ZIG_VERSION from conda-forge"
    rm -rf "$STATIC_DIR/zig" "$STATIC_DIR/zig.log"
    logged "$STATIC_DIR/zig.log" micromamba create --yes --prefix "$STATIC_DIR/zig" \
      --override-channels --channel conda-forge "zig==$ZIG_VERSION" ||
      fail "micromamba could not install zig $ZIG_VERSION" "See $STATIC_DIR/zig.log, or put that zig on PATH."
    echo "$zig"
  fi
}

# The folder with the sources of the C and C++ runtimes that zig links in.
zig_lib_dir() {
  realpath "$("$ZIG" env | sed -n 's/^ *\.lib_dir = "\(.*\)",$/\1/p')"
}
