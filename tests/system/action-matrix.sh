#!/usr/bin/env bash
# The guide's matrix workflow, under act: one project builds with two real toolkits from one lock file.
# shellcheck source=tests/system/action/support.sh
source "$(dirname "$0")/action/support.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
prepare_act
for release in 12.4.1 13.0.2; do
  need_cuda "$release"
  cp -rs "$cuda_source/." "$site"
done
serve_isolated
mkdir bin
ln -s "$MINICTK" bin/minictk
PATH=$work/bin:$PATH

cp "$root"/tests/system/consumers/* project
example guide/releases.md toml > project/minictk.toml
example guide/releases.md json > project/CMakePresets.json
env -C project "$MINICTK" lock -q --base-url "$site"
workflow=$work/matrix.yml
{
  example guide/releases.md yaml | sed 's|OWNER/minictk/action@.*|owner/minictk/action@test|'
  # shellcheck disable=SC2016 # for the job's shell
  echo '      - run: echo "Built for $MINICTK_RELEASE, $(build/*/kernel)" && minictk run --locked -- nvcc --version'
} > "$workflow"

passes build --env "MINICTK_BASE_URL=$url"
printed 'Built for 13.0.2, runtime 13.0$'
printed 'Built for 12.4.1, runtime 12.4$'
printed 'Cuda compilation tools, release 12.4'
