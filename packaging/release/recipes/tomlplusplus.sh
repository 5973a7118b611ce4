#!/usr/bin/env bash
# toml++: headers.
set -euo pipefail

cp -r usr/include "$RECIPE_PREFIX"
