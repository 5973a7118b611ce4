#!/usr/bin/env bash
# FetchCudaToolkit.cmake gives the toolkit that was asked for and replaces no other, on made-up releases.
# shellcheck source=tests/system/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

need_packages cmake make ninja-build gcc libc6-dev
for release in 13.90.0 13.91.0; do
  mkdir -p "tree-$release/bin"
  echo "$release" > "tree-$release/bin/nvcc"
  publish "$work/source" "$release" cuda_nvcc "tree-$release" "linux-${HOSTTYPE/aarch64/sbsa}"
done
export MINICTK_BASE_URL=$work/source
mkdir project
# ask_for ARGUMENTS: writes a project that prints which nvcc it got.
ask_for() {
  cat > project/CMakeLists.txt << END
cmake_minimum_required(VERSION 3.19)
include([[$root/cmake/FetchCudaToolkit.cmake]])
fetch_cuda_toolkit($1)
project(demo NONE)
file(READ "\${CMAKE_CUDA_COMPILER}" release)
message("nvcc \${release}")
END
}
configure() { cmake -S project -B "${1:-build}" -DMINICTK_EXECUTABLE="$MINICTK"; }

say "a configure for another release is interrupted, and the first is asked for again"
ask_for 'VERSION 13.90.0 COMPONENTS nvcc'
expect 0 '^nvcc 13.90.0' configure
ask_for 'VERSION 13.91.0 COMPONENTS nvcc'
cp build/CMakeCache.txt unsaved
expect 0 '^nvcc 13.91.0' configure
cp unsaved build/CMakeCache.txt
ask_for 'VERSION 13.90.0 COMPONENTS nvcc'
expect 0 '^nvcc 13.90.0' configure
grep -q 'Using the CUDA Toolkit' output || fail "CMake's files on the other release were kept"

say "build folders with odd names"
expect 0 '^nvcc 13.90.0' configure 'build [x] y'
expect 1 'cannot be used in' configure build:debug
expect 1 'cannot be used in' configure 'build[x'

say "in a project, the toolkit that MINICTK_PREFIX names is used as it is"
minictk install 13.90.0 -c nvcc -p mine --quiet 2> /dev/null
(cd project && minictk init 13.91.0 -c nvcc --quiet)
ask_for ''
MINICTK_PREFIX=$work/mine expect 1 'which is CUDA 13.90.0, but the project' configure
sed -i 's/^cuda = .*/cuda = ["13.91.0", "13.90.0"]/' project/minictk.toml
MINICTK_PREFIX=$work/mine expect 0 '^nvcc 13.90.0' configure
sed -i 's/^cuda = .*/cuda = "13.91.0"/' project/minictk.toml
[[ $(< mine/bin/nvcc) == 13.90.0 ]] || fail "it was replaced"
expect 0 '^nvcc 13.91.0' configure

say "another toolkit forgets the architecture that CMake cached as nvcc's default, and not the user's"
for given in '' -DCMAKE_CUDA_ARCHITECTURES=52; do
  rm -rf build
  for release in 13.90.0:52 13.91.0:75; do
    ask_for "VERSION ${release%:*} COMPONENTS nvcc"
    cat >> project/CMakeLists.txt << END
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES ${release#*:} CACHE STRING "CUDA architectures")
endif()
message("for \${CMAKE_CUDA_ARCHITECTURES}")
END
    [[ -d build ]] || cmake -S project -B build -DMINICTK_EXECUTABLE="$MINICTK" $given > /dev/null 2>&1
  done
  expect 0 "^for $([[ $given ]] && echo 52 || echo 75)$" configure
done

rm -r project build
mkdir -p project/sub
cd project
minictk init 13.90.0 -c nvcc --quiet
cat >> minictk.toml << 'END'
[env]
WORDS = "a;b 'c' $d"
END
# Prints who started it, and with what environment.
cat > tell << 'END'
#!/bin/sh
echo "told: $1 $(cat "$CUDA_HOME/bin/nvcc") [$WORDS] ${NVCC_CCBIN-}"
shift
exec "$@"
END
chmod +x tell
echo 'int main(void) { return 0; }' > main.c
cat > CMakeLists.txt << 'END'
cmake_minimum_required(VERSION 3.18)
project(demo C)
cmake_policy(GET CMP0110 policy)
message("policy [${policy}]\nfor [${CMAKE_CUDA_ARCHITECTURES}]\nconfigured with [$ENV{WORDS}]")
set(tell ${CMAKE_SOURCE_DIR}/tell)
set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "SETTING=1 ${tell} global")
set(CMAKE_C_COMPILER_LAUNCHER ${tell} launcher)
add_executable(main main.c)
set_property(TARGET main PROPERTY RULE_LAUNCH_LINK "${tell} target")
add_custom_command(TARGET main POST_BUILD COMMAND ${tell} post-build)
add_custom_target(custom ALL COMMAND cd . COMMAND ${tell} custom)
add_subdirectory(sub)
END
cat > sub/CMakeLists.txt << 'END'
set_property(DIRECTORY PROPERTY RULE_LAUNCH_COMPILE "${tell} folder")
add_library(sub ../main.c)
END
configure_unedited() {
  cmake -B "$folder" -DMINICTK_EXECUTABLE="$MINICTK" -DCMAKE_PROJECT_TOP_LEVEL_INCLUDES="$root/cmake/FetchCudaToolkit.cmake" "$@"
}
# was_told WHO TEXT: `tell` printed that line in the last command.
was_told() { grep -qxF "told: $1 $2" "$work/output" || fail "no '$1 $2' in: $(< "$work/output")"; }

for tool in ninja make; do
  say "plain $tool gets the environment, whatever launchers the project has"
  folder="../$tool's build"
  sed -i s/13.91.0/13.90.0/ minictk.toml
  expect 0 "^configured with \[a;b 'c' [$]d\]" configure_unedited -G "$([[ $tool == ninja ]] && echo Ninja || echo Unix Makefiles)"
  grep -q '^policy \[\]' "$work/output" || fail "the module changed the project's policies"
  expect 0 '' "$tool" -C "$folder"
  for who in global launcher target post-build custom folder; do was_told "$who" "13.90.0 [a;b 'c' \$d] "; done
  sed -i s/13.90.0/13.91.0/ minictk.toml
  expect 0 '' "$tool" -C "$folder"
  was_told custom "13.91.0 [a;b 'c' \$d] "
done

say "custom commands get the host compiler that the user gave CMake"
configure_unedited -DCMAKE_CUDA_HOST_COMPILER=/my/g++ &> /dev/null
expect 0 '^told: custom .* /my/g\+\+$' make -C "$folder" custom

say "the architectures follow the project's GPUs, unless the user names some"
with_gpus() {
  sed -i '/^gpus/d' minictk.toml
  [[ ! $1 ]] || sed -i "1i gpus = [$1]" minictk.toml
  configure_unedited "${@:2}"
}
expect 0 '^for \[80;90a\]' with_gpus '"8.0", "90a"'
expect 0 '^for \[86\]' with_gpus '"8.6"'
expect 0 '^for \[\]' with_gpus ''
expect 0 '^for \[86\]' with_gpus '"8.6"'
expect 0 '^for \[86\]' with_gpus '"8.6"' -DCMAKE_CUDA_ARCHITECTURES=86
expect 0 '^for \[86\]' with_gpus '"8.0"'
expect 0 '^for \[86\]' with_gpus ''
