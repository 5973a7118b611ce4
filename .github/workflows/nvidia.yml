# Runs system suites with NVIDIA's real files, and fails if one of them is skipped.
name: With NVIDIA's files

on:
  workflow_call:
    inputs:
      suites:
        description: The suites to run
        type: string
        required: true
      large:
        description: Those of the suites `consumers` and `python` that are among them
        type: string
        default: ""

permissions:
  contents: read

jobs:
  suites:
    runs-on: ubuntu-24.04
    # The suites get their tools from Debian 12. Some enter namespaces and other Debian roots, which needs the privileges.
    container:
      image: debian:12
      options: --privileged
      volumes: ["/usr/share/miniconda:/usr/share/miniconda", "/mnt:/mnt"]
    timeout-minutes: 180
    defaults:
      run:
        shell: bash
    env:
      SUITES: ${{ inputs.suites }}
      LARGE: ${{ inputs.large }}
      # The runner's larger disk.
      MINICTK_TEST_MIRROR: /mnt/nvidia
      TMPDIR: /mnt
    steps:
      - name: Install git, or the checkout would be no repository
        run: |
          apt-get update && apt-get install -y --no-install-recommends ca-certificates git npm zstd
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Get micromamba, for the tools that Debian lacks
        run: |
          /usr/share/miniconda/bin/conda create -qy -p "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
          echo "$RUNNER_TEMP/mamba/bin" >> "$GITHUB_PATH"
      # The large suites' files would crowd everything else out of the repository's cache, so their jobs only read it.
      - id: restore
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: /mnt/nvidia
          key: nvidia-${{ hashFiles('scripts/fill-test-mirror') }}
      - name: Fill the mirror, or check the restored one
        run: xargs scripts/fill-test-mirror "$MINICTK_TEST_MIRROR" <<< "$LARGE"
      - if: steps.restore.outputs.cache-hit != 'true' && inputs.large == ''
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: /mnt/nvidia
          key: ${{ steps.restore.outputs.cache-primary-key }}
      - run: xargs scripts/test --strict <<< "$SUITES"
