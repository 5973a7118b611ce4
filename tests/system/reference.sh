#!/usr/bin/env bash
# Runs every example of docs/reference/commands.md, which are those of `--help`, each in a fresh folder.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH GITHUB_ENV GITHUB_PATH
need_packages fish python3-venv python3-setuptools python3-wheel
mkdir source bin pinned
for release in 12.8.1 13.0.2; do
  need_cuda "$release"
  cp -rs "$cuda_source/." source
done
# made_up FOLDER VERSION COMPONENT HEADER [KEY [VARIANT]]: for what the examples install but never compile with.
made_up() {
  rm -rf tree && mkdir -p tree/include && touch "tree/include/$4"
  publish "$1" "$2" "$3" tree "${@:5}"
}
for release in 12.8.1 13.0.2; do
  for component in cuda_nvtx cuda_sanitizer_api libcublas libcurand libcusolver libcusparse; do made_up source "$release" "$component" "$component.h"; done
  made_up source "$release" cuda_nvml_dev nvml.h
  for key in linux-sbsa windows-x86_64; do
    for component in cuda_cudart cuda_nvcc; do made_up source "$release" "$component" "$component.h" "$key"; done
  done
done
for release in 12.2.2 13.9.0; do made_up source "$release" cuda_cudart cuda.h; done
for key in linux-x86_64 windows-x86_64; do made_up source/cudnn 9.14.0 cudnn cudnn.h "$key" cuda13; done
if need_pinned_manifest 13.0.2; then cp "$pinned_manifest" pinned; fi
ln -s "$MINICTK" bin/minictk
export MINICTK_BASE_URL=$work/source HOME=$work/home PATH=$work/bin:$PATH PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1
mkdir -p ~/modulefiles ~/.local/share/bash-completion/completions
minictk install 12.8 -c nvcc --files build -p ~/cuda-12 -q 2> /dev/null

# prepare EXAMPLE: makes what the example takes for granted.
prepare() {
  cp "$root"/tests/system/consumers/* .
  case $1 in
    *' .venv'*) make_venv_with_torch ;;&
    *' ./app'*) minictk run --cuda 13.0 -c nvcc -- nvcc -cudart shared kernel.cu -o app ;;
    *'--lock minictk.lock'*) minictk lock 13.0.2 -c cudart --no-deps ;;
    *'--mode add'*) minictk install 13.0.2 -c cudart ;;
    *redistrib.json*) cp "$work"/pinned/*.json redistrib.json ;;
    'pins check'*) export MINICTK_MIRROR=$work/pinned && cp -r "$work/pinned" "$work/srv" ;;
    'doctor --for .venv' | detach*) minictk attach .venv ;;
    'cache clean' | 'cache prune'*) export MINICTK_CACHE_DIR=$PWD/cache && minictk install 13.0.2 -c cudart --no-deps ;;
    add* | remove* | env* | 'run -- '* | list | verify* | owner* | doctor | sbom* | 'lock --update' | 'doctor --for build')
      minictk init 13.0 -c nvcc,cupti,cufile --files build && minictk install
      echo 'a.cu:1:10: fatal error: nvml.h: No such file or directory' > build.log
      [[ $1 != *build ]] || minictk run -- sh -c 'cmake -B build && cmake --build build'
      ;;
  esac
}

count=0
for ((block = 1; ; ++block)); do
  mapfile -t lines < <(example reference/commands.md sh "$block")
  ((${#lines[@]} > 0)) || break
  for line in "${lines[@]}"; do
    [[ -f pinned/redistrib_13.0.2.json || ($line != *redistrib.json* && $line != *'pins check'*) ]] || continue
    shell=bash
    [[ $line != *'--shell fish'* ]] || shell=fish
    rm -rf folder srv && mkdir folder
    # In the background, since a shell whose result is tested ignores `set -e`.
    (
      cd folder
      prepare "${line#minictk }"
      "$shell" -c "${line//\/srv\/cuda/$work/srv}"
    ) &> output &
    wait $! || fail "$line: $(tail -n 20 output)"
    count=$((count + 1))
  done
done
((count > 40)) || fail "only $count examples were found"
say "$count examples ran"
