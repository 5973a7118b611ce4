#!/usr/bin/env bash
# toml++: headers.
set -euo pipefail

cp -r include "$RECIPE_PREFIX"
