#!/usr/bin/env bash
# Every common way to build works with the toolkit, given the components that docs/reference/toolkit.md names for it, and each
# component is of use on its own. MINICTK_TEST_RELEASES can name just one of the two releases.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

# Nothing of a CUDA that the machine already has may help.
unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH
need_packages jq pkg-config
project=$root/tests/system/consumers

# What conda-forge has of each release, apart from the debugger and the profilers.
common=cuda_cccl,cuda_cudart,cuda_cuobjdump,cuda_cupti,cuda_nvcc,cuda_nvdisasm,cuda_nvrtc,cuda_nvtx,cuda_opencl
common+=,cuda_profiler_api,libcublas,libcufft,libcufile,libcurand,libcusolver,libcusparse,libnvfatbin,libnvjitlink,libnvjpeg
declare -A needed=(
  [12.4.1]="$common,cuda_cuxxfilt,cuda_nvml_dev,cuda_nvprune,cuda_sanitizer_api"
  [13.0.2]="$common,cuda_crt,libnvptxcompiler,libnvvm"
)

# For each component: a header that users include, then a function of it and the libraries that hold that function,
# shared and static. `-` stands for none.
declare -A offers=(
  [cccl]="cuda/std/array"
  [cuda_cccl]="cuda/std/array"
  [cuda_crt]="crt/host_defines.h"
  [cuda_cudart]="cuda_runtime.h cudaGetErrorName cudart cudart_static"
  [cuda_cupti]="cupti.h cuptiGetVersion cupti -"
  [cuda_cuxxfilt]="nv_decode.h __cu_demangle - cufilt"
  [cuda_nvcc]="cuda_runtime.h cudaGetErrorName cudart cudart_static"
  [cuda_nvml_dev]="nvml.h nvmlErrorString nvidia-ml -"
  [cuda_nvrtc]="nvrtc.h nvrtcVersion nvrtc -"
  [cuda_nvtx]="nvtx3/nvToolsExt.h"
  [cuda_opencl]="CL/cl.h clGetPlatformIDs OpenCL -"
  [cuda_profiler_api]="cuda_profiler_api.h cudaProfilerStart cudart cudart_static"
  [libcublas]="cublas_v2.h cublasGetProperty cublas cublas_static,cublasLt_static,culibos,cudart_static"
  [libcufft]="cufft.h cufftGetVersion cufft -"
  [libcufile]="cufile.h cuFileDriverOpen cufile -"
  [libcurand]="curand.h curandCreateGenerator curand curand_static,culibos,cudart_static"
  [libcusolver]="cusolverDn.h cusolverDnCreate cusolver -"
  [libcusparse]="cusparse.h cusparseCreate cusparse cusparse_static,nvJitLink,culibos,cudart_static"
  [libnpp]="npp.h nppGetLibVersion nppc nppc_static,culibos,cudart_static"
  [libnvfatbin]="nvFatbin.h nvFatbinVersion nvfatbin -"
  [libnvjitlink]="nvJitLink.h nvJitLinkVersion nvJitLink -"
  [libnvjpeg]="nvjpeg.h nvjpegCreateSimple nvjpeg nvjpeg_static,culibos,cudart_static"
  [libnvptxcompiler]="nvPTXCompiler.h nvPTXCompilerGetVersion - nvptxcompiler_static"
  [libnvvm]="nvvm.h nvvmVersion nvvm -"
)

toolkit=$work/toolkit
# install COMPONENTS [FILES]. What builds with the files of `build` builds with all of them.
install() {
  rm -rf "$toolkit" build program
  minictk install "$release" --base-url "$source" -p "$toolkit" --quiet -c "$1" --files "${2:-build}"
  add_soname_links
}
# Some of conda-forge's libraries lack theirs.
add_soname_links() {
  [[ ! $is_standin || ! -d $toolkit/lib64 ]] || /sbin/ldconfig -n "$toolkit/lib64" 2> /dev/null
}
inside() { minictk run -p "$toolkit" -- "$@"; }
conda_program() { (need_conda "$1" && command -v "$1"); }

check_alone() {
  local component=$1 header function shared static libraries stubs=()
  install "$component" all
  [[ ! -d $toolkit/driver-stubs ]] || stubs=(--stubs)
  read -r header function shared static <<< "${offers[$component]:-}"
  if [[ $is_standin && $component == cuda_cupti && ! -e $toolkit/include/cupti.h ]]; then
    # conda-forge has neither the headers nor the link libcupti.so for this build.
    shared=:libcupti.so.${release%%.*}
    printf 'extern "C" int %s();\n' "$function" > alone.cpp
  else
    printf '#include <%s>\n' cstddef "${header:-cstddef}" > alone.cpp
  fi
  echo "int main() { auto* volatile used = &${function:-main}; return !used; }" >> alone.cpp
  g++ -std=c++17 -w -c alone.cpp -I"$toolkit"/{include,include/cccl,nvvm/include}
  for libraries in $shared $static; do
    # conda-forge lacks some static libraries.
    [[ $libraries != - && ($libraries == "$shared" || -e $toolkit/lib64/lib${libraries%%,*}.a) ]] || continue
    read -ra libraries <<< "-l${libraries//,/ -l}"
    inside g++ alone.o -L"$toolkit"/{lib64,lib64/stubs,nvvm/lib64} "${libraries[@]}" -ldl -lrt -pthread -o program
    LD_LIBRARY_PATH=$toolkit/nvvm/lib64 minictk run -p "$toolkit" "${stubs[@]}" -- sh -c './program && ldd ./program' > loaded
    if grep -E '^\s*lib(cu|nv|npp)' loaded | grep -vF "=> $toolkit/"; then fail "that library is not the toolkit's"; fi
  done

  case $component in
    cuda_cuobjdump) expect 0 'Function : .*twice' inside cuobjdump -sass kernel.cubin ;;
    cuda_cuxxfilt) expect 0 'twice\(float' inside cu++filt _Z5twicePf ;;
    cuda_nvcc) inside nvcc -c "$project/kernel.cu" -o kernel.o ;;
    cuda_nvdisasm) expect 0 'twice' inside nvdisasm kernel.cubin ;;
    cuda_nvprune) expect 0 'release' inside nvprune --version ;;
    cuda_sanitizer_api) expect 0 'Version' inside compute-sanitizer --version ;;
    nsight_compute) expect 0 'Version' inside ncu --version ;;
    nsight_systems) expect 0 'version' inside nsys --version ;;
    *) [[ -n $header ]] || say "$component installs; nothing more is known to try" ;;
  esac
  [[ $component == cuda_nvcc || ! -e $toolkit/bin/nvcc ]] || fail "$component brought an nvcc"
}

for release in ${MINICTK_TEST_RELEASES:-12.4.1 13.0.2}; do
  series=${release%.*}
  need_cuda "$release" "${needed[$release]}"
  source=$cuda_source

  say "$release: nvcc"
  install nvcc
  inside nvcc "$project/kernel.cu" -o program
  expect 0 "^runtime $series$" ./program
  inside nvcc -cubin "$project/kernel.cu" -o kernel.cubin

  for cmake in "$(command -v cmake)" "$(conda_program cmake)"; do
    say "$release: $("$cmake" --version | head -n 1)"
    rm -rf build
    expect 0 "uses $toolkit/bin/nvcc and $toolkit/.*/libcudart.so" inside "$cmake" -S "$project" -B build -G Ninja
    "$cmake" --build build > /dev/null
    expect 0 "^runtime $series$" inside build/kernel
  done

  meson=$(conda_program meson)
  say "$release: Meson $("$meson" --version)"
  rm -rf build
  expect 0 "dependency CUDA.* found: YES $series.*$toolkit" inside "$meson" setup build "$project"
  inside ninja -C build > /dev/null
  expect 0 '^cudaSuccess$' inside build/host
  expect 0 "^runtime $series$" inside build/kernel

  say "$release: gcc alone"
  install cudart
  gcc "$project/host.c" -I"$toolkit/include" -L"$toolkit/lib64" -lcudart -o program
  expect 0 '^cudaSuccess$' inside ./program

  say "$release: pkg-config, and a program that needs the driver"
  read -ra flags < <(inside pkg-config --cflags --libs "cudart-$series")
  gcc "$project/host.c" "${flags[@]}" -o program
  expect 0 '^cudaSuccess$' inside ./program
  read -ra flags < <(inside pkg-config --cflags --libs "cuda-$series")
  gcc "$project/driver.c" "${flags[@]}" -o program
  expect 0 '^stub$' minictk run -p "$toolkit" --stubs -- ./program
  if inside ./program 2> /dev/null | grep -q stub; then fail "the stubs are used without --stubs"; fi
  minictk run -p "$toolkit" --stubs -- gcc "$project/driver.c" -I"$toolkit/include" -lcuda -o program
  install nvjitlink
  read -ra flags < <(inside pkg-config --cflags --libs "nvjitlink-$series")
  echo 'int main(void) { return 0; }' | gcc -x c - "${flags[@]}" -o program

  [[ $series != 12.4 ]] || (
    need_conda clangxx
    say "$release: $(clang++ --version | head -n 1)"
    install clang
    # conda-forge's package lacks the program with which Clang's newer driver links.
    inside clang++ --no-offload-new-driver -x cuda --cuda-path="$toolkit" --cuda-gpu-arch=sm_80 "$project/kernel.cu" \
      -L"$toolkit/lib64" -lcudart -o program
    expect 0 "^runtime $series$" inside ./program
  )

  say "$release: the headers that a PyTorch extension includes"
  install torch
  printf '#include <%s>\n' cublas_v2.h cublasLt.h cusolverDn.h cusparse.h thrust/complex.h > extension.cu
  inside nvcc -std=c++17 -c extension.cu -o extension.o

  say "$release: a program that was built with cuBLAS and cuSOLVER starts with just the runtime files"
  echo 'int main() { cusolverDnHandle_t handle; cusolverDnCreate(&handle); int v; return cublasGetProperty({}, &v); }' >> extension.cu
  inside nvcc -std=c++17 extension.cu -lcusolver -lcublas -o libraries
  install cusolver runtime
  inside ./libraries
  expect 0 '^ok +every library finds' minictk doctor -p "$toolkit"
  minictk remove -p "$toolkit" --force nvjitlink --quiet
  rm -f "$toolkit"/lib64/libnvJitLink*
  expect 1 'missing library: libnvJitLink.so' minictk doctor -p "$toolkit"
  read -ra mend < <(grep -o 'add libnvJitLink[^ `]*' output)
  minictk "${mend[@]}" -p "$toolkit" --base-url "$source" --quiet
  add_soname_links
  expect 0 '^ok +every library finds' minictk doctor -p "$toolkit"

  for component in $(minictk components "$release" --base-url "$source" --json | jq -r '.components[].name'); do
    say "$release: $component alone"
    check_alone "$component"
  done
  rm -rf "$MINICTK_CACHE_DIR"
done

if [[ $is_standin ]]; then
  say "Nsight Compute, from conda-forge's files"
  need_conda nsight-compute --no-deps
  tree=$(dirname "$(find "$kept/nsight-compute" -maxdepth 3 -name sections -type d)")
  cp -a "$tree" nsight
  release=13.0.2 source=$work/nsight-source
  publish "$source" "$release" nsight_compute nsight
  check_alone nsight_compute
  [[ ! -e $toolkit/sections ]] || fail "Nsight's folders lie in the root"
fi
