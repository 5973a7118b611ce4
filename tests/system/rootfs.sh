# shellcheck shell=bash
# For system tests to source after support.sh: a bare Debian root, with no curl, certificates or compiler.
# shellcheck disable=SC2154 # `kept` is support.sh's

debian_mirror() {
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's syntax
  apt-get indextargets --no-release-info --format '$(REPO_URI)' | awk '/\/debian\/?$/ && !found++'
}

# need_rootfs [RELEASE]: sets `rootfs` to a root of that release, by default Debian 12's.
# All tests share it, so work on a copy or an overlay.
# shellcheck disable=SC2120 # most callers name none
need_rootfs() {
  local suite=${1:-bookworm}
  rootfs=$kept/rootfs-$suite
  ((EUID == 0)) || skip "making and entering a Debian root needs root"
  [[ ! -d $rootfs ]] || return 0
  command -v apt-get > /dev/null || skip "a Debian root needs a machine with apt"
  local mirror
  mirror=$(debian_mirror)
  [[ $mirror ]] || skip "apt's configuration names no Debian mirror"
  need_packages debootstrap debian-archive-keyring
  mkdir -p "$kept"
  (
    flock 9
    [[ ! -d $rootfs ]] || exit 0
    rm -rf --one-file-system "$rootfs.partial"
    # In a mount namespace of its own, so that an interrupted run leaves no /proc mounted in the folder.
    if ! unshare --mount debootstrap --variant=minbase "$suite" "$rootfs.partial" "$mirror" > "$rootfs.log" 2>&1; then
      tail "$rootfs.log" >&2
      fail "debootstrap did not finish; see $rootfs.log"
    fi
    rm -f "$rootfs.partial"/var/cache/apt/archives/*.deb
    mv "$rootfs.partial" "$rootfs"
  ) 9> "$kept/rootfs.lock"
}
