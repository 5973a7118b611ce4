# shellcheck shell=bash
# The rows of bench/run that are about shared projects.
# shellcheck disable=SC2154 # the variables are those of bench/run and bench/packs.sh

new_project first "$version" "$mirror/redistrib_$version.json" --mirror "$url"
(cd first && minictk mirror -o ../packed --pack -q)
cp -r first second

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
row 'a second shared project' "$ours" 'micromamba, warm' "$theirs" s 'at most' 0.4
row 'its disk' "$(awk "BEGIN { print $with_second - $with_first }")" "the first's" \
  "$(awk "BEGIN { print $with_first - $before }")" MB 'at most' 0.01

# The same against micromamba at its fastest. It hashes the target of each link that it makes, if that target is
# there yet: 660 MB with the packages in the order of their names, as above, but 28 MB in the reverse order.
{
  echo @EXPLICIT
  sed -n "s|^$url/|file://$work/packed/|p" explicit.txt | sort -r
} > local.txt
fresh && mamba_from local.txt
new_folder() { folder=$(mktemp -d -p "$work") && cp first/* "$folder"; }
in_new_folder() { in_project "$folder"; }
in_turn 3 'new_folder in_new_folder' 'fresh mamba_from local.txt'
read -r ours theirs < bests
row 'a second shared project, best of three' "$ours" 'micromamba, warm, from a folder, in its best order' "$theirs" s 'at most' 0.4

in_turn 21 ': in_project second' ': mamba_run'
read -r ours theirs < medians
row "\`run -- true\` in a shared project" "$ours" "\`micromamba run\`" "$theirs" s 'at most' 0.5

# The other branch has a made-up release, since only the way back is timed.
mkdir -p other-release/include
touch other-release/include/cuda.h
publish packed 13.0.2 cuda_cudart other-release
new_project other 13.0.2 packed/redistrib_13.0.2.json -c cudart --mirror "$url"
there_and_back() { cp other/* second && in_project second && cp first/* second; }
in_turn 21 'there_and_back in_project second' ': mamba_run'
read -r ours theirs < medians
row "\`run -- true\` on going back to a release" "$ours" "\`micromamba run\`" "$theirs" s 'at most' 2
