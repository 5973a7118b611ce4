#!/usr/bin/env bash
# Sets the output `minictk` to the user's binary or to the released one. If there is neither, it sets the keys
# under which build.sh's result is cached.
set -euo pipefail
# shellcheck source=action/runner.sh
source "$(dirname "${BASH_SOURCE[0]}")/runner.sh"

is_on() { [[ ${1,,} =~ ^(1|true|yes|on)$ ]]; }
sha256() { sha256sum | cut -d ' ' -f 1; }

has_certificates() {
  [[ -z ${SSL_CERT_FILE:-}${SSL_CERT_DIR:-}${CURL_CA_BUNDLE:-} ]] || return 0
  local file
  for file in /etc/ssl/{certs/ca-certificates.crt,ca-bundle.pem,cert.pem} /etc/pki/tls/certs/ca-bundle.crt; do
    [[ ! -s $file ]] || return 0
  done
  return 1
}

# The job may well succeed without these, as with a mirror in a folder, so a failure is only a warning.
install_basics() {
  [[ $RUNNER_OS == Linux ]] || return 0
  local lacking=()
  has_certificates || lacking+=(ca-certificates)
  # Without zstd, GitHub's cache uses gzip, which is slow, and does not see the entries of jobs that have it.
  if is_on "$INPUT_RESTORE_CACHE" || is_on "$INPUT_SAVE_CACHE"; then has zstd || lacking+=(zstd); fi
  ((${#lacking[@]} == 0)) || install_packages "${lacking[@]}" || warn "could not install ${lacking[*]}"
}

use_given() {
  [[ -f $1 && -x $1 && $1 != *[[:cntrl:]]* ]] ||
    fail "$(printf %q "$1") is not an executable file; check minictk-path, and the file's mode"
  output minictk "$(native_path "$(realpath -- "$1")")"
}

asset_name() {
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) echo minictk-linux-x86_64 ;;
    Linux-ARM64) echo minictk-linux-aarch64 ;;
    Windows-X64) echo minictk-windows-x86_64.exe ;;
    Windows-ARM64) echo minictk-windows-arm64.exe ;;
  esac
}

# Only a release's tag has hashes, so any other revision runs a binary built from its own source.
released_hash() {
  local hash name hashes=$checkout/action/$tag.sha256
  [[ -f $hashes ]] || return 0
  while read -r hash name; do
    if [[ $name == "$1" ]]; then echo "$hash"; fi
  done < "$hashes"
}

# Called from another composite action, github.action_repository names the outer one. The folder in which the
# runner unpacks an action, _actions/OWNER/NAME/REF, is always right.
own_repository() {
  if [[ $checkout =~ /_actions/([^/]+/[^/]+)/ ]]; then echo "${BASH_REMATCH[1]}"; else echo "$ACTION_REPOSITORY"; fi
}

# download URL FILE
download() {
  has curl || install_packages curl || return
  curl --fail --location --silent --show-error --retry 3 --connect-timeout 30 --speed-limit 1 --speed-time 30 \
    --proto-redir =https --output "$2" "$1"
}

# A build links the system's libraries, so the key names the system as well as the source.
build_key() {
  (
    cd "$checkout"
    grep -sE '^(ID|VERSION_ID)=' /etc/os-release || true
    find CMakeLists.txt action/build.sh cmake include packaging/vcpkg.json pins src -type f -exec sha256sum {} + |
      LC_ALL=C sort
  ) | sha256
}

install_basics
given=${INPUT_MINICTK_PATH:-$(command -v minictk || true)}
if [[ $given ]]; then
  use_given "$given"
  exit
fi

tag=v$(sed -n 's/^project(minictk VERSION \([0-9.]*\).*/\1/p' "$checkout/CMakeLists.txt")
asset=$(asset_name)
expected=$(released_hash "$asset")
if [[ $expected ]]; then
  url=$GITHUB_SERVER_URL/$(own_repository)/releases/download/$tag/$asset
  file=$(new_folder)/download
  trap 'rm -rf "${file%/*}"' EXIT
  echo "Downloading $url"
  if ! download "$url" "$file"; then
    warn "could not download $url; using a build from source instead"
  elif actual=$(sha256 < "$file") && [[ $actual != "$expected" ]]; then
    # A GitHub Enterprise server answers with its login page, and calls that a success.
    warn "$url did not give the released binary (SHA-256 $actual, not $expected); using a build from source instead"
  else
    adopt "$file"
    exit
  fi
else
  echo "This revision of the action has no released binary for this runner; using a build from source."
fi

rm -rf "$cached_build"
key=minictk-build-$RUNNER_OS-$RUNNER_ARCH-$(build_key)@
if is_on "$INPUT_RESTORE_CACHE"; then output restore-key "$key"; fi
# Entries cannot be overwritten. With the time in its key, a new build supersedes a damaged one.
if is_on "$INPUT_SAVE_CACHE"; then output save-key "$key$(date +%s)"; fi
