name: Install a CUDA Toolkit
description: Install a verified CUDA Toolkit, or part of one, from NVIDIA's redistrib archives, and cache it.

inputs:
  host-platform:
    description: linux-64, linux-aarch64, win-64, win-arm64, linux-tegra or linux-ppc64le. By default, the runner's.
  cuda-version:
    description: A release, in quotes, such as "13.0.2", "13.0", "13.x" or "latest". In a project, it selects one of its releases. Required without lock-file or a minictk.toml.
  cuda-components:
    description: Components or groups, separated by commas, spaces or line ends.
    default: cuda_nvcc,cuda_cudart,cuda_crt,libnvvm,cuda_nvrtc,cuda_profiler_api,cuda_cccl,cuda_cupti,libnvjitlink,libcufile,libnvfatbin,libcudla
  cuda-path:
    description: The toolkit's folder, from the workspace.
    default: ./cuda_toolkit
  install-mode:
    description: With replace, cuda-path holds only these components. With add, the components join those of an earlier call.
    default: replace
  redist-base-url:
    description: A URL or folder that serves its own releases, which need not match the built-in pins, in place of NVIDIA's server.
  mirror:
    description: URLs or folders with copies of NVIDIA's releases, one a line, tried in order.
  manifest-sha256:
    description: The SHA-256 hash that the CUDA release's manifest must have.
  pins-file:
    description: A file of your own pins, as `minictk pins add` writes it.
  allow-unpinned:
    description: Whether to accept an NVIDIA release even if no hash is pinned for its manifest.
    default: "false"
  lock-file:
    description: A file from `minictk lock`, in place of cuda-version, cuda-components and products.
  products:
    description: Other products for the same folder, such as "cudnn=9.14.0, cutensor=2.3".
  locked:
    description: With a minictk.toml, whether to fail rather than change minictk.lock.
    default: "false"
  target-platforms:
    description: Platforms to cross-compile for, such as linux-aarch64, separated by commas or line ends.
  files:
    description: Which files to install. One of all (the default), build and runtime.
  exclude:
    description: Patterns of files to leave out, separated by commas or line ends.
  gpu:
    description: The GPUs that the code will run on, such as 7.0, sm_70 or v100, separated by commas. The version auto follows them, and any other is checked against them.
  driver:
    description: The driver that the code will run on, such as 535, 535.104.05, or the 12.2 that nvidia-smi shows.
  stubs:
    description: Whether to use stub libraries, so that programs that need the driver start without it. The stubs hide a real driver.
    default: "false"
  cache-form:
    description: With packed, archives are cached recompressed. With original, they are cached as published.
    default: packed
  restore-cache:
    description: Whether to read GitHub's cache.
    default: "true"
  save-cache:
    description: Whether to write to GitHub's cache.
    default: "true"
  cache-key-suffix:
    description: A word for the stored key. Change it to start from an empty cache.
  minictk-path:
    description: The minictk binary to use.

outputs:
  cuda-path:
    description: The toolkit's folder, as an absolute path.
    value: ${{ steps.install.outputs.cuda-path }}
  cuda-version:
    description: The release that this call installed from.
    value: ${{ steps.install.outputs.cuda-version }}
  components:
    description: This call's components, sorted and joined by commas.
    value: ${{ steps.install.outputs.components }}
  cache-key:
    description: A key that changes with the release, the platform, the components and the manifests.
    value: ${{ steps.install.outputs.cache-key }}
  cache-hit:
    description: Either true, if a cache entry was restored and no archive was downloaded, or false.
    value: ${{ steps.install.outputs.cache-hit }}
  stubs-path:
    description: The folder of the driver's stub libraries. Empty for a Windows toolkit.
    value: ${{ steps.install.outputs.stubs-path }}

# Inputs reach scripts through env only, since an expression in a script is pasted in as code.
runs:
  using: composite
  steps:
    - name: Find minictk
      id: find
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository || github.repository }}
        INPUT_MINICTK_PATH: ${{ inputs.minictk-path }}
        INPUT_RESTORE_CACHE: ${{ inputs.restore-cache }}
        INPUT_SAVE_CACHE: ${{ inputs.save-cache }}
      run: bash "$GITHUB_ACTION_PATH/find.sh"

    - name: Restore a build of minictk
      if: steps.find.outputs.restore-key != ''
      continue-on-error: true
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: .minictk-action-build
        key: ${{ steps.find.outputs.restore-key }}
        restore-keys: ${{ steps.find.outputs.restore-key }}

    - name: Build minictk
      id: build
      if: steps.find.outputs.minictk == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/build.sh"

    - name: Save the build of minictk
      if: steps.build.outputs.is-new == 'true' && steps.find.outputs.save-key != ''
      continue-on-error: true
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: .minictk-action-build
        key: ${{ steps.find.outputs.save-key }}

    - name: Check the inputs
      id: plan
      shell: bash
      env:
        MINICTK: ${{ steps.find.outputs.minictk || steps.build.outputs.minictk }}
        INPUT_HOST_PLATFORM: ${{ inputs.host-platform }}
        INPUT_CUDA_VERSION: ${{ inputs.cuda-version }}
        INPUT_CUDA_COMPONENTS: ${{ inputs.cuda-components }}
        INPUT_CUDA_PATH: ${{ inputs.cuda-path }}
        INPUT_INSTALL_MODE: ${{ inputs.install-mode }}
        INPUT_REDIST_BASE_URL: ${{ inputs.redist-base-url }}
        INPUT_MIRROR: ${{ inputs.mirror }}
        INPUT_MANIFEST_SHA256: ${{ inputs.manifest-sha256 }}
        INPUT_PINS_FILE: ${{ inputs.pins-file }}
        INPUT_ALLOW_UNPINNED: ${{ inputs.allow-unpinned }}
        INPUT_LOCK_FILE: ${{ inputs.lock-file }}
        INPUT_PRODUCTS: ${{ inputs.products }}
        INPUT_TARGET_PLATFORMS: ${{ inputs.target-platforms }}
        INPUT_LOCKED: ${{ inputs.locked }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_GPU: ${{ inputs.gpu }}
        INPUT_DRIVER: ${{ inputs.driver }}
        INPUT_STUBS: ${{ inputs.stubs }}
        INPUT_CACHE_FORM: ${{ inputs.cache-form }}
        INPUT_RESTORE_CACHE: ${{ inputs.restore-cache }}
        INPUT_SAVE_CACHE: ${{ inputs.save-cache }}
        INPUT_CACHE_KEY_SUFFIX: ${{ inputs.cache-key-suffix }}
      run: '"$MINICTK" action plan'

    # A restore names no key if the entry cannot be unpacked, and its replacement needs a later one.
    - name: Look up the newest cache entry
      id: newest
      if: steps.plan.outputs.key-prefix != ''
      continue-on-error: true
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.plan.outputs.cache-path }}
        key: ${{ steps.plan.outputs.key-prefix }}
        restore-keys: ${{ steps.plan.outputs.key-prefix }}
        lookup-only: true

    - name: Restore the cache
      id: restore
      if: steps.plan.outputs.restore == 'true'
      continue-on-error: true
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.plan.outputs.cache-path }}
        key: ${{ steps.plan.outputs.key-prefix }}
        restore-keys: ${{ steps.plan.outputs.key-prefix }}

    - name: Install the toolkit
      id: install
      shell: bash
      env:
        MINICTK: ${{ steps.find.outputs.minictk || steps.build.outputs.minictk }}
        NEWEST_CACHE_KEY: ${{ steps.newest.outputs.cache-matched-key }}
        RESTORED_CACHE_KEY: ${{ steps.restore.outputs.cache-matched-key }}
        INPUT_HOST_PLATFORM: ${{ inputs.host-platform }}
        INPUT_CUDA_VERSION: ${{ inputs.cuda-version }}
        INPUT_CUDA_COMPONENTS: ${{ inputs.cuda-components }}
        INPUT_CUDA_PATH: ${{ inputs.cuda-path }}
        INPUT_INSTALL_MODE: ${{ inputs.install-mode }}
        INPUT_REDIST_BASE_URL: ${{ inputs.redist-base-url }}
        INPUT_MIRROR: ${{ inputs.mirror }}
        INPUT_MANIFEST_SHA256: ${{ inputs.manifest-sha256 }}
        INPUT_PINS_FILE: ${{ inputs.pins-file }}
        INPUT_ALLOW_UNPINNED: ${{ inputs.allow-unpinned }}
        INPUT_LOCK_FILE: ${{ inputs.lock-file }}
        INPUT_PRODUCTS: ${{ inputs.products }}
        INPUT_TARGET_PLATFORMS: ${{ inputs.target-platforms }}
        INPUT_LOCKED: ${{ inputs.locked }}
        INPUT_FILES: ${{ inputs.files }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_GPU: ${{ inputs.gpu }}
        INPUT_DRIVER: ${{ inputs.driver }}
        INPUT_STUBS: ${{ inputs.stubs }}
        INPUT_CACHE_FORM: ${{ inputs.cache-form }}
        INPUT_RESTORE_CACHE: ${{ inputs.restore-cache }}
        INPUT_SAVE_CACHE: ${{ inputs.save-cache }}
        INPUT_CACHE_KEY_SUFFIX: ${{ inputs.cache-key-suffix }}
      run: '"$MINICTK" action install'

    - name: Save the cache
      if: steps.install.outputs.save-key != ''
      continue-on-error: true
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ steps.plan.outputs.cache-path }}
        key: ${{ steps.install.outputs.save-key }}

    - name: Remove the cache's folders
      if: always()
      continue-on-error: true
      shell: bash
      run: rm -rf .minictk-action-cache .minictk-action-build
