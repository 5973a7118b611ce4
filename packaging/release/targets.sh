# shellcheck shell=bash
# The platforms that are released, and what each is called elsewhere.

all_targets() {
  printf '%s\n' linux-x86_64 windows-x86_64 linux-aarch64 windows-arm64
}

zig_triple() {
  case $1 in
    linux-x86_64) echo x86_64-linux-musl ;;
    linux-aarch64) echo aarch64-linux-musl ;;
    windows-x86_64) echo x86_64-windows-gnu ;;
    windows-arm64) echo aarch64-windows-gnu ;;
  esac
}

# Prints CMAKE_SYSTEM_NAME and CMAKE_SYSTEM_PROCESSOR.
cmake_system() {
  case $1 in
    linux-x86_64) echo Linux x86_64 ;;
    linux-aarch64) echo Linux aarch64 ;;
    windows-x86_64) echo Windows AMD64 ;;
    windows-arm64) echo Windows ARM64 ;;
  esac
}

# The Linux binaries are static, so they run with either C library.
wheel_platforms() {
  case $1 in
    linux-*) echo {manylinux2014,manylinux_2_17,musllinux_1_1}_"${1#linux-}" ;;
    windows-x86_64) echo win_amd64 ;;
    windows-arm64) echo win_arm64 ;;
  esac
}

executable_suffix() {
  if [[ $1 == windows-* ]]; then echo .exe; fi
}
