#!/usr/bin/env bash
# Usage: MINICTK=BINARY tests/formats/write-sample.sh
# Has a release's binary write all that users store, from a made-up CUDA, and packs that as written-by-VERSION.tar.xz.
# tests/cli/released_data_posix.cpp opens each such file. They are never edited.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/../system/support.sh"

version=$(minictk --version | cut -d ' ' -f 2)
mkdir sample
for component in cuda_nvrtc cuda_cupti; do
  mkdir -p "$component"/{include,lib}
  echo "$component" | tee "$component"/{LICENSE,"include/$component.h","lib/lib$component.so.13"} > /dev/null
  ln -s "lib$component.so.13" "$component/lib/lib$component.so"
  for release in 12.99.0 13.99.0; do publish sample/source "$release" "$component" "$component"; done
done
cd sample
export MINICTK_CACHE_DIR=$PWD/cache
request=(13.99.0 -c 'nvrtc,cupti' --host-platform linux-64 --mirror source --pins pins.tsv)
minictk pins add 13.99.0 --pins pins.tsv --mirror source
minictk install "${request[@]}" -p toolkit
minictk install "${request[@]}" -p "$work/unused" --cache-dir original-cache --cache-form original
minictk lock "${request[@]}" --contents -o plain.lock
minictk mirror "${request[@]}" -o mirror
(
  mkdir project && cd project
  minictk init 13.99.0 -c nvrtc,cupti --host-platform linux-64 --mirror ../mirror --pins ../pins.tsv --prefix cuda_toolkit
  minictk install --pins ../pins.tsv --host-platform linux-64
  minictk mirror -o ../mirror --mirror ../source --pack
  minictk env --cuda 13.99.0 -c nvrtc,cupti --mirror ../mirror --pins ../pins.tsv > /dev/null
)
minictk pins add 12.99.0 --pins pins.tsv --mirror source
(
  mkdir two-releases && cd two-releases
  minictk init 13.99.0,12.99.0 -c nvrtc,cupti --host-platform linux-64 --pins ../pins.tsv
  minictk env --mirror ../source > /dev/null
  minictk env --mirror ../source --cuda 12.99 > /dev/null
  rm .minictk/cuda # it has this machine's path
)
find cache -name project -delete # so do these
tar --sort=name --owner=0 --group=0 -cJf "$root/tests/formats/written-by-$version.tar.xz" .
