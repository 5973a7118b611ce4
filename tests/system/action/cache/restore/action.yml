name: Restore a cache entry
description: The part of actions/cache/restore that the action uses.
inputs:
  path: {description: The folder, required: true}
  key: {description: The key, required: true}
  restore-keys: {description: Prefixes of keys}
  lookup-only: {description: Whether to skip the download, default: "false"}
outputs:
  cache-matched-key: {description: The key that was found}
runs:
  using: node20
  main: index.js
