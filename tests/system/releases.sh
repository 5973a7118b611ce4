#!/usr/bin/env bash
# A project with two real releases: whichever way it is built, the selected release builds it or the build stops.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
need_packages make
mkdir source bin
for release in 12.4.1 13.0.2; do
  need_cuda "$release"
  cp -rs "$cuda_source/." source
done
ln -s "$MINICTK" bin/minictk
PATH=$work/bin:$PATH
export MINICTK_BASE_URL=$work/source

# new_project NAME [LINE]: makes and enters a project whose CMakeLists.txt has LINE before project().
new_project() {
  mkdir "$work/$1" && cd "$work/$1"
  cp "$root/tests/system/consumers/kernel.cu" "$root/cmake/FetchCudaToolkit.cmake" .
  printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' "${2:-}" 'project(demo CXX CUDA)' 'add_executable(kernel kernel.cu)' > CMakeLists.txt
  minictk init 13.0,12.4 -c nvcc --files build -q
}

say "a Makefile that builds beside its sources"
new_project make
printf 'kernel: kernel.cu\n\tnvcc $< -o $@\n' > Makefile
for release in 13.0 12.4 13.0; do
  minictk run -q --cuda "$release" -- make > /dev/null
  expect 0 "^runtime $release$" ./kernel
done
expect 0 'up to date' minictk run -- make

say "a build from a shell is not taken for the release that was selected last"
(eval "$(minictk env -q)" && minictk run -q --cuda 12.4 -- true && make -B > /dev/null)
minictk run -q --cuda 12.4 -- make > /dev/null
expect 0 '^runtime 12.4$' ./kernel

say "the default release's headers refuse any compiler while another release is selected"
echo '#include <cuda_runtime_api.h>' > host.c
minictk run -q -- cc -std=c11 -pedantic -Werror -I.minictk/cuda/include -c host.c
expect 1 'headers of CUDA 13.0.2, but minictk has selected another' minictk run --cuda 12.4 -- cc -I.minictk/cuda/include -c host.c
expect 1 'minictk has selected another' minictk run --cuda 12.4 -- nvcc -I.minictk/cuda/include -c kernel.cu
cp -rL "$(minictk run -q --cuda 12.4 -- printenv CUDA_HOME)/include" elsewhere
rm elsewhere/stdc-predef.h
expect 1 'the headers of another CUDA than 13.0.2' minictk run -- nvcc -Ielsewhere -c kernel.cu

say "a CMake folder stops for the other release, and is still up to date for its own"
new_project cmake
minictk run -q -- sh -c 'cmake -B build -G Ninja && cmake --build build' > /dev/null
expect 1 'minictk has selected another release' minictk run --cuda 12.4 -- cmake --build build
minictk run -q -- cmake --build build > /dev/null
minictk run -q --cuda 12.4 -- true
expect 0 'no work to do' minictk run -- cmake --build build

say "the module follows --cuda, and its folder remembers the release"
new_project module $'include(FetchCudaToolkit.cmake)\nfetch_cuda_toolkit()'
minictk run -q --cuda 12.4 -- cmake -B build -G Ninja > /dev/null
echo '# a change, so that the build configures itself again' >> minictk.toml
expect 0 'Configuring done' ninja -C build
expect 0 '^runtime 12.4$' build/kernel
expect 1 'this build folder is for CUDA 12.4.1, but minictk has selected 13.0.2' minictk run -- ninja -C build
expect 1 'but minictk has selected 13.0\. ' env MINICTK_CUDA=13.0 ninja -C build
minictk run -q -- sh -c 'cmake -B build && ninja -C build' > /dev/null
expect 0 '^runtime 13.0$' build/kernel

say "the module's VERSION selects an entry"
new_project version $'include(FetchCudaToolkit.cmake)\nfetch_cuda_toolkit(VERSION 12.4 OPTIONS --locked)'
minictk lock -q
{ cmake -B build -G Ninja && ninja -C build; } &> build.log || fail "$(< build.log)"
expect 0 '^runtime 12.4$' build/kernel
[[ ! -e build/cuda_toolkit ]] || fail "the module made a toolkit of its own"
