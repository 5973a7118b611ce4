#!/usr/bin/env bash
# The recipes of docs/guide/editors.md and clusters.md work with the real tools, and the CMake module with real nvcc.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH LDFLAGS CC CXX \
  XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME
need_packages cmake ninja-build make ccache binutils clangd-19 direnv environment-modules
# Debian's Lmod cannot be installed beside Environment Modules.
need_conda lmod
mkdir source bin home
for release in 12.4.1 13.0.2; do
  need_cuda "$release"
  cp -rs "$cuda_source/." source
done
# The stand-ins lack cuRAND. Clang includes this header, and uses nothing in it.
mkdir -p curand/include
touch curand/include/curand_mtgp32_kernel.h
for release in 12.4.1 13.0.2; do publish source "$release" libcurand curand; done
ln -s "$MINICTK" bin/minictk
export LC_ALL=C.UTF-8 MINICTK_BASE_URL=$work/source HOME=$work/home PATH=$work/bin:/usr/bin:/bin

# follow N [clusters]: runs the Nth block of commands of editors.md, or of clusters.md.
follow() {
  local line
  : > "$work/output"
  while IFS= read -r -u 3 line; do
    eval "$line" &>> "$work/output" || fail "$line: $(tail -n 30 "$work/output")"
  done 3< <(if [[ ${2:-} ]]; then example guide/clusters.md sh "$1"; else example guide/editors.md sh "$1"; fi)
}
set_release() { sed -i "s/^cuda = .*/cuda = \"$1\"/" minictk.toml; }
# builds_for FOLDER SERIES ARCHITECTURE
builds_for() {
  expect 0 '' cmake --build "$1"
  expect 0 "^nvcc $2 headers $2 runtime $2$" "$1/kernel"
  expect 0 "sm_$3" strings "$1/kernel"
}

mkdir project
cd project
cp "$root"/{tests/system/locked-builds/{kernel.cu,driver/*.c},cmake/FetchCudaToolkit.cmake} .
cat > CMakeLists.txt << 'END'
cmake_minimum_required(VERSION 3.25)
project(demo C CXX CUDA)
include(CheckSourceCompiles)
check_source_compiles(CUDA "int main() { return FROM_ENV; }" HAS_ENV)
find_package(CUDAToolkit REQUIRED)
add_executable(kernel kernel.cu empty.c)
target_link_libraries(kernel cuda)
add_library(backend SHARED backend.c)
target_link_libraries(backend PRIVATE CUDA::cuda_driver)
add_executable(app app.c)
target_link_libraries(app backend)
add_custom_target(custom ALL COMMAND nvcc -E ${CMAKE_SOURCE_DIR}/kernel.cu -o custom.ii)
END
echo 'int empty;' > empty.c
printf '#if defined __NVCC__ && !defined FROM_ENV\n#error no [env]\n#endif\n' >> kernel.cu
follow 1
printf '[env]\nNVCC_PREPEND_FLAGS = "-DFROM_ENV=0"\n' >> minictk.toml

say "a preset"
example guide/editors.md json > CMakePresets.json
follow 2
grep -q 'HAS_ENV - Success' "$work/output" || fail "try_compile did not get [env]"
builds_for build 12.4 80

say "clangd"
follow 3
example guide/editors.md yaml > .clangd
cp kernel.cu right.cu
echo '__global__ void kernel() { __syncthreads(); } int main() { kernel<<<1, 1>>>(); return cudaFree(0); }' > kernel.cu
# --check would also try every refactoring on every line.
expect 0 'completed, 0 errors' clangd-19 --check=kernel.cu --check-lines=1
echo 'void wrong() { kernel(); }' >> kernel.cu
expect 3 'global function .kernel. not configured' clangd-19 --check=kernel.cu --check-lines=1
mv right.cu kernel.cu

say "plain ninja follows a change of release and of GPUs"
old=$(readlink .minictk/cuda)
set_release 13.0.2
sed -i 's/^gpus = .*/gpus = ["9.0"]/' minictk.toml
builds_for build 13.0 90
! grep -F "$old" build/{build.ninja,CMakeCache.txt} || fail "the build still names the old toolkit"
! readelf -d build/{kernel,app,libbackend.so} | grep 'PATH.*stubs' || fail "a stub would hide the driver"
set_release 12.4.1
builds_for build 12.4 90
sed -i '/^gpus/d' minictk.toml
builds_for build 12.4 52

say "plain make, in a folder with a space, with ccache and a default GCC that nvcc refuses"
mkdir "$work/too-new"
for name in gcc g++ cc c++; do
  printf '#!/bin/sh\ncase "$*" in *-dump*version*) echo 99 ;; *) exit 1 ;; esac\n' > "$work/too-new/$name"
  chmod +x "$work/too-new/$name"
done
with_too_new_gcc() {
  local -x PATH=$work/too-new:$PATH CCACHE_DIR=$work/ccache
  expect 0 'nvcc will use' cmake --preset cuda -G 'Unix Makefiles' -B 'my build' -DCMAKE_CUDA_ARCHITECTURES=86 \
    -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache
  builds_for 'my build' 12.4 86
  cmake --build 'my build' --target clean
  builds_for 'my build' 12.4 86
  expect 0 'Hits: +[1-9]' ccache --show-stats
  echo 'set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)' >> CMakeLists.txt
  sed -i '1i gpus = ["8.0"]' minictk.toml
  set_release 13.0.2
  expect 0 'NVIDIA 13.0' cmake -B 'my build' -DCMAKE_CUDA_COMPILER_LAUNCHER=
  ccache --zero-stats > /dev/null
  builds_for 'my build' 13.0 86
  expect 0 'Misses: +[1-9]' ccache --show-stats
}
with_too_new_gcc

say "direnv"
example guide/editors.md bash > .envrc
follow 4
(
  prompt() { eval "$(direnv export bash 2> "$work/output")"; }
  prompt
  expect 0 'release 13.0' nvcc --version
  sleep 1 # direnv compares times in whole seconds
  set_release 12.4.1
  prompt
  expect 0 'release 12.4' nvcc --version
  cd ..
  prompt
  [[ ! ${CUDA_HOME:-} && $PATH != *toolkits* ]] || fail "the toolkit stayed outside the project"
)

say "a cluster's modules"
cat >> minictk.toml << 'END'
ODD = "a  b;c:d 'e' \"f\" $g ${h} [i] {j \\k `l` #m *é!"
EMPTY = ""
END
mkdir -p ~/modulefiles
minictk env --shell modulefile > ~/modulefiles/project
variables=(PATH CUDA_HOME CUDAARCHS LDFLAGS LIBRARY_PATH LD_LIBRARY_PATH NVCC_APPEND_FLAGS NVCC_PREPEND_FLAGS ODD)
show() { for name in "${variables[@]}"; do echo "$name=$(printenv "$name" | tr '\t' ' ' || true)"; done; }
cd "$work"
follow 2 clusters
failures=()
# same_as FILE WHAT
same_as() { show | diff "$1" - || fail "$2"; }
# check_modules INIT_SCRIPT
check_modules() {
  set +u
  # shellcheck source=/dev/null # the module system's own
  source "$1"
  show > before
  (cd project && eval "$(minictk env)" && show) > wanted
  follow 3 clusters
  grep -q 'release 12.4' output || fail "the module gave no nvcc: $(< output)"
  module unload cuda/12.4
  same_as before "unloading the toolkit's module left the environment changed"
  module load project
  same_as wanted "the project's module differs from minictk env"
  expect 0 '' nvcc -v project/kernel.cu -o kernel
  module unload project
  same_as before "unloading the project's module left the environment changed"
}
for init in /usr/share/modules/init/bash "$kept/lmod/lmod/lmod/init/bash"; do
  for flags in '' '-Xlinker --as-needed -Xlinker -O1'; do
    say "$init, with the user's flags '$flags'"
    # In the background, since a shell whose result is tested ignores `set -e`.
    (LDFLAGS=$flags NVCC_APPEND_FLAGS=$flags check_modules "$init") &
    wait $! || failures+=("$init with '$flags'")
  done
done
((${#failures[@]} == 0)) || fail "${failures[*]}"
