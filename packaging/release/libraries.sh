# shellcheck shell=bash
# Builds each library into a prefix of its own, $STATIC_DIR/TARGET/libraries/NAME, unless it is up to date.

# Prints the library whose headers NAME is compiled against, if any.
library_needs() {
  case $1 in
    curl) echo openssl ;;
    libarchive) echo zlib ;;
  esac
}

# library_fingerprint TARGET NAME PIN: a hash of all that goes into the library.
library_fingerprint() {
  local dir=$STATIC_DIR/$1 name=$2 pin=$3 needed
  needed=$dir/libraries/$(library_needs "$name")/fingerprint
  {
    echo "$pin $ZIG_VERSION"
    cat "$RELEASE_DIR"/recipes/{"$name".*,cmake-install.sh} "$dir/compiler.cmake" "$dir"/bin/*
    if [[ -f $needed ]]; then cat "$needed"; fi
  } | sha256sum
}

# build_library TARGET NAME ARCHIVE
# A recipe runs in the unpacked source, with the target's tools on PATH, and installs into RECIPE_PREFIX.
build_library() {
  local target=$1 name=$2 archive=$3 dir=$STATIC_DIR/$1
  local prefix=$dir/libraries/$name work=$dir/work/$name log=$dir/logs/$name.log
  say "$target: building $name"
  rm -rf "$prefix" "$work" "$log"
  mkdir -p "$prefix" "$work" "$dir/logs"
  untar "$archive" -C "$work" --strip-components=1 --no-same-owner
  logged "$log" env -C "$work" PATH="$dir/bin:$PATH" RECIPE_TARGET="$target" RECIPE_PREFIX="$prefix" \
    RECIPE_TOOLCHAIN="$dir/compiler.cmake" "$RELEASE_DIR/recipes/$name.sh" ||
    fail "$name did not build for $target" "See $log; the source is in $work."
  rm -rf "$work"
}

build_libraries() {
  local target=$1 name archive sha256 stamp fingerprint
  while read -r name _ _ archive sha256; do
    # Windows has Schannel, BCrypt and a good allocator.
    if [[ $name =~ ^(openssl|mimalloc)$ && $target == windows-* ]]; then continue; fi
    stamp=$STATIC_DIR/$target/libraries/$name/fingerprint
    fingerprint=$(library_fingerprint "$target" "$name" "$sha256")
    if [[ -f $stamp && $(<"$stamp") == "$fingerprint" ]]; then continue; fi
    build_library "$target" "$name" "$archive"
    echo "$fingerprint" >"$stamp"
  done < <(pinned_sources)
}

# Lets the tests be cross-built. Catch2 2 is only headers, and is in no released file, so Debian 12's copy will do.
copy_catch2() {
  local prefix=$STATIC_DIR/$1/libraries/catch2
  [[ -f /usr/include/catch2/catch.hpp ]] || return 0
  mkdir -p "$prefix"/{include,lib/cmake/Catch2}
  cp -rp /usr/include/catch2 "$prefix/include"
  cp -p /usr/lib/cmake/Catch2/Catch{,AddTests,2Config,2ConfigVersion}.cmake "$RELEASE_DIR/Catch2Targets.cmake" \
    "$prefix/lib/cmake/Catch2"
}
