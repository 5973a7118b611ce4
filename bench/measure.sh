# shellcheck shell=bash
# What the benchmarks share. MINICTK names the binary; by default it is the one that scripts/release builds.
# shellcheck disable=SC2034 # the variables are for the benchmarks

mirror=$(realpath "${1:?Give a folder that holds a manifest and its archives, and optionally the version.}")
if [[ -z ${MINICTK:-} ]]; then
  MINICTK=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")/dist/minictk-linux-x86_64
  [[ -x $MINICTK ]] || "${MINICTK%/dist/*}/scripts/release" linux-x86_64 >&2
fi
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tests/system/support.sh"
export LC_ALL=C
need_packages jq xz-utils time

version=${2:-$(find "$mirror/" -maxdepth 1 -name 'redistrib_*.json' | sed 's/.*redistrib_//; s/\.json$//' | sort -V | tail -n 1)}
[[ -f $mirror/redistrib_$version.json ]] || fail "$mirror has no manifest for CUDA ${version:-of any version}"
pin=$(sha256_of "$mirror/redistrib_$version.json")
runs=${RUNS:-3}
jobs=$(nproc)

# Lines of SIZE SHA256 PATH NAME for the default components, largest first.
minictk lock "$version" --mirror "$mirror" --manifest-sha256 "$pin" --host-platform linux-64 --no-cache -q -o - |
  jq -r '.platforms[][] | "\(.size) \(.sha256) \(.relative_path) \(.name)"' | sort -rn > archives

# seconds RUNS PREPARE COMMAND...: prints the median wall time. PREPARE runs untimed before each run, and so does
# sync, so that no run pays for another's writes.
seconds() {
  local run start
  for ((run = 0; run < $1; run++)); do
    $2
    sync
    start=$EPOCHREALTIME
    "${@:3}" > /dev/null || fail "${*:3}"
    echo "$start $EPOCHREALTIME"
  done > samples
  awk '{ print $2 - $1 }' samples | sort -g | sed -n "$(($1 / 2 + 1))p"
}

heading() {
  echo "$(grep -m 1 'model name' /proc/cpuinfo | cut -d : -f 2 | xargs), $jobs cores; $1; medians of $runs"
  printf '\n| Case | minictk | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|\n'
}

# row CASE OURS BASELINE_NAME THEIRS UNIT "at most"|"at least" TARGET: "at least" is a speed-up, "at most" a cost.
row() {
  awk -v name="$1" -v ours="$2" -v baseline="$3" -v theirs="$4" -v unit="$5" -v bound="$6" -v target="$7" 'BEGIN {
    faster = bound == "at least"
    ratio = faster ? theirs / ours : ours / theirs
    printf "| %s | %.3g %s | %s, %.3g %s | %.2f x%s | %s %s x | %s |\n", name, ours, unit, baseline, theirs, unit,
      ratio, faster ? " as fast" : "", bound, target, (faster ? ratio >= target : ratio <= target) ? "yes" : "no"
  }'
}
