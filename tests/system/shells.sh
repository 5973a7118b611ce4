#!/usr/bin/env bash
# What `env` prints does its job in each real shell, whatever the prefix is called.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_packages fish zsh
mkdir -p tree/bin
printf '#!/bin/sh\nprintenv CUDA_PATH LD_LIBRARY_PATH\n' > tree/bin/probe
chmod +x tree/bin/probe
touch tree/bin/nvcc
publish source 13.0.2 cuda_cudart tree
publish source 12.4.1 cuda_cudart tree
# shellcheck disable=SC1112 # PowerShell takes the typographic quote for a quote
prefix=$work/$'it\'s ’ "$(touch obeyed)" `x` (y) Jörg %41 😀'
minictk install 13.0.2 -c cudart --base-url source -p "$prefix" --quiet
minictk install 13.0.2 -c cudart --base-url source -p previous --quiet
minictk install 12.4.1 -c cudart --base-url source -p old --quiet
mkdir project
printf 'cuda = "13.0.2"\n[env]\nMINE = "ours"\nNEW = "new"\n' > project/minictk.toml
unset LD_LIBRARY_PATH
export HOME=$work POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off

say "the hint that a terminal gets after an install works as it is printed"
# shellcheck disable=SC2016 # for the shell that script starts
hint=$(MINICTK=$MINICTK PREFIX=$prefix.2 TERM=xterm SHELL=/bin/sh script -qec \
  '"$MINICTK" install 13.0.2 -c cudart --base-url source -p "$PREFIX"' /dev/null < /dev/null |
  sed -n 's/.*to use it in this shell: \(.*\)\r$/\1/p')
[[ $(eval "$hint" && echo "${CUDA_PATH:-}") == "$prefix.2" ]] || fail "the hint was: $hint"

works_in() {
  say "$1"
  {
    for toolkit in previous "$prefix" "$prefix"; do minictk env -p "$toolkit" --shell "$1"; done
    echo probe
    minictk env --unset --shell "$1"
    echo "sh -c 'env | grep -c -e previous -e obeyed -e LD_LIBRARY_PATH=. ; exit 0'"
  } > script.ps1
  if [[ $1 == pwsh ]] && LC_ALL=C grep '[^ -~]' script.ps1; then fail "PowerShell gets more than ASCII"; fi
  diff <("${@:2}" script.ps1) <(printf '%s\n' "$prefix" "$prefix/lib64" 0)
  [[ ! -e obeyed ]] || fail "$1 ran a part of the path"
  # An old nvcc gets the user's compiler as a flag, which goes again.
  {
    for _ in 1 2; do NVCC_CCBIN=mine minictk env -p old --shell "$1"; done
    echo "printenv NVCC_PREPEND_FLAGS"
    minictk env --unset --shell "$1"
    echo "printenv NVCC_PREPEND_FLAGS"
  } > script.ps1
  diff <(NVCC_PREPEND_FLAGS=-O2 "${@:2}" script.ps1) <(printf '%s\n' '-ccbin=mine -O2' -O2)
  # A project's variables go with it, and earlier values come back.
  {
    env -C project "$MINICTK" env -p ../old --shell "$1"
    echo "printenv MINE NEW"
    minictk env -p previous --shell "$1"
    echo "printenv MINE NEW"
    minictk env --unset --shell "$1"
    echo "printenv CUDA_HOME"
    echo "sh -c 'env | grep -c ^MINICTK_[AESO] ; exit 0'"
  } > script.ps1
  diff <(MINE='a  b' CUDA_HOME=/theirs "${@:2}" script.ps1) <(printf '%s\n' ours new 'a  b' /theirs 0)
  minictk env -p nowhere --shell "$1" > script.ps1 2> /dev/null || true
  if "${@:2}" script.ps1 2> /dev/null; then fail "a failed env succeeds in $1"; fi
}
works_in sh sh
works_in bash bash
works_in zsh zsh
works_in fish fish --no-config
need_conda powershell
DOTNET_ROOT=$kept/powershell/lib/dotnet works_in pwsh pwsh -NoProfile -File
