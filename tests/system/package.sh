#!/usr/bin/env bash
# A build from a git URL, the CMake package and the .deb each install a toolkit with no checkout left to lean on.
# It tests the last commit, not the working tree.
# shellcheck source=tests/system/support.sh
source "$(dirname "$0")/support.sh"
# shellcheck source=tests/system/rootfs.sh
source "$root/tests/system/rootfs.sh"
# shellcheck source=tests/system/packaging/support.sh
source "$root/tests/system/packaging/support.sh"

git -C "$root" rev-parse HEAD &> /dev/null || skip "$root is not a git repository"
command -v dpkg > /dev/null || skip "a .deb needs dpkg"
need_packages "${build_packages[@]}" ccache dpkg-dev file man-db bash-completion zsh fish
make_release

say "a build from a git URL installs a toolkit"
git -c advice.detachedHead=false clone -q "file://$root" clone
# With paths relative to the clone, ccache knows the objects of earlier runs.
export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$work
(
  cd clone && cmake --preset release &&
    cmake --build --preset release --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" &&
    cmake --install build/release --prefix "$work/staged" &&
    cpack --config build/release/CPackConfig.cmake -B "$work/deb"
) > build.log 2>&1 || fail "the build failed: $(tail -n 40 build.log)"
rm -rf clone
mv staged installed
installed/bin/minictk install 13.99.0 -c cudart -p by-program --base-url "$release" --quiet
check_toolkit by-program

say "the library's documented example installs a toolkit"
mkdir consumer
example reference/library.md cmake > consumer/CMakeLists.txt
example reference/library.md cpp > consumer/main.cpp
(($(wc -l < consumer/main.cpp) <= 10)) || fail "the example has more than ten lines"
cmake -S consumer -B consumer/build -G Ninja -DCMAKE_PREFIX_PATH="$work/installed" > /dev/null
cmake --build consumer/build
expect 0 "^$(realpath "$work")/cuda_toolkit$" consumer/build/get-cuda 13.99.0 "$release"
check_toolkit cuda_toolkit
expect 4 'redistrib_13\.98\.0\.json' consumer/build/get-cuda 13.98.0 "$release"

say "so does the same example with FetchContent"
sed -i "s|^find_package.*|include(FetchContent)\\
FetchContent_Declare(minictk GIT_REPOSITORY file://$root GIT_TAG $(git -C "$root" rev-parse HEAD))\\
FetchContent_MakeAvailable(minictk)|" consumer/CMakeLists.txt
{ cmake -S consumer -B fetched -G Ninja -DCMAKE_BUILD_TYPE=None && cmake --build fetched --target get-cuda; } \
  > build.log 2>&1 || fail "the build failed: $(tail -n 40 build.log)"
rm -rf cuda_toolkit fetched/_deps
fetched/get-cuda 13.99.0 "$release"
check_toolkit cuda_toolkit

say "man renders the page without warnings"
LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings=w -M installed/share/man minictk > page 2> warnings
[[ ! -s warnings ]] || fail "man warns: $(< warnings)"
expect 0 '^ +--host-platform PLATFORM' cat page

# Each prints what its shell offers after the given words, finding the completions as that shell does by itself.
export XDG_DATA_DIRS=$work/installed/share XDG_CONFIG_HOME=$work/config XDG_DATA_HOME=$work/data
bash_offers() {
  bash -c 'source /usr/share/bash-completion/bash_completion
    _completion_loader minictk
    [[ $(complete -p minictk) =~ -F\ ([^ ]+) ]]
    COMP_WORDS=(minictk "$@") COMP_CWORD=$# COMP_LINE="minictk $*" COMP_POINT=${#COMP_LINE}
    "${BASH_REMATCH[1]}"
    echo "${COMPREPLY[*]}"' bash "$@"
}
# shellcheck disable=SC2016 # for fish to expand
fish_offers() { PATH=$work/installed/bin:$PATH fish -c 'complete -C "minictk $argv"' -- "$@"; }

say "the completions work in bash and fish"
for offers in bash_offers fish_offers; do
  expect 0 '^install\b' "$offers" inst
  expect 0 '^--host-platform\b' "$offers" install --host
  expect 0 '^replace\b' "$offers" install --mode r
  expect 0 '^prune\b' "$offers" cache pr
done

say "the completions load in zsh"
# shellcheck disable=SC2016 # for zsh to expand
expect 0 _arguments zsh -fec 'fpath=($1 $fpath); autoload compinit; compinit -uD
  autoload +X $_comps[minictk]; functions $_comps[minictk]' zsh "$work/installed/share/zsh/site-functions"

say "the .deb brings what it needs to a bare Debian, and installs a toolkit there"
grep -qx VERSION_CODENAME=bookworm /etc/os-release || skip "all else passed, but this machine's .deb is not for Debian 12"
need_rootfs
cp -a "$rootfs" debian
cp deb/minictk_*.deb debian/minictk.deb
cp -r "$release" debian/release
install_in_root debian /minictk.deb
chroot debian /usr/bin/minictk install 13.99.0 -c cudart -p /opt/cuda --base-url /release --no-cache --quiet
check_toolkit debian/opt/cuda
for file in etc/ssl/certs/ca-certificates.crt usr/lib/cmake/minictk/minictk-config.cmake \
  usr/share/{man/man1/minictk.1.gz,zsh/vendor-completions/_minictk,doc/minictk/copyright}; do
  [[ -s debian/$file ]] || fail "the .deb did not bring /$file"
done
