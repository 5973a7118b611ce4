# shellcheck shell=bash
# What find.sh and build.sh need of the runner: outputs, messages and packages. It may be Git Bash, or a
# container with little more than bash and coreutils.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/packages.sh
source "$checkout/scripts/packages.sh"

# shellcheck disable=SC2034 # for the callers
{
  # Where a build waits between the cache's steps, from the workspace. action.yml has the same name.
  cached_build=.minictk-action-build
  program=minictk
  [[ $RUNNER_OS != Windows ]] || program=minictk.exe
}

has() { command -v "$1" > /dev/null; }
output() { printf '%s=%s\n' "$1" "$2" >> "$GITHUB_OUTPUT"; }
warn() { echo "::warning::$*" >&2; }
fail() {
  echo "::error::$*" >&2
  exit 1
}

# Prints a path in the form that programs outside Git Bash understand.
native_path() {
  if has cygpath; then cygpath --mixed "$1"; else echo "$1"; fi
}

new_folder() {
  local parent=$RUNNER_TEMP
  if has cygpath; then parent=$(cygpath --unix "$parent"); fi
  mktemp -d "$parent/minictk.XXXXXX"
}

# adopt FILE: makes a copy of it the job's minictk. On PATH, later steps and later calls of the action find it.
adopt() {
  local folder
  folder=$(new_folder)
  install -m 755 "$1" "$folder/$program"
  native_path "$folder" >> "$GITHUB_PATH"
  output minictk "$(native_path "$folder/$program")"
}

# Installs packages that have the same name in every distribution.
install_packages() {
  if has apt-get; then
    need_packages "$@"
    return
  fi
  local manager as_root=()
  ((EUID == 0)) || as_root=(sudo)
  for manager in 'dnf install -y' 'microdnf install -y' 'yum install -y' 'zypper -n install' 'apk add'; do
    has "${manager%% *}" || continue
    # shellcheck disable=SC2086 # the manager is several words
    "${as_root[@]}" $manager "$@" >&2
    return
  done
  return 1
}
