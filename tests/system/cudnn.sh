#!/usr/bin/env bash
# The real cuDNN, from the mirror or repacked from conda-forge's, installs with a toolkit; the result's SBOM is valid CycloneDX.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_cuda 13.0.2
version=9.20.0
repacked=$kept/cudnn-$version
if [[ ${MINICTK_TEST_MIRROR:-} ]]; then
  repacked=$MINICTK_TEST_MIRROR/cudnn
  [[ -f $repacked/redistrib_$version.json ]] || mirror_lacks "cuDNN $version"
elif [[ ! -f $repacked/redistrib_$version.json ]]; then
  command -v micromamba > /dev/null || skip "cuDNN comes through micromamba"
  CONDA_OVERRIDE_CUDA=13 micromamba create -qy --no-deps -p "$work/conda" -c conda-forge \
    "libcudnn=$version" "libcudnn-dev=$version" > /dev/null || fail "conda-forge has no cuDNN $version"
  mkdir -p tree/lib tree/include
  # The engines, which only a GPU would load, are most of a gigabyte and are left out.
  cp -a conda/lib/libcudnn.so* conda/lib/libcudnn_graph.so* tree/lib/
  cp -a conda/include/cudnn*.h tree/include/
  publish "$repacked" "$version" cudnn tree linux-x86_64 cuda13
fi
mkdir source
ln -s "$cuda_source" source/cuda
ln -s "$repacked" source/cudnn
serve "$work/source"

say "a program links cuDNN and runs"
minictk install 13.0.2 -c nvcc --with "cudnn=${version%.*}" --base-url "$url/{product}" --quiet
cat > version.cu << 'END'
#include <cstdio>
#include <cudnn.h>
int main() { std::printf("cuDNN %zu\n", cudnnGetVersion()); }
END
minictk run -- nvcc version.cu -lcudnn -o version
expect 0 '^cuDNN 92000$' minictk run -- ./version
expect 0 '^cudnn$' minictk owner lib/libcudnn.so

say "the SBOM"
command -v npm > /dev/null || skip "the CycloneDX validator needs npm"
validator=$kept/cyclonedx
[[ -d $validator/node_modules ]] ||
  npm install --silent --prefix "$validator" @cyclonedx/cyclonedx-library@10 ajv@8 ajv-formats@3 ajv-formats-draft2019@1
validate() {
  NODE_PATH=$validator/node_modules node -e '
    const { Validation } = require("@cyclonedx/cyclonedx-library");
    new Validation.JsonStrictValidator("1.6").validate(require("fs").readFileSync(process.argv[1], "utf8"))
      .then((errors) => console.log(errors === null ? "valid" : "invalid " + JSON.stringify(errors)));' "$1"
}
minictk sbom > sbom.json
expect 0 '^valid$' validate sbom.json
sed 's/SHA-256/SHA-257/' sbom.json > broken.json
expect 0 '^invalid' validate broken.json

say "syft finds the CPE of CUDA's components, and gives cuDNN none of CUDA's"
need_conda syft
SYFT_CHECK_FOR_APP_UPDATE=false syft convert -q sbom.json -o syft-json > syft.json
cpes() { jq -r --arg name "$1" '.artifacts[] | select(.name == $name) | "cpes:", .cpes[].cpe' syft.json; }
expect 0 "^cpe:2\.3:a:nvidia:cuda_toolkit:$(jq -r .cuda.version cuda_toolkit/version.json):" cpes cuda_cudart
[[ $(cpes cudnn) == cpes: ]] || fail "syft has for cuDNN: $(cpes cudnn)"
