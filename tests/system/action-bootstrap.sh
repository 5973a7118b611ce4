#!/usr/bin/env bash
# The action's scripts in a bare Debian root, as in a container job: they install what they lack, and only that.
# shellcheck source=tests/system/action/support.sh
source "$(dirname "$0")/action/support.sh"
# shellcheck source=tests/system/rootfs.sh
source "$root/tests/system/rootfs.sh"

need_packages jq xz-utils
need_rootfs
bare=$work/bare
cp -a "$rootfs" "$bare"
cp /etc/resolv.conf /etc/hosts "$bare/etc"
# As if called from another composite action: only the folder tells the repository.
unpacked=/_actions/owner/minictk/test
mkdir -p "$bare"/{workspace,temp} "$bare$unpacked"
copy_checkout "$bare$unpacked"

make_release 13.0.2 cuda_nvtx
publish_asset "$MINICTK" "$bare$unpacked"
serve "$site"

# step [NAME=VALUE]... COMMAND...: runs it in the root, with what a runner would set.
step() {
  : > "$bare/temp/output"
  chroot "$bare" env -i -C /workspace PATH=/usr/bin:/usr/sbin RUNNER_OS=Linux RUNNER_ARCH="$runner_arch" RUNNER_TEMP=/temp \
    GITHUB_{OUTPUT=/temp/output,PATH=/temp/path,ENV=/temp/env,WORKSPACE=/workspace} GITHUB_SERVER_URL="$url" \
    ACTION_REPOSITORY=other/wrapper INPUT_RESTORE_CACHE=true INPUT_SAVE_CACHE=true "$@"
}
found() { sed -n 's/^minictk=//p' "$bare/temp/output"; }
present() {
  (cd "$bare" && find usr/bin/{curl,g++,jq,zstd} etc/ssl/certs/ca-certificates.crt -printf '%f ' 2> /dev/null) || true
}
runner_arch=X64
[[ $(uname -m) != aarch64 ]] || runner_arch=ARM64

say "with a binary, certificates and no cache, nothing is installed"
step INPUT_MINICTK_PATH=/usr/bin/true INPUT_{RESTORE,SAVE}_CACHE=false SSL_CERT_FILE=/own.pem bash "$unpacked/action/find.sh"
[[ $(found) == /usr/bin/true && $(present) == '' ]] || fail "found '$(found)', with $(present)"

say "the released binary takes curl, certificates and zstd, and no compiler"
step bash "$unpacked/action/find.sh"
[[ $(present) == 'curl zstd ca-certificates.crt ' ]] || fail "the root has $(present)"
binary=$(found)
cmp "$MINICTK" "$bare$binary"

say "it installs a toolkit"
# A released binary is static. Any other brings its libraries along.
mkdir "$bare/libraries"
{ ldd "$MINICTK" 2> /dev/null || true; } | awk '$3 ~ /^\// && $1 !~ /^lib[cm]\.so/ { print $3 }' | xargs -r cp -t "$bare/libraries"
step LD_LIBRARY_PATH=/libraries INPUT_CUDA_{VERSION=13.0.2,COMPONENTS=nvtx} INPUT_REDIST_BASE_URL="$url" "$binary" action install
expect 0 '^13.0.2$' step cuda_toolkit/bin/cuda_nvtx

say "a second job installs nothing"
expect 0 Downloading step bash "$unpacked/action/find.sh"
not_printed Installing

say "a cached build gets the packages that it lists, and no compiler"
mkdir "$bare/workspace/.minictk-action-build"
printf '#!/bin/sh\nexec jq "$@"\n' | install /dev/stdin "$bare/workspace/.minictk-action-build/minictk"
echo jq > "$bare/workspace/.minictk-action-build/packages"
expect 0 'Using the cached build' step bash "$unpacked/action/build.sh"
[[ $(present) == 'curl jq zstd ca-certificates.crt ' ]] || fail "the root has $(present)"
