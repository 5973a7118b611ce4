#!/usr/bin/env bash
# What the workflows do with NVIDIA's server, from a loopback server: they fill a folder, and run a suite with nothing but that folder.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

mkdir source
need_arm_cuda
cp -rs "$cuda_source/." source
for release in 12.8.1 13.0.2 13.2.0; do
  need_cuda "$release"
  cp -rs "$cuda_source/." source
done
mkdir -p cudnn/include
touch cudnn/include/cudnn.h
publish source/cudnn 9.20.0 cudnn cudnn linux-x86_64 cuda13
serve "$work/source"
export MINICTK MINICTK_SHARED=$work/nothing MINICTK_TEST_CACHE=$work/nothing MINICTK_TEST_RELEASES=13.0.2
unset MINICTK_TEST_MIRROR

say "with no files, a suite is skipped, and under --strict it fails"
expect 0 '^toolkit .* skipped: .*fill-test-mirror' "$root/scripts/test" toolkit
expect 1 '^toolkit .* FAILED, since it was skipped' "$root/scripts/test" --strict toolkit

say "with the folder, it passes"
MINICTK_BASE_URL=$url expect 0 Mirrored "$root/scripts/fill-test-mirror" "$work/mirror"
export MINICTK_TEST_MIRROR=$work/mirror
expect 0 '^toolkit .* passed$' "$root/scripts/test" --strict toolkit

say "a folder that lacks an archive is a failure, and no reason to skip"
rm mirror/libnvvm/linux-x86_64/*13.0*
expect 1 'lacks libnvvm/' "$root/scripts/test" toolkit
