#!/usr/bin/env bash
# FetchCudaToolkit.cmake gives the toolkit that was asked for and replaces no other, on made-up releases.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_packages cmake make
for release in 13.90.0 13.91.0; do
  mkdir -p "tree-$release/bin"
  echo "$release" > "tree-$release/bin/nvcc"
  publish "$work/source" "$release" cuda_nvcc "tree-$release" "linux-${HOSTTYPE/aarch64/sbsa}"
done
export MINICTK_BASE_URL=$work/source
mkdir project
# ask_for ARGUMENTS: writes a project that prints which nvcc it got.
ask_for() {
  cat > project/CMakeLists.txt << END
cmake_minimum_required(VERSION 3.19)
include([[$root/cmake/FetchCudaToolkit.cmake]])
fetch_cuda_toolkit($1)
project(demo NONE)
file(READ "\${CMAKE_CUDA_COMPILER}" release)
message("nvcc \${release}")
END
}
configure() { cmake -S project -B "${1:-build}" -DMINICTK_EXECUTABLE="$MINICTK"; }

say "a configure for another release is interrupted, and the first is asked for again"
ask_for 'VERSION 13.90.0 COMPONENTS nvcc'
expect 0 '^nvcc 13.90.0' configure
ask_for 'VERSION 13.91.0 COMPONENTS nvcc'
cp build/CMakeCache.txt unsaved
expect 0 '^nvcc 13.91.0' configure
cp unsaved build/CMakeCache.txt
ask_for 'VERSION 13.90.0 COMPONENTS nvcc'
expect 0 '^nvcc 13.90.0' configure
grep -q 'Using the CUDA Toolkit' output || fail "CMake's files on the other release were kept"

say "build folders with odd names"
expect 0 '^nvcc 13.90.0' configure 'build [x] y'
expect 1 'cannot be used in' configure build:debug
expect 1 'cannot be used in' configure 'build[x'

say "in a project, the toolkit that MINICTK_PREFIX names is used as it is"
minictk install 13.90.0 -c nvcc -p mine --quiet 2> /dev/null
(cd project && minictk init 13.91.0 -c nvcc --quiet)
ask_for ''
MINICTK_PREFIX=$work/mine expect 0 '^nvcc 13.90.0' configure
[[ $(< mine/bin/nvcc) == 13.90.0 ]] || fail "it was replaced"
expect 0 '^nvcc 13.91.0' configure

say "another toolkit forgets the architecture that CMake cached as nvcc's default, and not the user's"
for given in '' -DCMAKE_CUDA_ARCHITECTURES=52; do
  rm -rf build
  for release in 13.90.0:52 13.91.0:75; do
    ask_for "VERSION ${release%:*} COMPONENTS nvcc"
    cat >> project/CMakeLists.txt << END
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES ${release#*:} CACHE STRING "CUDA architectures")
endif()
message("for \${CMAKE_CUDA_ARCHITECTURES}")
END
    [[ -d build ]] || cmake -S project -B build -DMINICTK_EXECUTABLE="$MINICTK" $given > /dev/null 2>&1
  done
  expect 0 "^for $([[ $given ]] && echo 52 || echo 75)$" configure
done
