#!/usr/bin/env bash
# A fresh clone of a CMake project builds with `minictk run` alone, from a subfolder, and follows its minictk.toml.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
need_packages git
mkdir source
for release in 12.4.1 13.0.2; do
  need_cuda "$release"
  cp -rs "$cuda_source/." source
done
serve "$work/source"
export MINICTK_BASE_URL=$url

cp -r "$root/tests/system/consumers" origin
(
  cd origin
  minictk init 12.4.1 -c nvcc --files build --prefix cuda_toolkit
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
expect 0 '^runtime 12.4$' minictk run -- 1/kernel
[[ -z $(git status --porcelain) ]] || fail "git sees changes: $(git status --porcelain)"

say "another release"
sed -i 's/12.4.1/13.0.2/' ../minictk.toml
expect 0 'cmake --fresh' minictk run -- cmake --build 1
expect 0 '^runtime 13.0$' minictk run -- 1/kernel
expect 0 'CUDA compiler identification is NVIDIA 13.0' minictk run -- cmake --fresh -S .. -B 1 -G Ninja

say "two clones and a flat setuptools project share one store"
cd "$work"
need_packages python3-setuptools
(
  cd origin
  git switch -qc cuda-12 && minictk init 12.4.1 -c nvcc --files build --force -q && minictk lock -q
  cat >> CMakeLists.txt << 'END'
add_library(exported INTERFACE)
target_include_directories(exported INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
install(TARGETS exported EXPORT exported)
install(EXPORT exported DESTINATION cmake)
END
  git -c user.name=test -c user.email=test@localhost commit -qam "Share the toolkit"
  git switch -qc cuda-13 && sed -i 's/12.4.1/13.0.2/' minictk.toml && minictk lock -q
  git -c user.name=test -c user.email=test@localhost commit -qam "Move to CUDA 13"
)
for clone in one two; do
  git clone -q origin "$clone"
  env -C "$clone" "$MINICTK" run --locked -- sh -c 'cmake -B build -G Ninja && cmake --build build' &> "$clone.log" ||
    fail "$(< "$clone.log")"
  expect 0 '^runtime 13.0$' env -C "$clone" "$MINICTK" run -- build/kernel
done
grep -q 'cuda_nvcc.*(shared)' two.log || fail "the second clone did not use the store"
mkdir -p flat/demo && touch flat/demo/__init__.py && cp one/minictk.* flat
printf '[project]\nname = "demo"\nversion = "1"\n' > flat/pyproject.toml
expect 0 'demo/__init__.py' env -C flat "$MINICTK" run -- /usr/bin/python3 -c 'import setuptools; setuptools.setup()' build

say "a change of branch"
cd one
git switch -q cuda-12
expect 1 'CUDA 13.0.2, which the project has left' minictk run -- cmake --build build
expect 0 'NVIDIA 12.4' minictk run -- cmake --fresh -B build -G Ninja
minictk run -- cmake --build build > /dev/null
expect 0 '^runtime 12.4$' minictk run -- build/kernel
git switch -q cuda-13
expect 0 'release 13.0' minictk run --offline -- nvcc --version
! grep -q cuda_nvcc "$work/output" || fail "going back installed again: $(< "$work/output")"

say "no project"
cd "$work"
for release in 12.4.1 13.0.2; do
  minictk run --cuda "$release" -c nvcc --quiet -- nvcc origin/kernel.cu -o kernel
  expect 0 "^runtime ${release%.*}$" ./kernel
done
