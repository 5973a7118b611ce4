# Releases the version in CMakeLists.txt, from the branch that it is started on.
#
# The action checks a downloaded binary against hashes in its own checkout, so the tag must hold the hashes of
# binaries that do not exist before the build. The tag is therefore made here, on a commit that adds only the
# hashes to the one that was built. That commit joins no branch: there, the source moves on from the binaries.
name: Release

on: workflow_dispatch

permissions:
  contents: read

concurrency: release

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  publish:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: write
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
          fetch-depth: 0

      - name: Name the tag
        run: |
          tag=v$(sed -n 's/^project(minictk VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
          if git show-ref --verify --quiet "refs/tags/$tag"; then
            echo "::error::$tag exists; raise the version in CMakeLists.txt"
            exit 1
          fi
          echo "TAG=$tag" >> "$GITHUB_ENV"

      # scripts/release takes the libraries' sources from Debian, and zig from conda-forge.
      - name: Build the binaries
        run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/tools" --override-channels -c conda-forge micromamba
          docker run --rm -e "MINICTK_RELEASE_URL=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$TAG" \
            -v "$PWD:/source" -v "$RUNNER_TEMP/tools:/tools:ro" -w /source debian:13 bash -ec '
            apt-get update && apt-get install -y --no-install-recommends ca-certificates
            PATH=$PATH:/tools/bin scripts/release'
          test "$(dist/minictk-linux-x86_64 --version)" = "minictk ${TAG#v}"

      - name: Tag the hashes and publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cp dist/SHA256SUMS "action/$TAG.sha256"
          git add "action/$TAG.sha256"
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR_ID+$GITHUB_ACTOR@users.noreply.github.com" \
            commit -m "Record the hashes of $TAG"
          git tag "$TAG"
          gh auth setup-git
          git push origin "refs/tags/$TAG"
          gh release create "$TAG" dist/* --verify-tag --title "minictk ${TAG#v}" --generate-notes
