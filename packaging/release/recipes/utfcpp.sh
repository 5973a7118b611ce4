#!/usr/bin/env bash
# utfcpp: headers.
set -euo pipefail

cp -r usr/include "$RECIPE_PREFIX"
