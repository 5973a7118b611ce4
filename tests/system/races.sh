#!/usr/bin/env bash
# Runs each test of several runs at once 200 times, while other processes keep every core busy.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_packages catch2
(cd "$root" && build_preset dev)
# A copy, so that a build during the many minutes of this suite does not disturb it.
cp "$root/build/dev/tests/cli_tests" .
cp "$MINICTK" minictk

for _ in $(seq "$(nproc)"); do
  sha256sum /dev/zero &
  servers+=($!)
done
rounds=200
seq "$rounds" | MINICTK_PROGRAM=$work/minictk xargs -P 4 -I ROUND sh -c './cli_tests "eight *" > log-ROUND || cat log-ROUND'
passed=$(grep -l '^All tests passed' log-* | wc -l)
((passed == rounds)) || fail "only $passed of $rounds rounds passed"
say "$rounds rounds passed"
