#!/usr/bin/env bash
# A toolkit made of NVIDIA's real binaries builds programs: with nvcc, CMake and pkg-config, and after a move.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

# Nothing of a CUDA that the machine already has may help.
unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
project=$root/tests/system/consumers

compiles() {
  rm -f kernel
  "$1/bin/nvcc" "$project/kernel.cu" -o kernel
  expect 0 "^runtime $series$" ./kernel
}

for release in ${MINICTK_TEST_RELEASES:-13.2.0 13.0.2 12.8.1}; do
  series=${release%.*}
  need_cuda "$release"
  serve "$cuda_source"

  say "$release: the default components, then moved"
  minictk install "$release" --base-url "$url" --quiet
  compiles cuda_toolkit
  moved=$work/moved-$release
  mv cuda_toolkit "$moved"
  compiles "$moved"
  expect 0 'is intact' minictk verify -p "$moved"

  say "$release: CMake"
  expect 0 "uses $moved/bin/nvcc and $moved/lib(64)?/libcudart.so" \
    minictk run -p "$moved" -- cmake -S "$project" -B "build-$release" -G Ninja
  cmake --build "build-$release" > /dev/null
  expect 0 "^runtime $series$" minictk run -p "$moved" -- "build-$release/kernel"

  say "$release: pkg-config"
  read -ra flags < <(PKG_CONFIG_LIBDIR=$moved/pkg-config pkg-config --cflags --libs "cudart-$series")
  [[ ${flags[*]} == "-I$moved/"*" -L$moved/"* ]] || fail "pkg-config gave ${flags[*]}"
  gcc "$project/host.c" "${flags[@]}" -o host
  expect 0 '^cudaSuccess$' minictk run -p "$moved" -- ./host

  say "$release: nvcc alone"
  minictk install "$release" --base-url "$url" --quiet -c nvcc -p alone
  compiles alone
  rm -rf alone "$moved"
done
