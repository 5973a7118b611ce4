#!/usr/bin/env bash
# A fresh clone of a CMake project builds with `minictk run` alone, from a subfolder, and follows its minictk.toml.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
need_packages git
mkdir source
for release in 12.8.1 13.0.2; do
  need_standin "$release"
  cp -rs "$standin/." source
done
serve "$work/source"
export MINICTK_BASE_URL=$url

cp -r "$root/tests/system/consumers" origin
(
  cd origin
  minictk init 12.8.1 -c nvcc --files build
  minictk lock --quiet
  echo /build/ > .gitignore
  git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm "Start"
)
git clone -q origin clone
rm -r "$MINICTK_CACHE_DIR"
mkdir clone/build
cd clone/build

say "eight commands at once"
runs=()
for i in {1..8}; do
  minictk run --locked --quiet -- cmake -S .. -B "$i" -G Ninja > "$i.log" &
  runs+=($!)
done
for run in "${runs[@]}"; do wait "$run"; done
minictk run -- cmake --build 1 > /dev/null
expect 0 '^runtime 12.8$' minictk run -- 1/kernel
[[ -z $(git status --porcelain) ]] || fail "git sees changes: $(git status --porcelain)"

say "another release"
sed -i 's/12.8.1/13.0.2/' ../minictk.toml
expect 0 'cmake --fresh' minictk run -- cmake --build 1
expect 0 '^runtime 13.0$' minictk run -- 1/kernel
expect 0 'CUDA compiler identification is NVIDIA 13.0' minictk run -- cmake --fresh -S .. -B 1 -G Ninja

say "no project"
cd "$work"
for release in 12.8.1 13.0.2; do
  minictk run --cuda "$release" -c nvcc --quiet -- nvcc origin/kernel.cu -o kernel
  expect 0 "^runtime ${release%.*}$" ./kernel
done
