#!/usr/bin/env bash
# What `doctor` finds in a real toolkit: a good one, one that lacks a component, and a compiler that is too new.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_cuda 13.0.2
minictk install 13.0.2 --base-url "$cuda_source" -c nvcc --quiet
expect 0 '^ok +nvcc compiles and links' minictk doctor

say "a driver that is too old, as a mock of nvidia-smi reports it"
mkdir mock
printf '#!/bin/sh\necho "| NVIDIA-SMI 550.54   Driver Version: 550.54   CUDA Version: 12.4     |"\n' > mock/nvidia-smi
chmod +x mock/nvidia-smi
PATH=$work/mock:$PATH expect 1 'driver is too old: it supports CUDA 12.4' minictk doctor

say "no host compiler"
expect 1 'no working host compiler' env PATH=/nowhere "$MINICTK" doctor

say "a host compiler that is too new: CUDA 13.0 stops at GCC 15"
(
  need_conda gxx
  (($(g++ -dumpversion | cut -d . -f 1) > 15)) || fail "conda-forge's g++ is not new enough for this test"
  expect 0 '^ok +nvcc compiles and links .* with /usr/bin/' minictk doctor
  export NVCC_CCBIN=g++
  expect 1 "host compiler is too new.* it tried $kept/gxx/bin/g" minictk doctor
  eval "$(grep -o 'export NVCC_PREPEND_FLAGS=.*' output)"
  minictk run -- nvcc "$root/tests/system/consumers/kernel.cu" -o kernel
  expect 0 '^ok +nvcc compiles and links' minictk doctor
  unset NVCC_PREPEND_FLAGS
  CUDAHOSTCXX=/usr/bin/g++ expect 0 '^ok +nvcc compiles and links .* with /usr/bin/g\+\+' minictk doctor
)

say "a driver of an older minor"
need_cuda 12.8.1
minictk install 12.8.1 --base-url "$cuda_source" -c nvcc --quiet -p twelve
PATH=$work/mock:$PATH expect 0 '^warning +.*but not its PTX' minictk doctor -p twelve
need_cuda 13.0.2

say "an --exclude that breaks nvcc, and the hint mends it"
minictk install 13.0.2 --base-url "$cuda_source" -c nvcc --quiet --exclude '*.a'
expect 1 "exclusion '\*.a' left out" minictk doctor
grep -q 'minictk install 13.0.2 --mode add -c cuda_cudart' output || fail "no hint"
minictk install 13.0.2 --mode add -c cuda_cudart --base-url "$cuda_source" --quiet
expect 0 '^ok +nvcc compiles and links' minictk doctor

say "a missing component, and the hint mends it"
minictk remove libnvvm --force
expect 1 'missing component: libnvvm \(needed by cuda_nvcc\)' minictk doctor
grep -q 'minictk add libnvvm' output || fail "no hint"
minictk add libnvvm --base-url "$cuda_source" --quiet
expect 0 '^ok +nvcc compiles and links' minictk doctor
