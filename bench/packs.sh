# shellcheck shell=bash
# The rows of bench/run that are about packed mirrors.
# shellcheck disable=SC2154 # the variables are those of bench/run

# A stand-in's manifest is not NVIDIA's, so every use of its lock file needs its pin.
declare -A pin_of
# lock_as FILE FOLDER [FLAGS]
lock_as() {
  pin_of[$1]=$(sha256_of "$2/redistrib_$version.json")
  minictk lock "$version" --host-platform linux-64 --no-cache -q -o "$1" --mirror "$2" --manifest-sha256 "${pin_of[$1]}" "${@:3}"
}
# pack FILE FOLDER OUTPUT_FOLDER
pack() { minictk mirror --lock "$1" --manifest-sha256 "${pin_of[$1]}" --mirror "$2" -o "$3" --pack -q; }
# with_lock COMMAND FILE [FLAGS]: gives the command the words that install a lock file from the server started last.
with_lock() {
  "$1" install --lock "$2" --manifest-sha256 "${pin_of[$2]}" --host-platform linux-64 --prefix toolkit --quiet \
    --mirror "$url" "${@:3}"
}
from_lock() { with_lock "$MINICTK" "$@"; }
megabytes_served() { awk '{ sum += $10 } END { print sum / 1e6 }' "nginx-$port/access.log"; }

lock_as default.lock "$mirror"
packing=$(seconds 1 : pack default.lock "$mirror" packed)
row "\`mirror --pack\`" "$packing" "\`--no-cache\`" "$uncached" s 'at most' 15
row 'size of those packs' "$(megabytes packed/packed-v2)" 'the archives' "$(awk '{ n += $1 } END { print n / 1e6 }' archives)" MB 'at most'
serve "$work/packed"

if [[ $version == 12.8.1 ]]; then
  CONDA_PKGS_DIRS=$kept/conda-packages micromamba create -qy --no-deps --download-only -p "$work/unused" -c conda-forge \
    --file "$root/bench/conda-packages.txt" > /dev/null
  mkdir -p packed/conda/linux-64
  find "$kept/conda-packages" -name '*.conda' -exec cp -t packed/conda/linux-64 {} +
  {
    echo @EXPLICIT
    for package in packed/conda/linux-64/*; do echo "$url/${package#packed/}#$(sha256_of "$package")"; done
  } > explicit.txt
  mamba_from() { CONDA_PKGS_DIRS=$work/cache micromamba create -qy --no-rc -r "$work/cache/root" -p "$work/toolkit" --file "$1"; }
  mamba() { mamba_from explicit.txt; }
  in_turn "$short_runs" 'cold from_lock default.lock' 'cold mamba'
  read -r ours theirs < medians
  row 'cold, from a packed mirror' "$ours" micromamba "$theirs" s 'at most' 0.8
  linking=$(seconds "$short_runs" fresh mamba)
  cold && from_lock default.lock
  in_turn "$short_runs" 'fresh from_lock default.lock' ': zstd_floor'
  read -r warm decoding < medians
  row 'from those packs in the cache' "$warm" 'micromamba, warm' "$linking" s 'at most'
  row 'the same' "$warm" 'the zstd floor' "$decoding" s 'at most' 1.3
  # shellcheck source=bench/sharing.sh
  source "$root/bench/sharing.sh"
fi

if [[ ${SMALL:-} ]]; then
  lock_as small.lock "$SMALL" -c all
  lock_as small-packed.lock "$SMALL" -c all
  pack small-packed.lock "$SMALL" packed-small
  need_packages libnginx-mod-http-echo
  NGINX_MODULE=http_echo serve "$work/packed-small" "location / { echo_sleep 0.08; echo_exec @file; } location @file {}"
  in_turn "$short_runs" 'cold from_lock small-packed.lock' 'cold from_lock small.lock'
  read -r ours theirs < medians
  row "$(jq '.platforms[] | length' small.lock) small components from a packed mirror, at 80 ms a request" "$ours" \
    'from its archives' "$theirs" s 'at most' 1
fi

[[ ${LARGE:-} ]] || return 0
large=(-c 'mini,cublas,cufft,curand,cusolver,cusparse')
archive_megabytes() { jq '[.platforms[][].size] | add / 1e6' "$1"; }
lock_as large.lock "$LARGE" "${large[@]}"
pack large.lock "$LARGE" packed-large
# Locking again over a copy keeps the packs' hashes.
cp large.lock cublas.lock && lock_as cublas.lock "$LARGE" -c cublas --no-deps
cp large.lock build.lock && lock_as build.lock "$LARGE" "${large[@]}" --files build
serve "$work/packed-large"

cold && from_lock build.lock
row "large, \`--files build\`: fetched from a packed mirror" "$(megabytes_served)" \
  'the archives' "$(archive_megabytes large.lock)" MB 'at most' 0.55
cold
env GITHUB_{ENV,PATH,OUTPUT}=/dev/null GITHUB_WORKSPACE="$work/staging" INPUT_SAVE_CACHE=true INPUT_CUDA_PATH=toolkit \
  INPUT_CUDA_VERSION="$version" INPUT_CUDA_COMPONENTS="${large[1]}" INPUT_FILES=build INPUT_REDIST_BASE_URL="$url" \
  "$MINICTK" action install > action.log 2>&1 || fail "the action's step: $(< action.log)"
row "the same: the action's entry, made of the archives" "$(megabytes staging)" \
  'the archives' "$(archive_megabytes large.lock)" MB 'at most' 0.55
row 'cuBLAS alone, from a packed mirror' "$(seconds "$runs" cold from_lock cublas.lock)" \
  'its xz archive' "$(seconds 1 cold from_lock cublas.lock --no-cache --cache-form original)" s 'at least' 6
row 'large: peak memory, from a packed mirror' "$(cold && with_lock peak_of large.lock)" 'the budget' 600 MB 'at most' 1
lock_as plain.lock "$LARGE" "${large[@]}"
row 'large: peak memory, filling the cache' "$(cold && with_lock peak_of plain.lock)" 'the budget' 600 MB 'at most' 1
