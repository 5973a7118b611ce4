# The job of action-binary.sh.
on: push
jobs:
  twice:
    runs-on: ubuntu-latest
    steps:
      - if: env.ON_PATH
        run: echo "$ON_PATH" >> "$GITHUB_PATH"
      - uses: owner/minictk/action@test
        with:
          cuda-version: "13.0.2"
          cuda-components: cuda_nvtx
          redist-base-url: ${{ env.SITE }}
          minictk-path: ${{ env.GIVEN }}
          restore-cache: ${{ env.RESTORE || 'true' }}
      - uses: owner/minictk/action@test
        with:
          cuda-version: "13.0.2"
          cuda-components: cuda_cupti
          install-mode: add
          redist-base-url: ${{ env.SITE }}
          minictk-path: ${{ env.GIVEN }}
          restore-cache: false
          save-cache: false
      - run: |
          test "$(cuda_nvtx) $(cuda_cupti)" = "13.0.2 13.0.2"
          test "$(ls -A)" = cuda_toolkit
          "${GIVEN:-minictk}" verify
