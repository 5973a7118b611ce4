#!/usr/bin/env bash
# What `env` prints does its job in each real shell, whatever the prefix is called.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_packages fish
mkdir -p tree/bin
printf '#!/bin/sh\nprintenv CUDA_PATH LD_LIBRARY_PATH\n' > tree/bin/probe
chmod +x tree/bin/probe
publish source 13.0.2 cuda_cudart tree
# shellcheck disable=SC1112 # PowerShell takes the typographic quote for a quote
prefix=$work/$'it\'s ’ "$(touch obeyed)" `x` (y) é'
minictk install 13.0.2 -c cudart --base-url source -p "$prefix" --quiet
unset LD_LIBRARY_PATH
export HOME=$work POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off

works_in() {
  say "$1"
  { minictk env -p "$prefix" --shell "$1" && echo probe; } > script.ps1
  diff <("${@:2}" script.ps1) <(printf '%s\n' "$prefix" "$prefix/lib64")
  [[ ! -e obeyed ]] || fail "$1 ran a part of the path"
}
works_in sh sh
works_in fish fish --no-config
need_conda powershell
DOTNET_ROOT=$kept/powershell/lib/dotnet works_in powershell pwsh -NoProfile -File
