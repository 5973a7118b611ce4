#!/usr/bin/env bash
# The commands in docs/recipes.md, taken from the page, build a kernel with a real toolkit.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
need_packages python3-venv yq
need_dist "linux-$HOSTTYPE"
need_standin 13.0.2
serve "$standin"
export MINICTK_BASE_URL=$url WHEELS=$dist PIP_DISABLE_PIP_VERSION_CHECK=1
mkdir origin
cp "$root/tests/system/consumers/kernel.cu" origin
(cd origin && minictk init 13.0.2 -c nvcc --files build -q && minictk lock -q)

# in_clone FOLDER: runs standard input in a copy of the project, with a Python that has no minictk yet.
in_clone() {
  cp -r origin "$1"
  /usr/bin/python3 -m venv "$1.venv"
  CI_PROJECT_DIR=$work/$1 PATH=$work/$1.venv/bin:$PATH env -C "$1" sh -e > "$1.log" 2>&1 || fail "$(< "$1.log")"
  expect 0 '^runtime 13.0$' "$1/kernel"
}
exports='to_entries[] | "export \(.key)=\"\(.value)\""'

say "GitLab CI"
example recipes.md yaml | yq -r ".build | (.variables | $exports), .script[]" | in_clone gitlab
[[ -d gitlab/$(example recipes.md yaml | yq -r '.build.cache.paths[0]')/packed-v2 ]] || fail "GitLab would cache nothing"

say "cibuildwheel"
{
  example recipes.md toml | tomlq -r ".tool.cibuildwheel.linux | (.environment | $exports), .\"before-all\"[]"
  echo 'nvcc kernel.cu -o kernel'
} | sed "s|/opt/cuda|$work/opt/cuda|g" | in_clone cibuildwheel

say "Jimver/cuda-toolkit"
example recipes.md diff | sed '/^-/d; s/^.//' |
  yq -r '.[0].with | to_entries[] | "INPUT_\(.key | ascii_upcase | gsub("-"; "_"))=\(.value)"' > inputs
mapfile -t inputs < inputs
env "${inputs[@]}" GITHUB_{ENV,PATH}=/dev/null GITHUB_OUTPUT=outputs "$MINICTK" action install > action.log 2>&1
expect 0 '^components=.*cuda_cudart,cuda_nvcc,libnvjitlink' cat outputs

say "a cluster with no network"
mkdir bin
cp "$dist/minictk-linux-$HOSTTYPE" bin/minictk
PATH=$work/bin:$PATH
example recipes.md sh 1 | env -C origin sh -e > mirror.log 2>&1 || fail "$(< mirror.log)"
kill "${servers[@]}"
unset MINICTK_BASE_URL
example recipes.md sh 2 | in_clone cluster
grep -q 'packed)' cluster.log || fail "the packs were not used"
