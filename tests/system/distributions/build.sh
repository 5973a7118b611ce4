#!/usr/bin/env bash
# Usage: build.sh MINICTK TOOLKIT
# Builds and runs a program with the toolkit in each way, on this system as it is. It needs CMake, Ninja and Meson.
set -euo pipefail
minictk=$1
export MINICTK_PREFIX=$2
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

run() { "$minictk" run --quiet -- "$@" > log 2>&1 || { cat log && false; }; }
works() {
  result=$("$2")
  echo "$1: $result"
  [[ $result == "host right"* && $result != *wrong* ]]
}

run nvcc "$here/kernel.cu" -o kernel
works nvcc ./kernel
run cmake -S "$here" -B cmake -G Ninja
run cmake --build cmake
works CMake cmake/kernel
cmake -S "$here" -B module -G Ninja -DMODULE="$here/../../../cmake/FetchCudaToolkit.cmake" -DMINICTK_EXECUTABLE="$minictk" > log
cmake --build module > log || { cat log && false; }
works "the CMake module" module/kernel
run meson setup meson "$here"
run meson compile -C meson
works Meson meson/kernel

for compiler in "gcc -xc" "g++ -xc++"; do
  $compiler -Wall -Wpedantic -Werror -I"$MINICTK_PREFIX/include" "$here/host.c" -o host -lm
  ./host
done
"$minictk" doctor > log || { cat log && false; }
