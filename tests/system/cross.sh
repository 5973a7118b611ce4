#!/usr/bin/env bash
# A cross toolkit links Arm programs, with nvcc and CMake, that run under qemu; and it still builds native ones.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

[[ $HOSTTYPE == x86_64 ]] || skip "the stand-in's nvcc is for x86-64"
unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
need_packages g++-aarch64-linux-gnu qemu-user
need_arm_cuda
project=$root/tests/system/consumers
export MINICTK_BASE_URL=$cuda_source

cp "$project"/{kernel.cu,CMakeLists.txt} .
eval "$(example reference/toolkit.md sh)" > /dev/null
minictk install 12.4.1 -c nvcc --files runtime --host-platform linux-aarch64 -p arm --quiet
[[ $(cd cuda_toolkit/targets/sbsa-linux && echo *) == 'include lib' ]] || fail "the target has more than headers and libraries"
[[ ! -e arm/include && ! -e arm/bin ]] || fail "the runtime toolkit has headers or programs"
on_arm() { qemu-aarch64 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$work/arm/lib64" "$@"; }

say "nvcc"
for cudart in static shared; do
  minictk run -- nvcc -ccbin aarch64-linux-gnu-g++ -cudart "$cudart" "$project/kernel.cu" -o kernel
  expect 0 '^runtime 12.4$' on_arm ./kernel
done
expect 0 "libcudart.so.12 => $work/arm/" on_arm -E LD_TRACE_LOADED_OBJECTS=1 ./kernel
minictk run -- nvcc "$project/kernel.cu" -o kernel
expect 0 '^runtime 12.4$' ./kernel

for cmake in "$(command -v cmake)" "$(need_conda cmake && command -v cmake)"; do
  say "$("$cmake" --version | head -n 1)"
  rm -rf for-arm native
  expect 0 'uses .*/targets/(sbsa|aarch64)-linux/lib/libcudart.so' minictk run -- "$cmake" -S "$project" -B for-arm -G Ninja \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_{CXX,CUDA_HOST}_COMPILER=aarch64-linux-gnu-g++
  "$cmake" --build for-arm > /dev/null
  expect 0 '^runtime 12.4$' on_arm for-arm/kernel
  minictk run -- "$cmake" -S "$project" -B native -G Ninja > /dev/null
  "$cmake" --build native > /dev/null
  expect 0 '^runtime 12.4$' minictk run -- native/kernel
done

say "doctor"
expect 0 '^ok +nvcc links a small kernel for linux-aarch64' minictk doctor
rm cuda_toolkit/targets/sbsa-linux/lib/libcudart_static.a
expect 1 'nvcc cannot link a small kernel for linux-aarch64' minictk doctor
minictk verify --repair --quiet
expect 0 '^ok +nvcc links a small kernel for linux-aarch64' minictk doctor
