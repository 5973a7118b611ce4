# The jobs of action.sh. Each component of its releases is a program that prints the release.
on: push
jobs:
  # The inputs come from variables, and the outputs are printed.
  once:
    runs-on: ubuntu-latest
    steps:
      - id: cuda
        uses: owner/minictk/action@test
        with:
          cuda-version: ${{ env.VERSION }}
          cuda-components: ${{ env.COMPONENTS }}
          cuda-path: ${{ env.PREFIX }}
          install-mode: ${{ env.MODE }}
          redist-base-url: ${{ env.SITE }}
          cache-form: ${{ env.FORM }}
          cache-key-suffix: ${{ env.SUFFIX }}
          restore-cache: ${{ env.RESTORE || 'true' }}
          save-cache: ${{ env.SAVE || 'true' }}
      - run: |
          minictk verify -p "$CUDA_PATH"
          test "$(command -v cuda_nvtx)" = "$CUDA_PATH/bin/cuda_nvtx"
          echo "Hit: $HIT; components: $CTK_CACHE_COMPONENTS"
          echo "Path: $CUDA_PATH"
        env:
          HIT: ${{ steps.cuda.outputs.cache-hit }}
      - if: always()
        run: echo "Left in the workspace [$(ls -A)]"

  defaults:
    runs-on: ubuntu-latest
    steps:
      - id: cuda
        uses: owner/minictk/action@test
        with:
          cuda-version: "13.0.2"
          redist-base-url: ${{ env.SITE }}
      - env:
          OUTPUTS: >-
            ${{ steps.cuda.outputs.cuda-path }} ${{ steps.cuda.outputs.cuda-version }}
            ${{ steps.cuda.outputs.components }} ${{ steps.cuda.outputs.cache-key }}
            ${{ steps.cuda.outputs.stubs-path }}
        run: |
          prefix=$PWD/cuda_toolkit
          key=$(minictk cache-key 13.0.2 --base-url "$SITE" --no-cache)
          set -x
          test "$OUTPUTS" = "$prefix 13.0.2 cuda_cudart,cuda_cupti,cuda_nvcc $key $prefix/lib64/stubs"
          test "$CUDA_PATH $CUDA_HOME ${CUDAToolkit_ROOT:?}" = "$prefix $prefix $prefix"
          test "$CTK_CACHE_KEY $CTK_CACHE_COMPONENTS" = "$key cuda_cudart,cuda_cupti,cuda_nvcc"
          test "$LD_LIBRARY_PATH" = "$prefix/lib64"
          test "$(cuda_nvcc)" = 13.0.2

  add:
    runs-on: ubuntu-latest
    steps:
      - uses: owner/minictk/action@test
        with: {cuda-version: "12.8.1", cuda-components: "cuda_nvtx,cuda_sanitizer_api", redist-base-url: "${{ env.SITE }}"}
      - run: printenv CUDA_PATH LD_LIBRARY_PATH CTK_CACHE_KEY CTK_CACHE_COMPONENTS PATH > before
      - id: added
        uses: owner/minictk/action@test
        with:
          cuda-version: "13.0.2"
          cuda-components: cuda_sanitizer_api
          install-mode: add
          redist-base-url: ${{ env.SITE }}
      - run: |
          printenv CUDA_PATH LD_LIBRARY_PATH CTK_CACHE_KEY CTK_CACHE_COMPONENTS PATH | diff before -
          test "$(cuda_nvtx) $(cuda_sanitizer_api)" = "12.8.1 13.0.2"
          minictk verify
          echo "Hit: $HIT"
        env:
          HIT: ${{ steps.added.outputs.cache-hit }}

  two:
    runs-on: ubuntu-latest
    steps:
      - uses: owner/minictk/action@test
        with: {cuda-version: "12.8.1", cuda-components: cuda_nvtx, cuda-path: old, redist-base-url: "${{ env.SITE }}"}
      - uses: owner/minictk/action@test
        with: {cuda-version: "13.0.2", cuda-components: cuda_nvtx, cuda-path: new, redist-base-url: "${{ env.SITE }}"}
      - run: |
          test "$(old/bin/cuda_nvtx) $(cuda_nvtx)" = "12.8.1 13.0.2"
          test "$CUDA_PATH $LD_LIBRARY_PATH" = "$PWD/new $PWD/new/lib64:$PWD/old/lib64"
          touch new/stray
      - id: refused
        continue-on-error: true
        uses: owner/minictk/action@test
        with: {cuda-version: "13.0.2", cuda-components: cuda_cupti, cuda-path: new, redist-base-url: "${{ env.SITE }}"}
      - run: test "${{ steps.refused.outcome }}" = failure && rm new/stray
      - uses: owner/minictk/action@test
        with: {cuda-version: "13.0.2", cuda-components: cuda_cupti, cuda-path: new, redist-base-url: "${{ env.SITE }}"}
      - run: test "$(echo new/bin/*)" = "new/bin/cuda_cudart new/bin/cuda_cupti"

  lock:
    runs-on: ubuntu-latest
    steps:
      - id: cuda
        uses: owner/minictk/action@test
        with:
          lock-file: ${{ env.LOCK }}
          manifest-sha256: ${{ env.PIN }}
          mirror: |
            ${{ env.SITE }}/absent
            ${{ env.SITE }}
          exclude: lib64/stubs/*
      - run: |
          test -f cuda_toolkit/lib64/cuda_nvtx.so -a ! -e cuda_toolkit/lib64/stubs/cuda_nvtx.so
          echo "Hit: $HIT; components: $CTK_CACHE_COMPONENTS"
        env:
          HIT: ${{ steps.cuda.outputs.cache-hit }}

  pinned:
    runs-on: ubuntu-latest
    steps:
      - uses: owner/minictk/action@test
        with:
          cuda-version: "13.0.2"
          cuda-components: cuda_nvtx
          host-platform: linux-aarch64
          mirror: ${{ env.SITE }}
          manifest-sha256: ${{ env.PIN }}
      - run: echo "Key $CTK_CACHE_KEY"

  planted:
    runs-on: ubuntu-latest
    steps:
      - run: ln -s "$TARGET" .minictk-action-cache
      - uses: owner/minictk/action@test
        with: {lock-file: "${{ env.LOCK }}", manifest-sha256: "${{ env.PIN }}", mirror: "${{ env.SITE }}"}
