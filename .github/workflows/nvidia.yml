# The only jobs that contact NVIDIA's server. They notice a manifest that was published again, and archives whose
# layout has changed.
name: Against NVIDIA's server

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

  consumers:
    strategy:
      fail-fast: false
      matrix:
        cuda: [12.4.1, 13.0.2]
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      CUDA: ${{ matrix.cuda }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Get micromamba, for the newest CMake and Meson
        run: |
          "$CONDA/bin/conda" create -qy -p "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
          echo "$RUNNER_TEMP/mamba/bin" >> "$GITHUB_PATH"
      - run: scripts/run mirror "$CUDA" -c all -o "$RUNNER_TEMP/mirror"
      - run: MINICTK_TEST_MIRROR=$RUNNER_TEMP/mirror MINICTK_TEST_RELEASES=$CUDA tests/system/consumers.sh
