#!/usr/bin/env bash
# Toolkits that are made on this machine compile on it, on Debian 13 and on Debian testing, whose glibc and default GCC
# are newer than those releases of CUDA know.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/rootfs.sh
source "$root/tests/system/rootfs.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAHOSTCXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH NVCC_CCBIN NVCC_PREPEND_FLAGS
((EUID == 0)) || skip "entering a Debian root needs root"
need_packages meson
releases=(12.4.1 13.0.2)
for release in "${releases[@]}"; do
  need_cuda "$release"
  minictk install "$release" --base-url "$cuda_source" -c nvcc --files build -p "$release" --quiet 2> /dev/null
  say "$release on this machine"
  "$root/tests/system/distributions/build.sh" "$MINICTK" "$work/$release"
done

"$root/tests/system/distributions/carry.sh" "$MINICTK"

# inside SCRIPT: runs it in the root of `suite`, with the working folder as /mnt.
inside() {
  # shellcheck disable=SC2016 # for the inner shell
  unshare --mount sh -c 'mount --rbind /proc "$0/proc" && mount --rbind /dev "$0/dev" && mount --bind . "$0/mnt" &&
    exec chroot "$0" env -i PATH=/usr/bin:/mnt bash -euc "cd /mnt; $1"' "$kept/root-$suite" "$1"
}

for suite in trixie forky; do
  need_root_with_compilers "$suite"
  for release in "${releases[@]}"; do
    say "$release on $suite"
    inside "checkout/tests/system/distributions/build.sh /mnt/minictk /mnt/$release"
  done
done

suite=forky kernel=checkout/tests/system/distributions/kernel.cu
say "with an accepted compiler named, a bare nvcc needs no variable"
expect 0 '^host right, GCC 13' inside "12.4.1/bin/nvcc -ccbin g++-13 $kernel && ./a.out"

say "the user's choice wins, even if it is wrong"
inside "echo 'int main() {}' > empty.cu"
for release in "${releases[@]}"; do
  expect 0 '^note: nvcc will use /usr/bin/g\+\+-13' inside "minictk run -p $release -- nvcc empty.cu"
  for way in "minictk run -p $release -- nvcc -ccbin g++-16" "NVCC_CCBIN=g++-16 minictk run -p $release -- nvcc" \
    "CUDAHOSTCXX=g++-16 minictk run -p $release -- nvcc"; do
    expect 1 'unsupported GNU version' inside "$way empty.cu"
  done
  expect 1 'unsupported GNU version' inside "minictk run -p $release -- cmake --fresh -S ${kernel%/*} -B /mnt/cmake \
    -DCMAKE_CUDA_HOST_COMPILER=/usr/bin/g++-16"
done

say "with no accepted compiler, doctor gives the ways out"
expect 1 'apt install g\+\+-13.*gxx=13.*use CUDA 13.4, the oldest that accepts GCC 16' inside \
  "mkdir few; ln -s /usr/bin/{gcc,g++,as,ld} few; PATH=/mnt/few /mnt/minictk doctor -p 12.4.1"
