#!/usr/bin/env bash
# A mirror serves its archives and its packs to fifty clients at once, from nginx and from an S3-compatible store.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_cuda 13.0.2
need_conda rclone
# Clients take a small archive as it is, so one component is made just large enough for its pack to be used.
cp -rs "$cuda_source" source
mkdir -p nvtx/lib
head -c 3M /dev/urandom > nvtx/lib/libnvtx.so
publish source 13.0.2 cuda_nvtx nvtx
cuda_source=$work/source
request=(13.0.2 -c 'cuda_profiler_api,cuda_cudart,cuda_nvtx' --no-deps)
pin=(--manifest-sha256 "$(sha256_of "$cuda_source/redistrib_13.0.2.json")")
expect 0 'fetched 3 archives' minictk mirror "${request[@]}" "${pin[@]}" --mirror "$cuda_source" -o mirror
expect 0 'fetched 0 archives' minictk mirror "${request[@]}" "${pin[@]}" --mirror "$cuda_source" -o mirror
minictk install "${request[@]}" --base-url "$cuda_source" -p direct --quiet

minictk lock "${request[@]}" "${pin[@]}" --mirror mirror --quiet
expect 0 'packed 3' minictk mirror --lock minictk.lock "${pin[@]}" --mirror "$cuda_source" -o mirror --pack
expect 0 'packed 0' minictk mirror --lock minictk.lock "${pin[@]}" --mirror "$cuda_source" -o mirror --pack

# all_agree FLAGS: fifty installs at once give the tree of a direct one.
all_agree() {
  local client clients=()
  for client in {1..50}; do
    minictk install "$@" -p "fleet/$client" 2> "$client.log" &
    clients+=($!)
  done
  for client in "${clients[@]}"; do wait "$client"; done
  for client in {1..50}; do diff -r --no-dereference direct "fleet/$client"; done
  if grep -h warning ./*.log; then fail "a client warned"; fi
  rm -rf fleet
}

# archives_that_say WORD: the number of archives, over all clients, whose line has it.
archives_that_say() { cat ./*.log | grep -c "$1)"; }

fleet_agrees() {
  all_agree "${request[@]}" "${pin[@]}" --mirror "$1" --no-cache
  all_agree --lock minictk.lock "${pin[@]}" --mirror "$1" --no-cache
  [[ $(archives_that_say packed) == 50 ]] || fail "not every client took the pack"
  rm -rf "$MINICTK_CACHE_DIR"
  all_agree --lock minictk.lock "${pin[@]}" --mirror "$1"
  [[ $(archives_that_say packed) == 1 ]] || fail "clients that share a cache did not fetch the pack once"
}

say "nginx"
serve "$work/mirror"
fleet_agrees "$url"

say "NVIDIA's own manifest passes the built-in pin from a mirror, and a changed manifest does not"
if need_pinned_manifest 12.8.1; then
  cp "$pinned_manifest" mirror/
  expect 0 "^mini-ctk-12.8.1-.*-m$(sha256_of mirror/redistrib_12.8.1.json)$" minictk cache-key 12.8.1 --mirror "$url"
fi
expect 3 'does not match the built-in pin' minictk cache-key 13.0.2 --mirror "$url"

say "S3: uploaded through its API, read as a public bucket"
port=$(free_port)
mkdir store
export RCLONE_CONFIG=/dev/null
unset AWS_CA_BUNDLE
rclone serve s3 store --addr "127.0.0.1:$port" --quiet &
servers+=($!)
wait_for_port "$port"
rclone copy mirror :s3:cuda --s3-provider Rclone --s3-endpoint "http://127.0.0.1:$port" --quiet
fleet_agrees "http://127.0.0.1:$port/cuda"
