# shellcheck shell=bash
# Installing Debian and Ubuntu packages, for the other scripts to source.

build_packages=(g++ cmake ninja-build pkg-config ca-certificates libcurl4-openssl-dev libssl-dev libarchive-dev
  liblzma-dev libzstd-dev libfmt-dev nlohmann-json3-dev libcli11-dev libtomlplusplus-dev libutfcpp-dev)

# Installs those of the named packages that are missing. Without apt, it leaves that to the user.
need_packages() {
  command -v dpkg-query > /dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2> /dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo > /dev/null; then
      echo "error: packages are missing. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  # One unreachable third-party source fails the update, though the packages may still be there to install.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" > /dev/null < /dev/null
}

# Configures and builds a preset of CMakePresets.json, from the checkout's root. Further words go to the build.
build_preset() {
  need_packages "${build_packages[@]}"
  mkdir -p build
  # Several suites may ask for one build at the same time.
  {
    ! command -v flock > /dev/null || flock 7
    [[ -f build/$1/build.ninja ]] || cmake --preset "$1" --log-level=WARNING >&2
    cmake --build --preset "$@" >&2
  } 7> "build/$1.lock"
}
