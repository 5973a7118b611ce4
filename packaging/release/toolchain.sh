# shellcheck shell=bash
# Writes a target's compiler wrappers and CMake toolchain files.

# write_wrapper PATH ZIG_ARGUMENT...: build systems want each tool as a single program.
write_wrapper() {
  local path=$1
  shift
  {
    echo '#!/usr/bin/env bash'
    printf 'export ZIG_GLOBAL_CACHE_DIR=%q ZIG_LOCAL_CACHE_DIR=%q\n' "$STATIC_DIR/zig-cache"{,}
    printf 'exec %s"$@"\n' "$(printf '%q ' "$ZIG" "$@")"
  } | write_if_changed "$path"
  chmod +x "$path"
}

# An untouched file keeps its time, so that builds which use the toolchain do not configure again.
write_if_changed() {
  cat >"$1.new"
  if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv "$1.new" "$1"; fi
}

write_toolchain() {
  local target=$1 dir=$STATIC_DIR/$1 system processor
  local flags=(
    -target "$(zig_triple "$target")" -mcpu=baseline
    # Unlike clang, zig turns on UBSan, debug information and frame pointers by itself.
    -fno-sanitize=undefined -g0 -fomit-frame-pointer
    -fstack-protector-strong -ffunction-sections -fdata-sections
    "-ffile-prefix-map=$STATIC_DIR=static"
  )
  # zig compiles its runtime anew for each mix of these two options, which for Windows takes minutes.
  # This way configuration checks and the final link share one.
  if [[ $target == windows-* ]]; then flags+=(-O2 -s); fi

  mkdir -p "$dir/bin"
  write_wrapper "$dir/bin/zig-cc" cc "${flags[@]}"
  write_wrapper "$dir/bin/zig-c++" c++ "${flags[@]}"
  write_wrapper "$dir/bin/zig-ar" ar
  write_wrapper "$dir/bin/zig-ranlib" ranlib
  write_wrapper "$dir/bin/zig-rc" rc /:auto-includes gnu

  read -r system processor < <(cmake_system "$target")
  sed -e "s/@SYSTEM@/$system/" -e "s/@PROCESSOR@/$processor/" "$RELEASE_DIR/compiler.cmake.in" |
    write_if_changed "$dir/compiler.cmake"
  write_if_changed "$dir/toolchain.cmake" <"$RELEASE_DIR/toolchain.cmake"
}
