name: Save a cache entry
description: The part of actions/cache/save that the action uses.
inputs:
  path: {description: The folder, required: true}
  key: {description: The key, required: true}
runs:
  using: node20
  main: index.js
