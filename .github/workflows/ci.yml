name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  # The linters are Debian 12's: clang-tidy 14 cannot read the standard library of a later GCC.
  debian:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - name: Install git, or the checkout would be no repository
        run: |
          apt-get update && apt-get install -y --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: .ci/run

  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: scripts/test

  nvidia:
    strategy:
      fail-fast: false
      matrix:
        suites:
          - toolkit project releases locked-builds doctor editors names cross cudnn fleet
          - manual reference recipes action-matrix cmake-module distributions
    uses: ./.github/workflows/nvidia.yml
    with:
      suites: ${{ matrix.suites }}

  windows:
    runs-on: windows-2025
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      VCPKG_DEFAULT_BINARY_CACHE: ${{ github.workspace }}\build\vcpkg
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Name the runner's image, which fixes the compiler
        id: image
        run: |
          mkdir -p build/vcpkg
          echo "version=${ImageVersion:?}" >> "$GITHUB_OUTPUT"
      - uses: actions/cache@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: build/vcpkg
          key: vcpkg-${{ steps.image.outputs.version }}-${{ hashFiles('packaging/vcpkg.json') }}
      - name: Configure for MSVC
        run: >-
          cmake -S . -B build/msvc --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          -DVCPKG_MANIFEST_DIR="$GITHUB_WORKSPACE/packaging" -DVCPKG_MANIFEST_FEATURES=tests
          -DVCPKG_TARGET_TRIPLET=x64-windows-static -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded
          -DCMAKE_CONFIGURATION_TYPES=Release -DMINICTK_TESTS=ON
      - run: cmake --build build/msvc --config Release --parallel "$(nproc)"
      - run: ctest --test-dir build/msvc -C Release --parallel "$(nproc)" --output-on-failure --no-tests=error
