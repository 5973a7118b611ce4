# shellcheck shell=bash
# For system tests to source after support.sh: Debian roots to run minictk and its toolkits in.
# shellcheck disable=SC2154 # `kept` is support.sh's

debian_mirror() {
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's syntax
  apt-get indextargets --no-release-info --format '$(REPO_URI)' | awk '/\/debian\/?$/ && !found++'
}

# make_root FOLDER RELEASE [FLAGS]: makes a root of that release of Debian, unless the folder exists. The flags are debootstrap's.
make_root() {
  ((EUID == 0)) || skip "making and entering a Debian root needs root"
  [[ ! -d $1 ]] || return 0
  command -v apt-get > /dev/null || skip "a Debian root needs a machine with apt"
  local mirror
  mirror=$(debian_mirror)
  [[ $mirror ]] || skip "apt's configuration names no Debian mirror"
  need_packages debootstrap debian-archive-keyring
  rm -rf --one-file-system "$1.partial"
  # In a mount namespace of its own, so that an interrupted run leaves no /proc mounted in the folder. The script for sid
  # suits every release, including those that this debootstrap does not know.
  if ! unshare --mount debootstrap --variant=minbase "${@:3}" "$2" "$1.partial" "$mirror" sid > "$1.log" 2>&1; then
    tail "$1.log" >&2
    fail "debootstrap did not finish; see $1.log"
  fi
  rm -f "$1.partial"/var/cache/apt/archives/*.deb
  mv "$1.partial" "$1"
}

# need_rootfs [RELEASE]: sets `rootfs` to a bare root of that release, by default Debian 12's.
# All tests share it, so work on a copy or an overlay.
# shellcheck disable=SC2120 # most callers name none
need_rootfs() {
  rootfs=$kept/rootfs-${1:-bookworm}
  one_at_a_time "${rootfs##*/}" make_root "$rootfs" "${1:-bookworm}"
}

# need_root_with_compilers RELEASE: makes $kept/root-RELEASE, with build tools, the default GCC and GCC 13.
need_root_with_compilers() {
  one_at_a_time "root-$1" make_root "$kept/root-$1" "$1" --include=g++,g++-13,make,cmake,ninja-build,meson,pkgconf
}
