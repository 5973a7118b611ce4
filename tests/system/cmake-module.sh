#!/usr/bin/env bash
# FetchCudaToolkit.cmake gives a project a real toolkit, finds or downloads minictk, and fetches nothing twice.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
[[ -z $(type -P minictk) ]] || skip "a minictk on PATH would hide the other ways"
need_dist "linux-$HOSTTYPE"
mkdir -p site/release on-path
for release in 12.8.1 13.0.2; do
  need_cuda "$release"
  cp -rs "$cuda_source/." site
done
asset=site/release/minictk-linux-$HOSTTYPE
cp "$dist/${asset##*/}" "$asset"
serve "$work/site"
export MINICTK_BASE_URL=$url

cp -r "$root/tests/system/consumers" project
cp "$dist/FetchCudaToolkit.cmake" project
# ask_for ARGUMENTS: rewrites the project's call.
ask_for() {
  sed "1a include(FetchCudaToolkit.cmake)\nfetch_cuda_toolkit($1)" "$root/tests/system/consumers/CMakeLists.txt" \
    > project/CMakeLists.txt
}
# shellcheck disable=SC2120 # the arguments come by way of `expect`
configure() { cmake -S project -B build -G Ninja "$@"; }
builds_with() {
  cmake --build build > build.log 2>&1 || fail "the build failed: $(< build.log)"
  expect 0 "^runtime $1$" build/kernel
  expect 0 "libcudart.* => $work/" ldd build/kernel
}
requests() { wc -l < "nginx-$port/access.log"; }

say "a download with another hash is not run, and the checkout's copy of the module has no download"
ask_for 'VERSION 13.0.2 COMPONENTS nvcc nvfatbin FILES build'
echo >> "$asset"
expect 1 'has SHA-256' configure -DMINICTK_DOWNLOAD_URL="$url/release"
expect 1 'Could not download' configure -DMINICTK_DOWNLOAD_URL="$url/nowhere"
cp "$root/cmake/FetchCudaToolkit.cmake" project
expect 1 'minictk was not found' configure
cp "$dist/FetchCudaToolkit.cmake" project
cp "$dist/${asset##*/}" "$asset"

say "it downloads minictk and the toolkit, and a second configure fetches nothing, even with the cache gone"
expect 0 "uses $work/build/cuda_toolkit/bin/nvcc and $work/build/cuda_toolkit/" \
  configure -DMINICTK_DOWNLOAD_URL="$url/release"
builds_with 13.0
[[ -f build/cuda_toolkit/include/nvFatbin.h ]] || fail "a component is missing"
before=$(requests)
rm -r "$MINICTK_CACHE_DIR"
configure > /dev/null
[[ $(requests) == "$before" ]] || fail "the second configure made requests"
expect 0 'no work to do' cmake --build build

say "another release in the same build folder, with MINICTK_EXECUTABLE"
rm "$asset"
ask_for "VERSION 12.8.1 COMPONENTS nvcc OPTIONS --base-url $url --no-cache"
expect 1 'Could not run' configure -DMINICTK_EXECUTABLE="$work/absent"
expect 0 'CUDA compiler identification is NVIDIA 12.8' configure -DMINICTK_EXECUTABLE="$MINICTK"
builds_with 12.8

say "wrong arguments"
ask_for 'VERSION 12.8.1 COMPONENTS nvc'
expect 1 "unknown component 'nvc'" configure
ask_for '12.8.1'
expect 1 "cannot use '12.8.1'" configure
ask_for 'COMPONENTS nvcc'
expect 1 'needs a VERSION' configure
ask_for ''
expect 1 'There is no minictk.toml' configure

say "with no arguments it follows minictk.toml, by the minictk on PATH, with the newest CMake"
need_conda cmake
rm -r build
ln -s "$MINICTK" on-path/minictk
PATH=$work/on-path:$PATH
(cd project && minictk init 13.0.2 -c nvcc -p cuda -q)
expect 0 "uses $work/project/cuda/bin/nvcc" configure
builds_with 13.0
before=$(requests)
configure > /dev/null
[[ $(requests) == "$before" ]] || fail "the second configure made requests"
sed -i s/13.0.2/12.8.1/ project/minictk.toml
builds_with 12.8
grep -q 'CUDA compiler identification is NVIDIA 12.8' build.log || fail "CMake still takes nvcc for the old one"

say "it follows a shared project to another release's folder"
for release in 13.0.2 12.8.1; do
  (cd project && minictk init "$release" -c nvcc --shared --force -q && minictk run -q -- cmake --build ../build > /dev/null)
  builds_with "${release%.*}"
  expect 0 "libcudart.*/toolkits-v1/.*-$release/" ldd build/kernel
done
