# shellcheck shell=bash
# For the action's tests to source: runs the jobs of a workflow in this folder with act, where the only network
# is loopback.
fixtures=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# shellcheck source=tests/system/support.sh
source "$fixtures/../support.sh"

cache_action=$kept/cache-action
checkout=$work/checkout
site=$work/site

need_cache_action() {
  command -v npm > /dev/null || need_packages npm
  if ! cmp -s "$fixtures/cache/package.json" "$cache_action/package.json"; then
    cp -r "$fixtures/cache" "$work/cache-action"
    (cd "$work/cache-action" && npm install --silent --ignore-scripts --no-audit --no-fund)
    rm -rf "$cache_action"
    mv "$work/cache-action" "$cache_action"
  fi
  # act copies an action's folder for every step, so the thousands of modules stay out of it.
  cp -r "$fixtures/cache" "$work/cache-action"
  ln -s "$cache_action/node_modules" "$work/node_modules"
}

# copy_checkout FOLDER: what GitHub would fetch for the action, as of a revision that is no release.
copy_checkout() {
  tar -C "$root" --exclude=./{.git,build,dist,cuda_toolkit} -c . | tar -C "$1" -x
  rm -f "$1"/action/*.sha256
}

# publish_asset FILE CHECKOUT: puts it on the site as the released binary. Sets `asset`, and `hashes` to the file
# in the checkout that has its hash.
publish_asset() {
  local tag
  tag=v$(minictk --version | cut -d " " -f 2)
  asset=$site/owner/minictk/releases/download/$tag/minictk-linux-$(uname -m)
  hashes=$2/action/$tag.sha256
  install -D "$1" "$asset"
  (cd "${asset%/*}" && sha256sum minictk-*) > "$hashes"
}

# Makes a network namespace for `isolated`, the checkout, and a project to run workflows in.
prepare_act() {
  if ((EUID != 0)) || ! unshare --net true; then skip "a network namespace needs root"; fi
  need_packages iproute2 nginx-light jq xz-utils zstd curl git
  mkdir -p "$kept" "$checkout" "$site" "$work/project"
  need_conda act
  one_at_a_time cache-action need_cache_action
  exec {holder}< <(exec unshare --net bash -c 'ip link set lo up && echo $$ && exec sleep infinity')
  read -r -u "$holder" namespace
  servers+=("$namespace")
  copy_checkout "$checkout"
  git -C "$work/project" init -q
  git -C "$work/project" -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m Start
}

isolated() { nsenter --net --target "$namespace" "$@"; }

# Serves $site inside the namespace, at $url.
serve_isolated() {
  # shellcheck disable=SC2016,SC2317 # `serve` calls these
  {
    nginx() { exec nsenter --net --target "$namespace" nginx "$@"; }
    wait_for_port() { isolated curl -s --retry 20 --retry-connrefused --retry-delay 1 -o /dev/null "127.0.0.1:$1"; }
  }
  serve "$site"
}

# job NAME [ACT_OPTION]...: runs a job of $workflow, which knows the site as $SITE.
job() {
  local cache_commit
  cache_commit=$(grep -om 1 'actions/cache/restore@[0-9a-f]*' "$checkout/action/action.yml")
  isolated env -u MINICTK -u MINICTK_CACHE_DIR ACT_DISABLE_VERSION_CHECK=1 XDG_CACHE_HOME="$work/xdg" \
    XDG_CONFIG_HOME="$work/xdg" act -C "$work/project" -W "${workflow:?}" -j "$1" \
    -P ubuntu-latest=-self-hosted --container-daemon-socket - --secret GITHUB_TOKEN= \
    --cache-server-addr 127.0.0.1 --artifact-server-addr 127.0.0.1 --cache-server-path "$work/stored" \
    --action-cache-path "$work/act" --local-repository "actions/cache@${cache_commit#*@}=$work/cache-action" \
    --local-repository "owner/minictk@test=$checkout" --env "SITE=$url" "${@:2}"
}

passes() { expect 0 'Job succeeded' job "$@"; }

# printed PATTERN, not_printed PATTERN: about the output of the last `expect`.
printed() {
  grep -Eq -- "$1" "$work/output" || { cat "$work/output" >&2 && fail "no line matches /$1/"; }
}
not_printed() {
  ! grep -E -- "$1" "$work/output" >&2 || fail "a line matches /$1/"
}

# make_release VERSION COMPONENT...: puts a tiny release on the site. Each component is a program of its own
# name that prints the release, and a library.
make_release() {
  local version=$1 name top archive manifest
  manifest=$(jq -n --arg version "$version" '{release_label: $version}')
  for name in "${@:2}"; do
    top=$name-$version archive=archives/$name-$version.tar.xz
    mkdir -p "$work/trees/$top"/{bin,lib/stubs} "$site/archives"
    printf '#!/bin/sh\necho %s\n' "$version" > "$work/trees/$top/bin/$name"
    chmod +x "$work/trees/$top/bin/$name"
    echo "$top" | tee "$work/trees/$top/lib"/{,stubs/}"$name.so" > /dev/null
    tar -C "$work/trees" -cJf "$site/$archive" "$top"
    manifest=$(jq --arg name "$name" --arg version "$version" --arg path "$archive" \
      --arg sha256 "$(sha256sum < "$site/$archive" | cut -c 1-64)" --arg size "$(stat -c %s "$site/$archive")" \
      '.[$name] = {$name, $version, "linux-all": {relative_path: $path, $sha256, $size}}' <<< "$manifest")
  done
  echo "$manifest" > "$site/redistrib_$version.json"
}

# The file in which act keeps the cache entry that was saved last.
newest_entry() { find "$work/stored/cache" -type f -printf '%f %p\n' | sort -n | tail -n 1 | cut -d ' ' -f 2-; }
