#!/usr/bin/env bash
# conda-forge's real PyTorch, onnxruntime and JAX get what they lack, with no GPU, under `run` and attached. An extension
# builds on Debian 13, whose default GCC is too new for its CUDA.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/rootfs.sh
source "$root/tests/system/rootfs.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH CC CXX VIRTUAL_ENV CONDA_PREFIX
command -v micromamba > /dev/null || skip "the environments need micromamba"
need_cuda 12.6.3 cuda_nvcc,cuda_cudart,cuda_nvrtc,cuda_cccl,cuda_cupti,libnvjitlink,libcublas,libcurand,libcusolver,libcusparse,libcufft,cuda_nvtx
mkdir source
cp -rs "$cuda_source/." source
export MINICTK_BASE_URL=$work/source CONDA_OVERRIDE_CUDA=12.9

# conda COMMAND FOLDER WORDS...
conda() { micromamba "$1" -qy -p "$work/$2" "${@:3}" > /dev/null; }
conda create torch -c conda-forge python=3.11 'pytorch=2.5.1=cuda126_generic_py311*' ninja setuptools
conda create two -c conda-forge python=3.11 'pytorch=2.3.1=cuda118_py311*' 'numpy<2'
conda install two -c conda-forge --no-deps 'onnxruntime=1.21.1=py311*_cuda'
conda create jax -c conda-forge python=3.11 'jaxlib=0.5.0=cuda126py311*' jax

# cuDNN without its engines, which only a GPU would load. conda-forge has no nvcc of CUDA 11, and none is run here.
mkdir -p cudnn/lib nvcc/bin
cp -a jax/lib/libcudnn{,_graph}.so* cudnn/lib
publish source/cudnn 9.10.2 cudnn cudnn linux-x86_64 cuda12
install /bin/true nvcc/bin/nvcc
publish source 11.8.0 cuda_nvcc nvcc
conda remove jax --force libcudnn libcudnn-dev cudnn

# served ENVIRONMENT PATTERN CODE FLAGS...: the code prints the pattern under `run` and attached, but not before.
served() {
  ! grep -Eq "$2" <("$1/bin/python" -c "$3" 2>&1) || fail "$1 lacks nothing"
  expect 1 'which (is|are) missing' minictk doctor --for "$1"
  expect 0 "$2" minictk run --for "$1" "${@:4}" -- python -c "$3"
  expect 0 Attached minictk attach "$1" "${@:4}"
  expect 0 '' minictk cache prune --older-than 0
  expect 0 "$2" "$1/bin/python" -c "$3"
  ! grep minictk: output || fail "the attachment complained"
  minictk doctor --for "$1" > output || true
  grep -q '^ok .* has libcu' output || fail "doctor lists no package: $(< output)"
  ! grep -E 'missing$|has changed|have changed' output || fail "doctor still finds a gap"
}

say "PyTorch for CUDA 11 and onnxruntime for CUDA 12"
minictk install 12.6.3 -c cudart --no-deps -p stub -q 2> /dev/null
served two '^11.8 libcublas.so.11 libcublas.so.12$' '
import ctypes, re, torch, onnxruntime
from onnxruntime.datasets import get_example
ctypes.CDLL("./stub/lib64/stubs/libcuda.so")  # without a driver, the CUDA provider crashes as it loads
try:
    onnxruntime.InferenceSession(get_example("sigmoid.onnx"), providers=["CUDAExecutionProvider"])
except Exception:
    pass  # there is no GPU
maps = open("/proc/self/maps").read()
assert "libonnxruntime_providers_cuda" in maps
print(torch.version.cuda, *sorted(set(re.findall(r"libcublas\.so\.\d+", maps))))'

say "JAX finds cuDNN"
served jax '^cuDNN 91002$' 'import jax; from jax_cuda12_plugin import _versions; print("cuDNN", _versions.cudnn_get_version())' --cuda 12.6.3

say "an extension builds on Debian 13"
need_root_with_compilers trixie
"$root/tests/system/distributions/carry.sh" "$MINICTK"
cat > extension.cu << 'END'
#include <ATen/cuda/CUDAContext.h>
#include <curand_kernel.h>
#include <torch/library.h>
__global__ void kernel() {}
static int64_t release() { return __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__; }
TORCH_LIBRARY(extension, library) { library.def("release", &release); }
END
cat > build.py << 'END'
import os, torch, torch.utils.cpp_extension as builder
print("for", os.environ["TORCH_CUDA_ARCH_LIST"])
os.environ["TORCH_CUDA_ARCH_LIST"] = "8.0"  # each of the others would take as long again
builder.load("extension", ["extension.cu"], is_python_module=False, build_directory=".")
print("built by", torch.ops.extension.release())
END
# A conda environment cannot be moved, so the working folder keeps its path in the root.
# shellcheck disable=SC2016 # for the inner shells
expect 0 '^built by 1206$' unshare --mount sh -c 'mount --rbind /proc "$0/proc" && mount --rbind /dev "$0/dev" &&
  mount -t tmpfs none "$0/tmp" && for to in /mnt "$PWD" "$1"; do mkdir -p "$0$to"; done &&
  mount --bind . "$0/mnt" && mount --bind . "$0$PWD" && mount --bind "$1" "$0$1" &&
  exec chroot "$0" env -i -C "$PWD" PATH=/usr/bin:/mnt MINICTK_BASE_URL="$PWD/source" MINICTK_CACHE_DIR="$PWD/cache" HOME="$PWD" \
    minictk run --for torch -- python build.py' "$kept/root-trixie" "${MINICTK_TEST_MIRROR:-$cuda_source}"
grep -q '^for 5.0;.*9.0+PTX$' output || fail "the GPUs are not those of PyTorch's build: $(< output)"
grep -q 'nvcc will use /usr/bin/g++-13' output || fail "the default GCC was not replaced"
