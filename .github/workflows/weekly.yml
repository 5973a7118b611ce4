# Notices what changes outside the repository: a new release, a manifest that was published again, archives whose
# layout has changed, and a source archive that Debian has dropped.
name: Weekly

on:
  schedule:
    - cron: 23 5 * * 1
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pins:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: scripts/run pins check

  new-pins:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    permissions:
      contents: write
      pull-requests: write
    env:
      SOURCE: https://developer.download.nvidia.com/compute/{product}/redist
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: scripts/new-pins "$SOURCE"
      - if: ${{ !cancelled() }}
        run: scripts/update-tables "$SOURCE"
      # One product's trouble does not hold up the others' pins.
      - if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: scripts/propose-pins

  sources:
    runs-on: ubuntu-24.04
    container: debian:13
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: scripts/release --sources-only

  install:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, windows-2022]
        cuda: [12.x, latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: ./action
        with:
          cuda-version: ${{ matrix.cuda }}
          restore-cache: false
          save-cache: false
      - run: minictk verify
      - run: nvcc --version
      # On Windows, the host compiler is not on PATH.
      - if: runner.os == 'Linux'
        run: minictk doctor

  # Toolkits that are made on the runner compile on the newest systems, with an older GCC beside the default. Only
  # Ubuntu has one that CUDA 12.4 accepts.
  distributions:
    strategy:
      fail-fast: false
      matrix:
        include:
          - image: fedora:latest
            packages: dnf install -y gcc-c++ gcc14-c++ cmake ninja-build meson
            releases: 12.9.1 13.0.2
          - image: ubuntu:rolling
            packages: apt-get update && apt-get install -y g++ g++-13 cmake ninja-build meson
            releases: 12.4.1 13.0.2
          - image: archlinux:latest
            packages: pacman -Syu --noconfirm gcc gcc14 cmake ninja meson
            releases: 12.9.1 13.0.2
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      IMAGE: ${{ matrix.image }}
      PACKAGES: ${{ matrix.packages }}
      RELEASES: ${{ matrix.releases }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: |
          mkdir "$RUNNER_TEMP/mnt" && cd "$RUNNER_TEMP/mnt"
          for release in $RELEASES; do "$GITHUB_WORKSPACE/scripts/run" install "$release" -c nvcc --files build -p "$release"; done
          "$GITHUB_WORKSPACE/tests/system/distributions/carry.sh" "$GITHUB_WORKSPACE/build/release/minictk"
          docker run --rm -v "$PWD:/mnt" -e PACKAGES -e RELEASES "$IMAGE" bash -ec '
            eval "$PACKAGES"
            for release in $RELEASES; do /mnt/checkout/tests/system/distributions/build.sh /mnt/minictk "/mnt/$release"; done'

  # The suites that are too slow, or need too many of NVIDIA's files, for every pull request.
  nvidia:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {suites: consumers, large: consumers}
          - {suites: python container test-mirror, large: python}
    uses: ./.github/workflows/nvidia.yml
    with:
      suites: ${{ matrix.suites }}
      large: ${{ matrix.large }}
