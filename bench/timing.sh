# shellcheck shell=bash
# Timing and tables, for every benchmark. MINICTK names the binary; by default it is the one that scripts/release builds.
# shellcheck disable=SC2034 # the variables are for the benchmarks

if [[ -z ${MINICTK:-} ]]; then
  MINICTK=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")/dist/minictk-linux-x86_64
  [[ -x $MINICTK ]] || "${MINICTK%/dist/*}/scripts/release" linux-x86_64 >&2
fi
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tests/system/support.sh"
export LC_ALL=C
runs=${RUNS:-5}
short_runs=$((2 * runs + 1)) # for what takes a second or two
jobs=$(nproc)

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

# in_turn RUNS "PREPARE COMMAND..."...: as `seconds` for each, on one line of ./medians. Their runs alternate, so that a
# machine whose speed drifts slows all alike. The shortest times go to ./bests in the same way.
in_turn() {
  local round which words
  for ((round = 0; round < $1; round++)); do
    for ((which = 2; which <= $#; which++)); do
      read -ra words <<< "${!which}"
      printf '%s ' "$which"
      seconds 1 "${words[@]}"
    done
  done > turns
  sort -k 1,1n -k 2,2g turns | awk -v runs="$1" '
    (NR - 1) % runs == int(runs / 2) { printf "%s ", $2 } END { print "" }' > medians
  sort -k 1,1n -k 2,2g turns | awk '!seen[$1]++ { printf "%s ", $2 } END { print "" }' > bests
}

heading() {
  echo "$(grep -m 1 'model name' /proc/cpuinfo | cut -d : -f 2 | xargs), $jobs cores; $1; medians of $runs"
  printf '\n| Case | minictk | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|\n'
}

# row CASE OURS BASELINE_NAME THEIRS UNIT "at most"|"at least" [TARGET]: "at least" is a speed-up, "at most" a cost.
row() {
  awk -v name="$1" -v ours="$2" -v baseline="$3" -v theirs="$4" -v unit="$5" -v bound="$6" -v target="${7:-}" '
  function shown(number) { return sprintf(number < 1000 ? "%.3g" : "%.0f", number) }
  BEGIN {
    if (ours == "" || theirs == "") exit 1
    faster = bound == "at least"
    ratio = faster ? theirs / ours : ours / theirs
    met = (faster ? ratio >= target : ratio <= target) ? "yes" : "no"
    printf "| %s | %s %s | %s, %s %s | %." (ratio < 0.1 ? 3 : 2) "f x%s | %s |\n", name, shown(ours), unit, baseline, shown(theirs), unit,
      ratio, faster ? " as fast" : "", target == "" ? "none |" : bound " " target " x | " met
  }'
}
