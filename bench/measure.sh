# shellcheck shell=bash
# What the benchmarks that install a release share.
# shellcheck disable=SC2034 # the variables are for the benchmarks

mirror=$(realpath "${1:?Give a folder that holds a manifest and its archives, and optionally the version.}")
# shellcheck source=bench/timing.sh
source "$(dirname "${BASH_SOURCE[0]}")/timing.sh"
need_packages jq xz-utils time

version=${2:-$(find "$mirror/" -maxdepth 1 -name 'redistrib_*.json' | sed 's/.*redistrib_//; s/\.json$//' | sort -V | tail -n 1)}
[[ -f $mirror/redistrib_$version.json ]] || fail "$mirror has no manifest for CUDA ${version:-of any version}"
pin=$(sha256_of "$mirror/redistrib_$version.json")

# Lines of SIZE SHA256 PATH NAME for the default components, largest first.
minictk lock "$version" --mirror "$mirror" --manifest-sha256 "$pin" --host-platform linux-64 --no-cache -q -o - |
  jq -r '.platforms[][] | "\(.size) \(.sha256) \(.relative_path) \(.name)"' | sort -rn > archives

# new_project FOLDER VERSION MANIFEST [FLAGS]: makes a project that pins the manifest, and locks it.
new_project() {
  mkdir "$1"
  echo "cuda $2 $(sha256_of "$3")" > "$1/pins.tsv"
  (cd "$1" && minictk init "$2" --pins pins.tsv -q "${@:4}" && minictk lock -q)
}
in_project() { env -C "$1" "$MINICTK" run --locked -q -- true; }
# Both sides go through `env`.
mamba_run() { env micromamba run -p "$kept/zstd" true; }
