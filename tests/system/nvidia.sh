# shellcheck shell=bash
# NVIDIA's files for the system tests; support.sh sources this. They come from the folder MINICTK_TEST_MIRROR, which
# `minictk mirror` has filled, as scripts/fill-test-mirror has it do. Without that folder they come from a stand-in: NVIDIA's
# binaries from conda-forge, repacked by a tool that is not part of the project.
# shellcheck disable=SC2154,SC2034 # `kept`, `root` and `work` are support.sh's, and the results are for the caller

shared=${MINICTK_SHARED:-$root/../shared}
[[ -z ${MINICTK_TEST_MIRROR:-} ]] || MINICTK_TEST_MIRROR=$(realpath "$MINICTK_TEST_MIRROR")

# is_pinned FILE: whether it is one of NVIDIA's own manifests.
is_pinned() { [[ -f $1 ]] && grep -q "$(sha256_of "$1")" "$root/pins/manifests.tsv"; }

mirror_lacks() { fail "$MINICTK_TEST_MIRROR lacks $*; scripts/fill-test-mirror adds what the suites need"; }

# view_of_mirror VERSION [COMPONENTS]: makes `cuda_source` a folder of links to the mirror's archives of that release: those of the
# default components or, if COMPONENTS are required, all of them. Like a stand-in's, its manifest lists only what is there.
view_of_mirror() {
  local manifest=$MINICTK_TEST_MIRROR/redistrib_$1.json name path
  [[ -f $manifest ]] || mirror_lacks "CUDA $1"
  need_packages jq
  mkdir -p "$cuda_source"
  minictk lock "$1" ${2:+-c "$2"} --base-url "$MINICTK_TEST_MIRROR" --no-cache --output - 2> "$work/output" > "$work/needed.json" ||
    fail "$(< "$work/output")"
  while read -r path; do
    [[ -f $MINICTK_TEST_MIRROR/$path ]] || mirror_lacks "$path"
  done < <(jq -r '.platforms[][].relative_path' "$work/needed.json")
  jq -r 'to_entries[] | "\(.key) \(.value | .. | .relative_path? // empty)"' "$manifest" | while read -r name path; do
    [[ -f $MINICTK_TEST_MIRROR/$path ]] || continue
    [[ ${2:-} ]] || grep -q "\"name\": \"$name\"" "$work/needed.json" || continue
    mkdir -p "$cuda_source/${path%/*}"
    ln -sf "$MINICTK_TEST_MIRROR/$path" "$cuda_source/$path"
    echo "$path"
  done > "$work/linked"
  jq --rawfile linked "$work/linked" '($linked | split("\n")) as $paths
    | walk(if type == "object" and has("relative_path") and (.relative_path | IN($paths[]) | not) then empty else . end)
    | with_entries(select(.value | type != "object" or ([.. | .relative_path? // empty] | length > 0)))' \
    "$manifest" > "$cuda_source/redistrib_$1.json"
}

# manifest_from_table VERSION: prints the names, versions and paths of a release's components, with no hashes.
manifest_from_table() {
  need_packages jq
  jq -Rn --arg release "$1" '[inputs | split("\t") | select(.[2] // "" | split(" ") | index($release)) | {(.[0]): {
      name: .[0], license: "CUDA Toolkit", version: .[1],
      "linux-x86_64": {relative_path: "\(.[0])/linux-x86_64/\(.[0])-linux-x86_64-\(.[1])-archive.tar.xz"}}}] | add' "$root/pins/versions.tsv"
}

make_standin() {
  [[ ! -f $cuda_source/redistrib_$1.json ]] || return 0
  [[ -x $shared/tools/make-standin ]] ||
    skip "NVIDIA's files are not here: fill a folder with scripts/fill-test-mirror, and name it in MINICTK_TEST_MIRROR"
  command -v micromamba > /dev/null || skip "make-standin needs micromamba"
  need_packages xz-utils patch
  local tool=$shared/tools/make-standin
  if [[ ! -f $shared/manifests/cuda/redistrib_$1.json ]]; then
    # The tool starts from the manifest beside it. Where NVIDIA's is not at hand, a copy gets one made from the table of versions.
    tool=$work/standin-tool/tools/make-standin
    install -D "$shared/tools/make-standin" "$tool"
    manifest_from_table "$1" | install -D /dev/stdin "$work/standin-tool/manifests/cuda/redistrib_$1.json"
  fi
  "$tool" "$cuda_source" "$1" --fast ${2:+--components "$2"} > /dev/null
}

# need_cuda VERSION [COMPONENTS]: sets `cuda_source` to a folder that serves that release with NVIDIA's real binaries: the
# default components, or else at least the listed ones. Sets `is_standin` unless the archives are as NVIDIA packed them.
need_cuda() {
  is_standin=yes
  if [[ ${MINICTK_TEST_MIRROR:-} ]]; then
    cuda_source=$work/from-mirror/$1${2:+-whole}
    view_of_mirror "$@"
    if is_pinned "$MINICTK_TEST_MIRROR/redistrib_$1.json"; then is_standin=''; fi
  else
    cuda_source=$kept/standin-$1${2:+-whole}
    one_at_a_time "${cuda_source##*/}" make_standin "$@"
  fi
}

add_arm_archives() {
  ! grep -q linux-sbsa "$cuda_source/redistrib_12.4.1.json" || return 0
  [[ -z ${MINICTK_TEST_MIRROR:-} ]] || mirror_lacks "CUDA 12.4.1's archives for linux-aarch64"
  "$shared/tools/add-arm-standin" "$cuda_source"
}

# As need_cuda 12.4.1, with archives for Arm servers too.
need_arm_cuda() {
  need_cuda 12.4.1
  one_at_a_time standin-12.4.1 add_arm_archives
}

# need_pinned_manifest VERSION: sets `pinned_manifest` to NVIDIA's own manifest of that release. Returns 1 if there is none.
need_pinned_manifest() {
  for pinned_manifest in "${MINICTK_TEST_MIRROR:-/nonexistent}/redistrib_$1.json" "$shared/manifests/cuda/redistrib_$1.json"; do
    if is_pinned "$pinned_manifest"; then return 0; fi
  done
  echo "NVIDIA's own manifest of CUDA $1 is not here" >> "${MINICTK_TEST_SKIP_FILE:-/dev/stdout}"
  return 1
}
