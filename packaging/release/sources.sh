# shellcheck shell=bash
# Gets the archives that sources.txt pins, from a local folder or from Debian.

pinned_sources() {
  grep -Ev '^(#|$)' "$RELEASE_DIR/sources.txt"
}

sha256_of() {
  sha256sum <"$1" | cut -d ' ' -f 1
}

debian_mirror() {
  local mirror=${MINICTK_DEBIAN_MIRROR:-}
  # Without --no-release-info, apt lists only the repositories whose indexes it has fetched.
  # shellcheck disable=SC2016 # $(REPO_URI) is apt's syntax.
  [[ $mirror ]] || mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' |
    awk '/\/debian\/?$/ && !found++')
  [[ $mirror ]] || fail "apt's configuration names no Debian mirror" \
    "Set MINICTK_DEBIAN_MIRROR to a mirror's address, or pass --sources DIR."
  echo "$mirror"
}

# Runs apt-get or apt-cache on a state of our own: that needs no root, and the machine never sees the newer suites.
private_apt() {
  local state=$STATIC_DIR/apt
  "$1" -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none" \
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache" -o Acquire::Retries=3 \
    -o Dir::State::Status=/dev/null -o APT::Architecture=amd64 -o Acquire::Languages=none "${@:2}"
}

update_source_indexes() {
  local state=$STATIC_DIR/apt mirror suite address
  mirror=$(debian_mirror)
  mkdir -p "$state"/{none,lists/partial,cache}
  for suite in ${MINICTK_DEBIAN_SUITES:-bookworm trixie trixie-security forky}; do
    # Security updates have an archive of their own, beside the main one.
    address=${mirror%/}
    [[ $suite != *-security ]] || address+=-security
    printf '%s [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s main\n' \
      deb-src "$address $suite" deb "$address $suite"
  done >"$state/sources.list"
  say "reading Debian's source indexes"
  : >"$state/log"
  logged "$state/log" private_apt apt-get update --error-on=any ||
    fail "could not read Debian's source indexes" \
      "Update debian-archive-keyring, set MINICTK_DEBIAN_MIRROR to another mirror, or pass --sources DIR."
}

# listed_version PACKAGE ARCHIVE SHA256: prints Debian's version that has the archive, if any does.
# It is looked up by the hash: Debian's revision changes with every patch, while the upstream archive stays.
listed_version() {
  local show=(showsrc --only-source)
  [[ $2 != *.deb ]] || show=(show)
  { private_apt apt-cache "${show[@]}" "$1" || true; } |
    awk -v hash="$3" '$1 == "Version:" { version = $2 } ($1 == hash || $2 == hash) && !found++ { print version }'
}

# download_source PACKAGE ARCHIVE SHA256
download_source() {
  local package=$1 archive=$2 version download=(source --download-only --tar-only --only-source)
  [[ $archive != *.deb ]] || download=(download)
  version=$(listed_version "$@")
  [[ $version ]] || fail "Debian no longer lists $archive with the pinned hash" \
    "Pin a current archive in packaging/release/sources.txt, or pass --sources DIR."
  say "downloading $archive"
  (cd "$STATIC_DIR/sources" && logged "$STATIC_DIR/apt/log" private_apt apt-get "${download[@]}" "$package=$version") ||
    fail "could not download $archive" "Try again, set MINICTK_DEBIAN_MIRROR to another mirror, or pass --sources DIR."
}

# untar ARCHIVE TAR_OPTION...: extracts from a pinned archive.
untar() {
  local archive=$STATIC_DIR/sources/$1
  if [[ $archive == *.deb ]]; then ar p "$archive" data.tar.xz | tar -xJ "${@:2}"; else tar -xf "$archive" "${@:2}"; fi
}

# provide_sources [FOLDER]: leaves every pinned archive, verified, in $STATIC_DIR/sources.
provide_sources() {
  local folder=$1 indexed='' package archive sha256 kept actual
  mkdir -p "$STATIC_DIR/sources"
  while read -r _ package _ archive sha256; do
    kept=$STATIC_DIR/sources/$archive
    if [[ -f $kept && $(sha256_of "$kept") == "$sha256" ]]; then continue; fi
    if [[ $folder ]]; then
      [[ -f $folder/$archive ]] || fail "$folder has no $archive" "Put it there, or leave out --sources to download it."
      [[ $folder/$archive -ef $kept ]] || cp -f "$folder/$archive" "$kept"
    else
      [[ $indexed ]] || update_source_indexes
      indexed=yes
      rm -f "$kept"
      download_source "$package" "$archive" "$sha256"
    fi
    actual=$(sha256_of "$kept")
    [[ $actual == "$sha256" ]] || fail "$archive has SHA-256 $actual, but $sha256 is pinned" \
      "Get a fresh copy. Change the pin only once you know why they differ."
  done < <(pinned_sources)
}
