#!/usr/bin/env bash
# The guide's recipes for CI and clusters, taken from its pages, build a kernel with a real toolkit.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
need_packages python3-venv yq
need_dist "linux-$HOSTTYPE"
need_cuda 13.0.2
serve "$cuda_source"
export MINICTK_BASE_URL=$url WHEELS=$dist PIP_DISABLE_PIP_VERSION_CHECK=1
mkdir origin
cp "$root/tests/system/consumers/kernel.cu" origin
(cd origin && minictk pins add 13.0.2 --pins pins.tsv -q && minictk init 13.0.2 -c nvcc --files build --pins pins.tsv -q && minictk lock -q)

# in_clone FOLDER: runs standard input in a copy of the project, with a Python that has no minictk yet.
in_clone() {
  cp -r origin "$1"
  /usr/bin/python3 -m venv "$1.venv"
  CI_PROJECT_DIR=$work/$1 PATH=$work/$1.venv/bin:$PATH env -C "$1" sh -e > "$1.log" 2>&1 || fail "$(< "$1.log")"
  expect 0 '^runtime 13.0$' "$1/kernel"
}
exports='to_entries[] | "export \(.key)=\"\(.value)\""'

say "GitLab CI"
example guide/ci.md yaml 2 | yq -r ".build | (.variables | $exports), .script[]" | in_clone gitlab
[[ -d gitlab/$(example guide/ci.md yaml 2 | yq -r '.build.cache.paths[0]')/packed-v2 ]] || fail "GitLab would cache nothing"

say "cibuildwheel"
{
  example guide/ci.md toml | tomlq -r ".tool.cibuildwheel.linux | (.environment | $exports), .\"before-all\"[]"
  echo 'nvcc kernel.cu -o kernel'
} | sed "s|/opt/cuda|$work/opt/cuda|g" | in_clone cibuildwheel

say "a cluster with no network, to which only the mirror's packs were carried"
mkdir bin
ln -s "$dist/minictk-linux-$HOSTTYPE" bin/minictk
{
  example guide/mirror.md sh 1
  echo "find cuda-mirror -name '*.tar.xz' -print -delete | grep -q .; unset MINICTK_BASE_URL"
  example guide/mirror.md sh 2
} | PATH=$work/bin:$PATH in_clone cluster

# as_action: runs the first of the steps on standard input, as the runner would after the action has found minictk.
as_action() {
  local inputs
  mapfile -t inputs < <(yq -r '.[0].with | to_entries[] | "INPUT_\(.key | ascii_upcase | gsub("-"; "_"))=\(.value)"')
  env "${inputs[@]}" GITHUB_ENV=/dev/null GITHUB_PATH=paths GITHUB_OUTPUT=outputs "$MINICTK" action install &> action.log ||
    fail "$(< action.log)"
}

say "Jimver/cuda-toolkit"
example guide/migrating.md diff | sed '/^-/d; s/^.//' | as_action
expect 0 '^components=.*cuda_cudart,cuda_nvcc,libnvjitlink' cat outputs

say "GitHub"
cd origin
example guide/ci.md yaml | as_action
PATH=$(paste -sd : paths):$PATH sh -ec "$(example guide/ci.md yaml | yq -r '.[1].run')"
expect 0 '^runtime 13.0$' ./kernel
