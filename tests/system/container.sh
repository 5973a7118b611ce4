#!/usr/bin/env bash
# Builds packaging/'s Containerfiles and the documented later layer with buildah, and compiles a kernel in the result.
# shellcheck source=tests/system/support.sh
source "$(dirname "$0")/support.sh"
# shellcheck source=tests/system/rootfs.sh
source "$root/tests/system/rootfs.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

[[ $HOSTTYPE == x86_64 ]] || skip "the stand-in's nvcc is for x86-64"
need_rootfs
need_packages buildah
need_arm_cuda
arm_source=$cuda_source
need_cuda 13.0.2
need_dist linux-x86_64
(
  flock 9
  [[ ! -d $kept/rootfs-g++ ]] || exit 0
  rm -rf --one-file-system "$kept/rootfs-g++.partial"
  cp -a "$rootfs" "$kept/rootfs-g++.partial"
  install_in_root "$kept/rootfs-g++.partial" g++
  mv "$kept/rootfs-g++.partial" "$kept/rootfs-g++"
) 9> "$kept/rootfs-g++.lock"

# buildah keeps cache mounts under TMPDIR.
mkdir tmp context
export TMPDIR=$work/tmp BUILDAH_ISOLATION=chroot
buildah() { command buildah --storage-driver vfs --root "$work/storage" --runroot "$work/run" "$@"; }
build() { buildah build --pull-never "$@" > build.log 2>&1 || fail "buildah build $*: $(tail -n 30 build.log)"; }
start() { buildah from --pull-never --name "$1" "$2" > /dev/null; }

# import_root FOLDER IMAGE
import_root() {
  start import scratch
  cp -a "$1/." "$(buildah mount import)"
  buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin import
  buildah commit --quiet --rm import "$2" > /dev/null
}
import_root "$rootfs" bare
import_root "$kept/rootfs-g++" compiler

cp -r "$root/packaging" .
mkdir dist && cp "$dist/minictk-linux-x86_64" dist
# as_documented N FLAGS: the guide's Nth build, with flags that name a local base and source.
as_documented() {
  local words
  read -ra words < <(example guide/image.md sh | sed -n "$1s/^buildah build //p")
  build "${@:2}" "${words[@]}"
}

say "one image holds just the binary and the certificates"
as_documented 1 --build-arg BASE=bare
start tool minictk
files=$(buildah mount tool)
[[ $(find "$files" ! -type d -printf '%P\n' | sort | xargs) == 'etc/ssl/cert.pem usr/local/bin/minictk' ]] ||
  fail "the image holds: $(find "$files")"
expect 0 'BEGIN CERTIFICATE' cat "$files/etc/ssl/cert.pem"
serve "$cuda_source"
source=(--build-arg "MINICTK_BASE_URL=$url")
expect 0 cuda_cudart buildah run tool /usr/local/bin/minictk install 13.0.2 -c cudart -p /cuda --base-url "$url"

say "the other bootstraps a toolkit"
toolkit=(-f "$root/packaging/Containerfile" --build-arg COMPONENTS=nvcc "${source[@]}")
as_documented 2 --build-arg BASE=compiler "${source[@]}"
requests=nginx-$port/access.log
expect 0 'cuda_nvcc.*\.tar\.xz' cat "$requests"

say "a second build, on a base with no compiler, takes every archive from the cache mount"
: > "$requests"
build "${toolkit[@]}" --build-arg BASE=bare --target bootstrap context
expect 0 'redistrib_13\.0\.2\.json' cat "$requests"
if grep '\.tar\.xz' "$requests"; then fail "it fetched archives again"; fi

say "a later layer adds a component"
example guide/image.md dockerfile > context/Containerfile
build "${source[@]}" -t profiling context
start result profiling
expect 0 cuda_profiler_api buildah run result minictk list -p /usr/local/cuda
buildah run result minictk verify -p /usr/local/cuda
[[ -z $(find "$(buildah mount result)/var/cache" -path '*/minictk/*') ]] || fail "the cache is in the image"

say "the result compiles and links a kernel"
cat > "$(buildah mount result)/kernel.cu" << 'END'
#include <cuda_profiler_api.h>
#include <cstdio>
__global__ void twice(int* value) { *value *= 2; }
int main(int argc, char**) {
    if (argc > 1 && cudaProfilerStart() == cudaSuccess) twice<<<1, 1>>>(nullptr);
    std::printf("built for %d\n", CUDART_VERSION);
}
END
expect 0 '^built for 13000$' buildah run result sh -c 'nvcc /kernel.cu -o /kernel && /kernel'
# shellcheck disable=SC2016 # for the container's shell to expand
expect 0 '^/usr/local/cuda cuda>=13.0$' buildah run result sh -c 'echo "$CUDA_PATH" "$NVIDIA_REQUIRE_CUDA"'
expect 0 '^/usr/local/cuda/lib64:/usr/local/nvidia/lib64$' buildah run result printenv LD_LIBRARY_PATH

say "it finds a driver where GKE mounts one"
mkdir -p driver/{bin,lib64}
echo 'const char* name(void) { return "mounted"; }' | gcc -shared -fPIC -x c - -o driver/lib64/libnvidia-ml.so
echo 'const char* name(void); int puts(const char*); int main(void) { puts(name()); }' |
  gcc -x c - -Ldriver/lib64 -lnvidia-ml -o driver/bin/nvidia-smi
expect 0 '^mounted$' buildah run -v "$work/driver:/usr/local/nvidia" result sh -c nvidia-smi

say "a program that was built there runs in the runtime image"
buildah run result nvcc -cudart shared /kernel.cu -o /kernel
as_documented 3 --build-arg BASE=bare "${source[@]}"
start slim runtime
files=$(buildah mount slim)
cp "$(buildah mount result)/kernel" "$files/"
expect 0 '^built for 13000$' buildah run slim /kernel
[[ ! -e $files/usr/local/cuda/include && ! -e $files/usr/local/cuda/bin ]] || fail "it has headers or programs"
expect 0 '^compute,utility$' buildah run slim printenv NVIDIA_DRIVER_CAPABILITIES

say "an image for Arm builds with no emulation: its base has no program at all"
start import scratch
buildah config --arch arm64 import
buildah commit --quiet --rm import empty-arm > /dev/null
serve "$arm_source"
build -f "$root/packaging/Containerfile" --build-arg TARGETPLATFORM=linux/arm64 --target runtime -t arm \
  --build-arg={BASE=empty-arm,BOOTSTRAP_BASE=bare,CUDA_VERSION=12.4.1,REQUIRE_CUDA=12.4,COMPONENTS=nvcc,"MINICTK_BASE_URL=$url"} context
expect 0 arm64 buildah inspect --type image --format '{{.OCIv1.Architecture}}' arm
expect 0 'NVIDIA_REQUIRE_CUDA=cuda>=12.4' buildah inspect --type image --format '{{.OCIv1.Config.Env}}' arm
buildah from --pull-never --arch arm64 --name for-arm arm > /dev/null
expect 0 AArch64 readelf -h "$(buildah mount for-arm)/usr/local/cuda/lib64/libcudart.so.12"
