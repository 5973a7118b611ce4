#!/usr/bin/env bash
# Sets the output `minictk` to a build of this checkout: the one restored from the cache if it runs, or else a new
# one, which is left for the cache and reported as `is-new`.
set -euo pipefail
# shellcheck source=action/runner.sh
source "$(dirname "${BASH_SOURCE[0]}")/runner.sh"

runs() { "$cached_build/$program" --version 2> /dev/null; }

# A fresh runner may lack the shared libraries that the job which made the build had installed.
revive() {
  local packages
  [[ -s $cached_build/packages ]] && mapfile -t packages < "$cached_build/packages" &&
    need_packages "${packages[@]}" && runs
}

# Prints the Debian packages that hold the libraries which a program links.
linked_packages() {
  local library
  for library in $(objdump -p "$1" | sed -n 's/^ *NEEDED *//p'); do
    dpkg-query --search "*/$(g++ -print-multiarch)/$library" 2> /dev/null | cut -d : -f 1 || true
  done | sort -u
}

# compile FOLDER OPTION...: leaves the program in FOLDER/bin.
compile() {
  cmake -S "$checkout" -B "$1" --log-level=WARNING -DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE="$1/bin" "${@:2}" &&
    cmake --build "$1" --config Release --target minictk_cli --parallel "$(nproc)"
}

compile_on_linux() {
  need_packages "${build_packages[@]}" && compile "$1" -G Ninja -DCMAKE_BUILD_TYPE=Release
}

compile_on_windows() {
  local vcpkg=${VCPKG_INSTALLATION_ROOT:-${VCPKG_ROOT:-}}
  [[ $vcpkg ]] && compile "$1" --toolchain "$vcpkg/scripts/buildsystems/vcpkg.cmake" \
    -DVCPKG_MANIFEST_DIR="$checkout/packaging" -DVCPKG_TARGET_TRIPLET="${RUNNER_ARCH,,}-windows-static" \
    -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded
}

build() {
  local folder advice='use a released version of the action, or set minictk-path'
  folder=$(new_folder)
  case $RUNNER_OS in
    Linux) compile_on_linux "$folder" || fail "minictk did not build, which takes Debian 12, Ubuntu 24.04 or newer; $advice" ;;
    Windows) compile_on_windows "$folder" || fail "minictk did not build, which takes MSVC and vcpkg; $advice" ;;
    *) fail "the action runs on Linux and Windows, not on $RUNNER_OS" ;;
  esac
  rm -rf "$cached_build"
  mkdir "$cached_build"
  mv "$folder/bin/$program" "$cached_build/"
  rm -rf "$folder"
  if has dpkg-query; then linked_packages "$cached_build/$program" > "$cached_build/packages"; fi
}

if runs || revive; then
  echo "Using the cached build of minictk."
else
  build
  output is-new true
fi
adopt "$cached_build/$program"
