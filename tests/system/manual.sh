#!/usr/bin/env bash
# Usage: tests/system/manual.sh [PAGE...]
# Runs the manual's examples with a real toolkit, each page in one shell, in a folder and home of its own.
#   ```sh            is run, and must succeed
#   ```console       is too: lines after "$ " are commands, and the rest must be among their output, with … for anything
#   ```LANG a.file   is saved under that name
#   ```LANG gpu      is run only where there is a GPU
#   ```LANG SUITE    is that suite's to run
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH MINICTK_CACHE_DIR \
  XDG_CACHE_HOME
need_packages python3-venv python3-setuptools python3-wheel
mkdir source bin
for release in 12.4.1 13.0.2; do
  need_cuda "$release"
  cp -rs "$cuda_source/." source
done
# The stand-ins lack these, and no example compiles with them.
for component in cuda_nvtx libcublas libcurand libcusolver libcusparse; do
  mkdir -p "$component/include"
  touch "$component/include/$component.h"
  publish source 13.0.2 "$component" "$component"
done
serve "$work/source"
ln -s "$MINICTK" bin/minictk
export MINICTK_BASE_URL=$url PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1
has_gpu=$(nvidia-smi -L 2> /dev/null || true)
[[ $has_gpu ]] || export MINICTK_DRIVER=580

# Makes what a page takes for granted.
prepare() {
  cp "$root"/tests/system/consumers/* "$root/cmake/FetchCudaToolkit.cmake" .
  ln -s "$root"/{scripts,build/release} .
  [[ $1 == */start.md || $1 == README.md ]] || PATH=$work/bin:$PATH
  case $1 in
    */start.md | README.md) mkdir build && mv release build ;;&
    */choosing.md) minictk run -q --cuda 13.0 -c nvcc -- nvcc -cudart shared kernel.cu -o app ;;
    */image.md | */mirror.md) minictk pins add 13.0.2 --pins pins.tsv -q && minictk init 13.0 -c nvcc --pins pins.tsv -q && minictk lock -q ;;
    README.md | */python.md) make_venv_with_torch ;;
  esac
}

run_console() {
  local line pattern
  while IFS= read -r -u 4 line; do
    if [[ $line == '$ '* ]]; then
      eval "${line#'$ '}" &> "$work/shown" || fail "$line: $(< "$work/shown")"
    else
      pattern=$(sed 's/[][\.*^$]/\\&/g; s/…/.*/g' <<< "$line")
      grep -qx -- "$pattern" "$work/shown" || fail "'$line' is not in: $(< "$work/shown")"
    fi
  done 4<<< "$1"
}

# run_block PAGE LANGUAGE LABEL CODE
run_block() {
  case $2:$3 in
    *:*.*) printf '%s\n' "$4" > "$3" ;;
    sh:) eval "$4" ;;
    console:) run_console "$4" ;;
    console:gpu) [[ ! $has_gpu ]] || run_console "$4" ;;
    *) grep -qs "example ${1#docs/} $2" "$root/tests/system/$3.sh" || fail "nothing runs the $2 block of $1" ;;
  esac
}

run_page() {
  local line fence='' code='' language label
  mkdir -p "$work/pages/$1"/{home,work}
  cd "$work/pages/$1/work"
  export HOME=$work/pages/$1/home
  prepare "$1"
  while IFS= read -r -u 3 line; do
    if [[ $line != '```'* ]]; then
      code+=$line$'\n'
    elif [[ ! $fence ]]; then
      fence=$line code=''
    else
      read -r language label <<< "${fence#'```'}"
      run_block "$1" "$language" "$label" "${code%$'\n'}"
      fence=''
    fi
  done 3< "$root/$1"
}

pages=("$@")
(($# > 0)) || mapfile -t pages < <(cd "$root" && grep -rl '^```' README.md docs | sort)
for page in "${pages[@]}"; do
  say "$page"
  # In the background, since a shell whose result is tested ignores `set -e`.
  (run_page "$page") &> page.log &
  wait $! || fail "$(tail -n 30 page.log)"
  rm -rf pages
done
[[ $has_gpu ]] || echo "there is no GPU to run the first kernel on" > "${MINICTK_TEST_SKIP_FILE:-/dev/stdout}"
