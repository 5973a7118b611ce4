#!/usr/bin/env bash
# Usage: tests/system/locked-builds.sh [PART...]
# Every way of building gives the locked CUDA or stops and says what to do, with real nvcc and another CUDA in
# /usr/local/cuda. The parts are shared, own, other, caches and driver.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

unset CUDA_HOME CUDA_PATH CUDACXX CUDAToolkit_ROOT LIBRARY_PATH LD_LIBRARY_PATH CPATH PKG_CONFIG_PATH LDFLAGS
need_packages cmake ninja-build make meson ccache binutils
# Neither stays on PATH, where Meson would find sccache and start its server.
PATH=$PATH need_conda sccache
PATH=$PATH need_conda meson
mkdir source
for release in 12.4.1 12.8.1 13.0.2; do
  need_cuda "$release"
  cp -rs "$cuda_source/." source
done
export MINICTK_BASE_URL=$work/source CCACHE_DIR=$work/ccache SCCACHE_DIR=$work/sccache \
  SCCACHE_SERVER_UDS=$work/sccache.socket

# As root, the test starts again in a mount namespace whose /usr/local is empty.
if [[ ! ${LOCKED_BUILDS_ISOLATED:-} ]] && ((EUID == 0)) && unshare --mount true 2> /dev/null; then
  # shellcheck disable=SC2016 # for the inner shell
  MINICTK=$MINICTK LOCKED_BUILDS_ISOLATED=1 unshare --mount sh -c 'mount -t tmpfs none /usr/local && exec "$@"' sh \
    "$root/tests/system/locked-builds.sh" "$@"
  exit
fi
PATH=/usr/bin:/bin
other=''
if [[ ${LOCKED_BUILDS_ISOLATED:-} && ! -e /usr/local/cuda ]]; then
  other=/usr/local/cuda
  expect 0 '' minictk install 12.8.1 -c nvcc -p other
  ln -s "$work/other" "$other"
  PATH=$other/bin:$PATH
fi

run() { minictk run --quiet -- "$@"; }

# new_project NAME RELEASE [FLAGS]: makes a project, and enters it.
new_project() {
  cp -r "$root/tests/system/locked-builds" "$work/$1"
  cd "$work/$1"
  minictk init "${@:2}" -c nvcc --quiet
  expect 0 '' minictk install
}

# has_release PROGRAM SERIES: the compiler, the headers and the runtime must all be of that release.
has_release() {
  local wanted="headers $2 runtime $2" got
  [[ $1 != *kernel ]] || wanted="nvcc $2 $wanted"
  # Meson gives a program no RUNPATH for the shared runtime.
  got=$(if [[ $1 == *meson-host* ]]; then run "$1"; else "$1"; fi 2>&1) || true
  [[ $got == "$wanted" ]] || fail "$PWD/$1 was built with exit 0 and says '$got', not '$wanted'"
}

declare -A mesons=([meson]=/usr/bin/meson [new-meson]=$kept/meson/bin/meson)
ways=(ninja cmake-make presets script meson new-meson eval old-shell make link no-headers one-step external)

# start_afresh WAY PROGRAM: starts a build folder, or does to an old one what a stopped build advises.
start_afresh() {
  local folder=out/$1-$2
  case $1 in
    ninja) run cmake --fresh -B "$folder" -G Ninja ;;
    cmake-make | script) run cmake --fresh -B "$folder" ;;
    external) rm -rf "$folder" && run cmake -S external -B "$folder" -G Ninja ;;
    presets) run cmake --fresh --preset "$2" ;;
    *meson)
      local wipe=()
      [[ ! -d $folder ]] || wipe=(--wipe)
      run "${mesons[$1]}" setup "${wipe[@]}" "$folder"
      ;;
    old-shell) minictk env --quiet > "$folder.sh" ;;&
    old-shell | eval | make | link) rm -rf "$folder" ;;
  esac
}

# build WAY PROGRAM
build() {
  local folder=out/$1-$2
  # shellcheck source=/dev/null disable=SC2016 # a file made above, and words for the inner shell
  case $1 in
    ninja | external) run ninja -C "$folder" ;;
    cmake-make) run make -C "$folder" ;;
    presets) run cmake --build --preset "$2" ;;
    script) run sh -c 'cmake -B "$0" && cmake --build "$0"' "$folder" ;;
    *meson) run "${mesons[$1]}" compile -C "$folder" ;;
    eval) (eval "$(minictk env --quiet)" && make "$folder/$2") ;;
    old-shell) (source "$folder.sh" && make "$folder/$2") ;;
    make) run make "$folder/$2" ;;
    no-headers) run make DEPEND= "$folder/$2" ;;
    one-step) run make ONE_STEP=yes "$folder/$2" ;;
    link) make CUDA="$steady_path" "$folder/$2" ;;
  esac
}

# check_way MODE SERIES WAY PROGRAM. MODE is `first`; `follow`, to do as a stopped build says; `ignore`;
# or `unadvised`, where a build may stop without saying what to do.
check_way() {
  local mode=$1 series=$2 way=$3 program=$4 log=out/$3-$4.log
  [[ $mode != first ]] || start_afresh "$way" "$program" &> "$log" || fail "$way, $program: $(tail -n 20 "$log")"
  if ! build "$way" "$program" &> "$log"; then
    local advice='cmake --fresh'
    [[ $way != *meson ]] || advice='meson setup --wipe'
    [[ $way != old-shell ]] || advice='minictk env. again'
    # make stops by itself when a header has gone, and so does nvcc for a GPU that CMake remembers. Then minictk's note
    # at the change of release has the advice.
    if grep -Eq 'No rule to make target|Unsupported gpu architecture' "$log"; then
      cat change.log >> "$log"
      [[ $way != @(old-shell|eval|make|link) ]] || advice='make clean'
    fi
    # CMake wraps the lines of its errors.
    [[ $mode == unadvised || $mode != first && $(tr -s ' \n' ' ' < "$log") =~ $advice ]] ||
      fail "$way, $program: the build for $series stopped without saying '$advice': $(tail -n 20 "$log")"
    echo "   $way stopped for $program"
    [[ $mode == follow ]] || return 0
    { start_afresh "$way" "$program" && build "$way" "$program"; } &> "$log" ||
      fail "$way, $program: the advice did not work for $series: $(tail -n 20 "$log")"
  fi
  has_release "out/$way-$program/$program" "$series"
}

# check_ways MODE RELEASE: moves the project to that release, and builds both programs in every way.
check_ways() {
  say "${PWD##*/}: $2 ($1)"
  sed -i "s/^cuda = .*/cuda = \"$2\"/" minictk.toml
  minictk run -- true 2> change.log || fail "$(< change.log)"
  grep -i 'fresh' change.log || true
  mkdir -p out
  local way program
  for program in kernel host; do
    for way in "${ways[@]}"; do
      while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n || true; done
      { (check_way "$1" "${2%.*}" "$way" "$program") || echo "${PWD##*/}, $2: $way, $program" >> "$work/failures"; } &
    done
  done
  wait
}

check_doctor() {
  say "doctor finds nothing in the build folders, $1"
  local folder
  for folder in out/{ninja,cmake-make,new-meson}-{kernel,host}; do
    (expect 0 'uses no other CUDA' minictk doctor --for "$folder") || echo "doctor, $1: $folder" >> "$work/failures"
  done
}

part_shared() {
  new_project shared 12.4.1
  steady_path=.minictk/cuda
  check_ways first 12.4.1
  check_doctor 'as first built'
  check_ways ignore 13.0.2
  check_ways follow 12.4.1
  check_ways follow 13.0.2
  check_ways follow 12.4.1
  check_doctor 'after changes of release'
}

part_own() {
  new_project own 12.4.1 -p cuda_toolkit
  steady_path=cuda_toolkit
  check_ways first 12.4.1
  check_ways follow 13.0.2
  check_ways follow 12.4.1
  # With the old receipt gone, minictk cannot tell of a change. A build may still not keep the old release.
  rm -r cuda_toolkit
  check_ways unadvised 13.0.2
}

refusal='nvcc of CUDA 12 ?\. ?8 but minictk has CUDA 12\.4\.1'

part_other() {
  [[ $other ]] || return 0
  new_project names-other 12.4.1
  say "a Makefile that names $other"
  expect 2 "$refusal" run make CUDA="$other" out/named/kernel
  # shellcheck disable=SC2016 # the message's words
  grep -qF '$CUDA_HOME/bin' "$work/output" || fail "the message has no advice: $(< "$work/output")"
  run make out/named/kernel > /dev/null
  has_release out/named/kernel 12.4
  expect 2 "$refusal" minictk run --cuda 12.4.1 -c nvcc -- make CUDA="$other" out/flag/kernel
  MINICTK_ALLOW_OTHER_NVCC=1 run make CUDA="$other" out/allowed/kernel > /dev/null
  has_release out/allowed/kernel 12.8

  say "a CMake cache that names it"
  cmake -B out/cached-kernel -G Ninja > /dev/null
  expect 1 "$refusal" run cmake --build out/cached-kernel
  expect 1 "$other/bin/nvcc" minictk doctor --for out/cached-kernel
  run cmake --fresh -B out/cached-kernel -G Ninja > /dev/null
  run cmake --build out/cached-kernel > /dev/null
  has_release out/cached-kernel/kernel 12.4
  expect 0 'uses no other CUDA' minictk doctor --for out/cached-kernel

  say "doctor finds its headers and runtime in a build of plain C"
  expect 0 "another CUDA.*$other" minictk doctor
  cmake -B out/cached-host > /dev/null
  run cmake --build out/cached-host > /dev/null
  expect 1 'build in an empty folder' minictk doctor --for out/cached-host

  say "doctor names the component that it filled in for"
  mkdir -p "$work/cufft"/{include,lib} /usr/local/{include,lib}
  echo 'int cufftCreate(void);' > "$work/cufft/include/cufft.h"
  echo 'int cufftCreate(void) { return 0; }' | cc -shared -fPIC -x c - -o "$work/cufft/lib/libcufft.so"
  cp "$work/cufft/include/cufft.h" /usr/local/include
  cp "$work/cufft/lib/libcufft.so" /usr/local/lib
  publish "$work/source" 12.4.1 libcufft "$work/cufft"
  # A project of its own, with a cache that has not seen the manifest without cuFFT.
  local -x MINICTK_CACHE_DIR=$work/cufft-cache
  new_project fills-in 12.4.1
  sed -i '1i #include <cufft.h>' host.c
  sed -i 's/CUDA::cudart/& CUDA::cufft/' CMakeLists.txt
  run sh -c 'cmake -B out/host -G Ninja && cmake --build out/host' > /dev/null
  expect 1 'minictk add (lib)?cufft' minictk doctor --for out/host
  minictk add "$(grep -Eo -m 1 'minictk add [a-z]+' "$work/output" | cut -d ' ' -f 3)" --quiet
  rm -r out/host
  run sh -c 'cmake -B out/host -G Ninja && cmake --build out/host' > /dev/null
  expect 0 'uses no other CUDA' minictk doctor --for out/host
  rm -r /usr/local/{include,lib}
}

part_caches() {
  [[ $other ]] || return 0
  new_project caches 12.4.1
  need_conda sccache
  ccache --zero-stats > /dev/null
  trap 'sccache --stop-server &> /dev/null || true' EXIT
  sccache --start-server &> /dev/null
  local launcher compile
  for launcher in ccache sccache; do
    say "the other nvcc under $launcher, with an empty cache and with one that it filled outside minictk"
    compile=(make LAUNCHER="$launcher" DEPEND='' "out/$launcher/kernel")
    expect 2 "$refusal" run "${compile[@]}" CUDA="$other"
    for _ in 1 2; do
      "${compile[@]}" CUDA="$other" > /dev/null
      rm -r "out/$launcher"
    done
    expect 0 '([Hh]its:?) +[1-9]' "$launcher" --show-stats
    expect 2 "$refusal" run "${compile[@]}" CUDA="$other"
    run "${compile[@]}" > /dev/null
    has_release "out/$launcher/kernel" 12.4
  done
}

part_driver() {
  say "-lcuda, and a library that needs the driver, link with no flag"
  new_project links 12.4.1
  cd driver
  run sh -c 'make && cmake -B cmake -G Ninja && ninja -C cmake && meson setup meson && ninja -C meson' &> log ||
    fail "$(tail -n 20 log)"
  local file
  for file in {direct,indirect}-{cc,nvcc} libbackend.so {cmake,meson}/{direct,indirect,libbackend.so}; do
    readelf -d "$file" > dynamic
    [[ $file == *indirect* ]] || grep -q 'NEEDED.*libcuda\.so\.1' dynamic || fail "$file does not need the driver"
    ! grep -E 'R(UN)?PATH.*stubs' dynamic || fail "$file would look for the driver among the stubs"
  done
  [[ $(run printenv LD_LIBRARY_PATH) != *stubs* ]] || fail "a stub would hide the driver"
}

parts=("$@")
(($# > 0)) || parts=(shared own other caches driver)
for part in "${parts[@]}"; do
  # In the background, since a shell whose result is tested ignores `set -e`.
  ("part_$part") &
  wait $! || echo "$part" >> "$work/failures"
done
[[ ! -f $work/failures ]] || fail "these cases, whose errors are above:"$'\n'"$(< "$work/failures")"
[[ $other ]] || skip "another CUDA in /usr/local/cuda needs root and a mount namespace"
