# shellcheck shell=bash
# What the tests of the package, the static binaries and the containers share.
# shellcheck disable=SC2154 # `root` and `work` are ../support.sh's

# Sets `release` to a folder that serves a made-up CUDA 13.99.0. Its one component, cuda_cudart, has a header that
# names the platform.
make_release() {
  release=$work/release
  local platform tree=$work/cudart
  mkdir -p "$tree"/{include,lib}
  seq 200000 > "$tree/lib/libcudart.so.13"
  ln -s libcudart.so.13 "$tree/lib/libcudart.so"
  for platform in linux-x86_64 linux-sbsa; do
    echo "$platform" > "$tree/include/platform.h"
    publish "$release" 13.99.0 cuda_cudart "$tree" "$platform"
  done
}

# check_toolkit PREFIX [MANIFEST_KEY]: the prefix must hold make_release's files, by default this machine's.
check_toolkit() {
  local platform=${2:-linux-${HOSTTYPE/aarch64/sbsa}}
  [[ $(< "$1/include/platform.h") == "$platform" ]] || fail "$1 is not the toolkit for $platform"
  seq 200000 | cmp - "$1/lib64/libcudart.so" || fail "$1 has the wrong library"
}

# need_dist TARGET...: sets `dist` to a folder with those release binaries. MINICTK_DIST names one that is ready.
need_dist() { one_at_a_time dist make_dist "$@"; }
make_dist() {
  dist=${MINICTK_DIST:-$root/dist}
  local target binary stale=()
  for target in "$@"; do
    binary=$dist/minictk-$target
    if [[ -n ${MINICTK_DIST:-} ]]; then
      [[ -f $binary ]] || fail "MINICTK_DIST has no minictk-$target"
    elif [[ ! -f $binary || -n $(find "$root"/{CMakeLists.txt,cmake,include,pins,src,packaging/release,scripts/release} \
      -newer "$binary" -print -quit) ]]; then
      stale+=("$target")
    fi
  done
  ((${#stale[@]} > 0)) || return 0
  command -v micromamba > /dev/null || command -v zig > /dev/null || skip "scripts/release needs zig or micromamba"
  "$root/scripts/release" "${stale[@]}"
}

# install_in_root ROOT PACKAGE...: installs packages, or .deb files by their path inside it, in a Debian root.
install_in_root() {
  local apt=(chroot "$1" env DEBIAN_FRONTEND=noninteractive LC_ALL=C TMPDIR=/tmp apt-get -qq)
  shift
  if ! { "${apt[@]}" update && "${apt[@]}" install -y --no-install-recommends "$@" && "${apt[@]}" clean; } \
    > "$work/apt.log" 2>&1 < /dev/null; then
    tail -n 20 "$work/apt.log" >&2
    fail "apt could not install $*"
  fi
}

# example PAGE LANGUAGE [N]: prints the Nth block of code in that language from a page in docs/.
example() {
  awk -v fence="\`\`\`$2" -v wanted="${3:-1}" '/^```/ { inside = $1 == fence && ++seen == wanted; next } inside' \
    "$root/docs/$1"
}
