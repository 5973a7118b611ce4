#!/usr/bin/env bash
# The action under act, with its cache server: installing, the environment, the cache and wrong inputs.
# shellcheck source=tests/system/action/support.sh
source "$(dirname "$0")/action/support.sh"

prepare_act
workflow=$fixtures/cases.yml
make_release 12.8.1 cuda_nvtx cuda_sanitizer_api
make_release 13.0.2 cuda_nvcc cuda_cudart cuda_cupti cuda_nvtx cuda_sanitizer_api
serve_isolated
mkdir "$work/bin"
ln -s "$MINICTK" "$work/bin/minictk"
PATH=$work/bin:$PATH
unset CUDA_PATH LD_LIBRARY_PATH

# once [NAME=VALUE]...: the job of that name, with these variables.
once() {
  local variables=(VERSION=13.0.2 'COMPONENTS=cuda_nvtx,cuda_cupti' "$@")
  job once "${variables[@]/#/--env=}"
}
saves() { printed "Cache saved with key: mini-ctk-.*$1\$"; }
archives_in_newest_entry() { tar -tf "$(newest_entry)" | grep -Ec '/packed-v2/[0-9a-f]{64}/$'; }

# hits COMMAND...: it must succeed from the cache, with no archive on the server.
hits() {
  mv "$site/archives" "$work/hidden"
  expect 0 'Hit: true' "$@"
  not_printed 'Cache saved'
  mv "$work/hidden" "$site/archives"
}

say "a miss, then a hit"
# The two bring cudart, and this release has cudart's other headers in nvcc's archive.
expect 0 'Hit: false; components: cuda_cudart,cuda_cupti,cuda_nvcc,cuda_nvtx$' once
saves -packed-v1@1
printed 'workspace \[cuda_toolkit\]'
hits once 'COMPONENTS=nvtx cupti'

say "an entry with a damaged file is mended and superseded"
mkdir entry
tar -C entry -xf "$(newest_entry)"
truncate -s -9 "$(find entry -type f -path '*/packed-v2/*' -print -quit)"
tar -C entry --zstd -cf "$(newest_entry)" .minictk-action-cache
expect 0 'Hit: false' once
saves @2
hits once

say "so is an entry that cannot be unpacked"
truncate -s 40 "$(newest_entry)"
expect 0 'Hit: false' once
saves @3
hits once

say "a cache that fails does not fail the job"
expect 0 'Hit: false' once BREAK_CACHE=1
printed 'broken on purpose'
printed 'workspace \[cuda_toolkit\]'

say "the cache's inputs"
expect 0 'Hit: false' once RESTORE=false
not_printed 'Cache saved'
expect 0 'Hit: false' once FORM=original SUFFIX=again SAVE=false
not_printed 'Cache saved'
expect 0 'Hit: false' once FORM=original SUFFIX=again RESTORE=false
saves -original-v1-again@1
hits once FORM=original SUFFIX=again

say "a failed install saves nothing and leaves nothing"
mv "$site/archives/cuda_nvtx-13.0.2.tar.xz" .
expect 1 'error.*cuda_nvtx' once SUFFIX=failed
not_printed 'Cache saved'
printed 'workspace \[\]'
mv cuda_nvtx-13.0.2.tar.xz "$site/archives"

say "the defaults, the outputs, the environment and the summary"
passes defaults
printed 'Summary - ### CUDA 13.0.2'

say "replace, then add from another release"
expect 0 'Hit: false' job add
[[ $(archives_in_newest_entry) == 1 ]] || fail "the added call's entry must hold its one component only"
hits job add

say "two toolkits in one job, and a replace that removes an earlier step's component"
passes two
printed "warning.*'replace' removed cuda_nvtx"

say "wrong inputs"
expect 1 "error.*install-mode must be 'replace' or 'add', not 'merge'" once MODE=merge
expect 1 'error.*CUDA_PATH is not set' once MODE=add
expect 1 'error.*cuda-version is not set' once VERSION=

say "spaces and shell characters stay text"
# shellcheck disable=SC2016 # nothing may expand these
odd='my cuda $(touch $PROOF) `touch $PROOF` "; touch $PROOF; " '\''; touch $PROOF; '\'' *&|>'
expect 0 'Hit: true' once "PREFIX=$work/$odd" "PROOF=$work/proof"
grep -qF "Path: $work/$odd" "$work/output" || fail "CUDA_PATH is not cuda-path"
expect 1 "error.*unknown component 'my'" once "COMPONENTS=$odd" "PROOF=$work/proof"
expect 1 'error.*touch' once "VERSION=$odd" "PROOF=$work/proof"
[[ ! -e $work/proof ]] || fail "an input was run"

say "a link as cuda-path goes and its target stays, unless the install fails"
mkdir target
echo mine > target/file
ln -s target link
mv "$site/archives" hidden
expect 1 'error.*cuda_(nvtx|cupti)' once "PREFIX=$work/link" RESTORE=false
[[ $(readlink link) == target ]] || fail "the failed install did not leave the link"
mv hidden "$site/archives"
expect 0 "Path: $work/link\$" once "PREFIX=$work/link/"
[[ ! -L link && $(ls -A target) == file ]] || fail "the link must go and its target stay"

say "a mirror's manifest needs its pin"
expect 1 'error.*does not match the built-in pin' job pinned
pin=$(sha256sum < "$site/redistrib_13.0.2.json" | cut -c 1-64)
expect 0 "Key mini-ctk-13.0.2-linux-aarch64-.*-m$pin" job pinned --env "PIN=$pin"

say "a lock file needs no manifest, and keys the cache"
locked_pin() { jq -r '.releases[0].manifest_sha256' "$work/$1"; }
minictk lock 13.0.2 -c nvtx,sanitizer --no-deps --contents --base-url "$site" -o 13.lock -q
minictk lock 12.8.1 -c nvtx --base-url "$site" -o 12.lock -q
rm "$site"/redistrib_*.json
rm -r "$work/stored"
expect 0 'Hit: false; components: cuda_nvtx,cuda_sanitizer_api$' job lock --env "LOCK=$work/13.lock" --env "PIN=$(locked_pin 13.lock)"
hits job lock --env "LOCK=$work/13.lock" --env "PIN=$(locked_pin 13.lock)"
expect 0 'Hit: false; components: cuda_nvtx$' job lock --env "LOCK=$work/12.lock" --env "PIN=$(locked_pin 12.lock)"

say "a link in the place of the cache's folder is not followed"
passes planted --env "LOCK=$work/12.lock" --env "PIN=$(locked_pin 12.lock)" --env "TARGET=$work/target"
[[ $(ls -A target) == file ]] || fail "the link's target was changed"
