# shellcheck shell=bash
# The rows of bench/run that are about shared projects.
# shellcheck disable=SC2154 # the variables are those of bench/run and bench/packs.sh

mkdir first
(cd first && minictk init "$version" --shared --mirror "$url" -q && minictk lock --manifest-sha256 "$pin" -q &&
  minictk mirror -o ../packed --pack -q)
cp -r first second
in_project() { env -C "$1" "$MINICTK" run --locked -q -- true; }

in_turn "$short_runs" 'cold in_project first' 'cold mamba'
read -r ours theirs < medians
row 'the first shared project, from a packed mirror' "$ours" micromamba "$theirs" s 'at most' 0.6

# du counts a file once, however many links it has.
disk() { du -sk cache | awk '{ print $1 * 1024 / 1e6 }'; }
before=$(disk)
in_project first
with_first=$(disk)
in_project second
with_second=$(disk)
its_toolkit=$(env -C second "$MINICTK" env --json | jq -r .CUDA_PATH)
no_second() { rm -rf "${its_toolkit%/*}"; }
in_turn "$short_runs" 'no_second in_project second' 'fresh mamba'
read -r ours theirs < medians
row 'a second shared project' "$ours" 'micromamba, warm' "$theirs" s 'at most' 0.5
row 'its disk' "$(awk "BEGIN { print $with_second - $with_first }")" "the first's" \
  "$(awk "BEGIN { print $with_first - $before }")" MB 'at most' 0.01

# The other branch has a made-up release, since only the way back is timed.
mkdir -p other-release/include other
touch other-release/include/cuda.h
publish packed 13.0.2 cuda_cudart other-release
(cd other && minictk init 13.0.2 -c cudart --shared --mirror "$url" -q &&
  minictk lock --manifest-sha256 "$(sha256_of ../packed/redistrib_13.0.2.json)" -q)
there_and_back() { cp other/* second && in_project second && cp first/* second; }
in_turn 21 'there_and_back in_project second' ": micromamba run -p $kept/zstd true"
read -r ours theirs < medians
row "\`run -- true\` on going back to a release" "$ours" "\`micromamba run\`" "$theirs" s 'at most' 2
