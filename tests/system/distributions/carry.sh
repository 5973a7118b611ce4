#!/usr/bin/env bash
# Usage: carry.sh MINICTK
# Fills the working folder, which another system is to mount as /mnt, with what build.sh needs there. The binary goes
# along with its loader and libraries, so that any build of it will do.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

mkdir -p checkout/tests/system lib
cp -r "$here/../../../cmake" checkout
cp -r "$here" checkout/tests/system
cp "$1" lib/minictk
{ ldd "$1" 2> /dev/null || true; } | { grep -o '/[^ ]*' || true; } | xargs -r cp -L -t lib
loader=$(find lib -name 'ld-linux*' -printf '/mnt/%p --library-path /mnt/lib')
printf '#!/bin/sh\nexec %s /mnt/lib/minictk "$@"\n' "$loader" > minictk
chmod +x minictk
