#!/usr/bin/env bash
# The three ways in which the action finds minictk, under act.
# shellcheck source=tests/system/action/support.sh
source "$(dirname "$0")/action/support.sh"

need_packages ccache "${build_packages[@]}"
prepare_act
workflow=$fixtures/binary.yml
make_release 13.0.2 cuda_nvtx cuda_cupti
serve_isolated
[[ -z $(type -P minictk) ]] || skip "a minictk on PATH would hide the other ways"

# witness FILE NAME: writes a minictk that leaves the file $work/ran-NAME when it runs.
witness() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\ntouch "%s"\nexec "%s" "$@"\n' "$work/ran-$2" "$MINICTK" > "$1"
  chmod +x "$1"
}
only_ran() {
  [[ $(find "$work" -maxdepth 1 -name 'ran-*' -printf %f -delete) == "${1:+ran-$1}" ]] || fail "expected ${1:-none} to run"
}

witness "$work/my tools/given" given
witness "$work/path/minictk" path
witness "$work/released" asset
publish_asset "$work/released" "$checkout"
github=(--env "GITHUB_SERVER_URL=$url")

say "minictk-path comes first, then PATH"
passes twice "${github[@]}" --env "GIVEN=$work/my tools/given" --env "ON_PATH=$work/path"
only_ran given
passes twice "${github[@]}" --env "ON_PATH=$work/path"
only_ran path
expect 1 'absent is not an executable file' job twice "${github[@]}" --env GIVEN=absent
not_printed Downloading

say "the released binary is downloaded once in a job"
passes twice "${github[@]}"
only_ran asset
[[ $(grep -c /releases/download/ "$work/nginx-$port/access.log") == 1 ]] || fail "expected one download"

say "without hashes for its version, the action builds its checkout"
mv "$hashes" "$checkout/action/v0.0.0.sha256"
echo 'set(CMAKE_CXX_FLAGS_RELEASE -O0 CACHE STRING "Quicker to compile")' > "$work/quick.cmake"
export CMAKE_TOOLCHAIN_FILE=$work/quick.cmake CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1
CCACHE_DIR=$(ccache --get-config cache_dir) passes twice "${github[@]}"
printed 'Cache saved with key: minictk-build-'
tar -xOf "$(newest_entry)" .minictk-action-build/packages | grep ^libarchive || fail "the build does not list its libraries"
not_printed Downloading
only_ran ''

# From here on, an attempt to compile fails at once.
export CXX=false

say "an answer that is not the released binary is never run, and the cached build serves"
mv "$checkout/action/v0.0.0.sha256" "$hashes"
echo '# changed' >> "$asset"
for _ in 'another program' 'a login page'; do
  passes twice "${github[@]}"
  printed 'did not give the released binary \(SHA-256 [0-9a-f]{64}, not [0-9a-f]{64}'
  printed 'Using the cached build'
  only_ran ''
  echo '<html><title>Sign in</title></html>' > "$asset"
done

say "so it does if the download fails"
rm "$asset"
passes twice "${github[@]}"
printed 'could not download'
printed 'Using the cached build'
not_printed 'Cache saved'

say "the cached build serves neither a job that reads no cache nor other source"
expect 1 'minictk did not build' job twice "${github[@]}" --env RESTORE=false
echo >> "$checkout/pins/manifests.tsv"
expect 1 'minictk did not build' job twice "${github[@]}"
