#!/usr/bin/env bash
# Usage: tests/system/workflows.sh [ci-debian | ci-ubuntu | weekly | release]...
# Runs the workflows' own Linux steps on the last commit, each job in a bare Debian root. Debian 13 with GCC 13 stands in
# for Ubuntu 24.04. What the jobs that need NVIDIA's server do is tried by the suites `action`, `new-pins` and `test-mirror`.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
# shellcheck source=tests/system/rootfs.sh
source "$root/tests/system/rootfs.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

git -C "$root" rev-parse HEAD &> /dev/null || skip "$root is not a git repository"
need_packages yq git
workspace=$work/workspace

# new_root RELEASE: makes $work/root, with the checkout beside it.
new_root() {
  need_rootfs "$1"
  rm -rf --one-file-system "$work/root" "$work/tools" "$workspace"
  cp -a "$rootfs" "$work/root"
  cp /etc/hosts "$work/root/etc"
  # The root uses this machine's mirror, which may be a snapshot, so it judges an index's age as this machine does.
  apt-config dump Acquire::Check-Valid-Until Acquire::Check-Date > "$work/root/etc/apt/apt.conf.d/as-the-host"
  git -c advice.detachedHead=false clone -q "file://$root" "$workspace"
}

# ./enter [NAME=VALUE]... COMMAND...: runs it in the root, where the checkout is /source, as the user that AS names.
cat > enter << END
#!/usr/bin/env bash
set -e
[[ \${ENTERED:-} ]] || ENTERED=1 exec unshare --mount "\$0" "\$@"
mount --bind "$work/root" "$work/root"
for folder in /dev /proc /sys; do mount --rbind \$folder "$work/root\$folder"; done
mount --mkdir --bind "$workspace" "$work/root/source"
if [[ -d "$work/tools" ]]; then
  mount --mkdir --bind "$work/tools" "$work/root/tools"
  mount --mkdir --bind "$kept/workflow-libraries" "$work/root/source/build/static"
fi
exec chroot --userspec="\${AS:-root}" "$work/root" env -i -C /source HOME=/tmp LANG=C.UTF-8 GITHUB_WORKSPACE=/source \\
  PATH=/usr/local/bin:/usr/bin:/usr/sbin "\$@"
END
chmod +x enter

# run_job WORKFLOW JOB [COMMAND...]: runs each `run` step, by way of the command if there is one.
run_job() {
  local step steps
  mapfile -t steps < <(yq -c ".jobs[\"$2\"].steps[].run // empty" "$workspace/.github/workflows/$1.yml")
  ((${#steps[@]} > 0)) || fail "$1.yml has no job $2"
  for step in "${steps[@]}"; do
    "${@:3}" bash -eo pipefail -c "$(jq -r . <<< "$step")" > step.log 2>&1 || fail "$step: $(tail -n 60 step.log)"
  done
}
require_image() {
  [[ $(yq -r ".jobs[\"$2\"] | .container // .\"runs-on\"" "$root/.github/workflows/$1.yml") == "$3" ]] ||
    fail "$1.yml's job $2 no longer runs on $3"
}

ci-debian() {
  require_image ci debian debian:12
  new_root bookworm
  run_job ci debian ./enter
  tail -n 2 step.log
}

ci-ubuntu() {
  require_image ci ubuntu ubuntu-24.04
  new_root trixie
  install_in_root root sudo git g++-13
  chroot root useradd runner
  echo 'runner ALL=(ALL) NOPASSWD:ALL' > root/etc/sudoers.d/runner
  chown -R "$(chroot root id -u runner)" "$workspace"
  # Debian 13's libraries need GCC 14's runtime, which is also the one that Ubuntu gives GCC 13.
  AS=runner run_job ci ubuntu ./enter CC=gcc-13 CXX=g++-13 "LDFLAGS=-L/usr/lib/gcc/$HOSTTYPE-linux-gnu/14"
  tail -n 2 step.log
}

weekly() {
  require_image weekly sources debian:13
  new_root trixie
  run_job weekly sources ./enter
  sed -i 's/^\(zlib .* \)[0-9a-f]\{8\}/\100000000/' "$workspace/packaging/release/sources.txt"
  expect 1 'Debian no longer lists zlib' ./enter scripts/release --sources-only
}

# The steps run here, with mocks of conda, docker and gh. The container's part runs in the root, for one target,
# whose libraries are kept for the next time.
release() {
  [[ -x ${MINICTK_STATIC_DIR:-$root/build/static}/zig/bin/zig ]] || "$root/scripts/release" --libraries-only linux-x86_64
  new_root trixie
  git init -q --bare remote
  git -C "$workspace" remote set-url origin "$work/remote"
  mkdir -p mock/bin tools/bin "$kept/workflow-libraries"
  cp -a "${MINICTK_STATIC_DIR:-$root/build/static}/zig" tools
  ln -s ../zig/bin/zig tools/bin/zig
  printf '#!/bin/sh\n' > mock/bin/conda
  printf '#!/bin/sh\necho "$*" >> "%s"\n' "$work/gh.log" > mock/bin/gh
  cat > mock/bin/docker << END
#!/usr/bin/env bash
[[ \$3 == -e && " \$* " == *" debian:13 bash -ec "* ]] && exec "$work/enter" "\$4" bash -ec "\${*: -1} linux-x86_64"
END
  chmod +x mock/bin/*
  : > variables
  # shellcheck disable=SC2016 # for the step's shell
  run_job release publish env -C "$workspace" PATH="$work/mock/bin:$PATH" CONDA="$work/mock" RUNNER_TEMP="$work" \
    GITHUB_{ACTOR=test,ACTOR_ID=1,ENV="$work/variables",SERVER_URL=https://github.test,REPOSITORY=owner/minictk} \
    bash -c 'set -a && source "$GITHUB_ENV" && exec "$@"' bash
  local tag
  tag=$(git -C remote tag)
  git -C remote show "$tag:action/$tag.sha256" | (cd "$workspace/dist" && sha256sum --check)
  expect 0 "^release create $tag .*\.whl .*third-party-sources.tar" cat gh.log
  expect 0 "https://github.test/owner/minictk/releases/download/$tag" cat "$workspace/dist/FetchCudaToolkit.cmake"
}

(($# > 0)) || set -- ci-debian ci-ubuntu weekly release
for job in "$@"; do
  say "$job"
  "$job"
done
