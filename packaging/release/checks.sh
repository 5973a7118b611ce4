# shellcheck shell=bash
# What a binary must satisfy before it goes into dist/.

readonly MAX_LINUX_BYTES=12000000

check_linux_binary() {
  local file=$1 layout size
  layout=$(readelf --wide --program-headers --section-headers "$file")
  if grep -Eq '^ +(INTERP|DYNAMIC) ' <<<"$layout"; then
    fail "$file is not fully static" "Run readelf -d on it, and keep the library that it names out of the link."
  fi
  if grep -Eq ' \.(symtab|debug_)' <<<"$layout"; then
    fail "$file is not stripped" "Check that the linker still gets -s from packaging/release/toolchain.cmake."
  fi
  size=$(stat -c %s "$file")
  ((size <= MAX_LINUX_BYTES)) || fail "$file has $size bytes, over the limit of $MAX_LINUX_BYTES" \
    "Find what grew, or turn off more features in packaging/release/recipes/."
}

# The api-ms-win-* names, the C runtime among them, are part of Windows from version 10.
is_windows_dll() {
  case ${1,,} in
    api-ms-win-*.dll | advapi32.dll | bcrypt.dll | crypt32.dll | iphlpapi.dll | kernel32.dll | ntdll.dll) ;;
    ole32.dll | rstrtmgr.dll | secur32.dll | shell32.dll | shlwapi.dll | user32.dll | userenv.dll | ws2_32.dll) ;;
    *) return 1 ;;
  esac
}

check_windows_binary() {
  local file=$1 dlls dll
  dlls=$(llvm-readobj --coff-imports "$file" | awk '$1 == "Name:" { print $2 }')
  [[ $dlls ]] || fail "found no imports in $file" "Check that it is a Windows program, with llvm-readobj --coff-imports."
  for dll in $dlls; do
    is_windows_dll "$dll" || fail "$file needs $dll" \
      "Link that library statically or, if it is part of Windows, add it to packaging/release/checks.sh."
  done
}

# A path of the build machine would give every checkout a different hash.
check_no_build_paths() {
  local file=$1 path
  for path in "$ROOT"/{src,include} "$STATIC_DIR" "$(zig_lib_dir)"; do
    if grep -qaF "$path/" "$file"; then
      fail "$file contains the path $path" "Find the text with strings, and keep the path out of the source that it comes from."
    fi
  done
}

# check_binary TARGET FILE
check_binary() {
  case $1 in
    linux-*) check_linux_binary "$2" ;;
    windows-*) check_windows_binary "$2" ;;
  esac
  check_no_build_paths "$2"
  if grep -qa MINICTK_TEST_ "$2"; then fail "$2 has a hook for the tests" "Build it with MINICTK_TESTS off."; fi
}
