#!/usr/bin/env bash
# Naming any header, library or program of a real release installs it, even where --files would leave it out. The files
# come in batches, in an order that MINICTK_TEST_SEED decides. MINICTK_TEST_COMPONENTS names more components than the default ones.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

for release in ${MINICTK_TEST_RELEASES:-12.4.1 13.0.2}; do
  need_cuda "$release" "${MINICTK_TEST_COMPONENTS:-}"
  install=(minictk install "$release" --base-url "$cuda_source" --quiet)
  "${install[@]}" -c all -p whole 2> /dev/null
  # A component's own name, such as nvcc, means the component, so a program goes by its path.
  (cd whole && find include lib64 bin nvvm ! -type d ! -path '*/stubs/*' ! -path '*/cmake/*' ! -path '*/bits/mathcalls.h') |
    shuf --random-source=<(yes "${MINICTK_TEST_SEED:-1}") > files
  say "$release: $(wc -l < files) files"
  grep -E '^include/(cccl/)?(cub|cuda|thrust)/' files | split -l 400 - batch-cccl-
  grep -vE '^include/(cccl/)?(cub|cuda|thrust)/' files | split -l 8 - batch-
  for batch in batch-*; do
    "${install[@]}" --files runtime --no-deps -p named \
      -c "$(sed -E 's#^(nvvm/)?include/(cccl/)?##; s#^(nvvm/)?lib(64|device)/##' "$batch")" 2> output || fail "$(< output)"
    while read -r file; do [[ -e named/$file ]] || fail "$file was named, and is not there"; done < "$batch"
  done
  rm -rf whole named batch-*
done
