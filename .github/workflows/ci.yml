name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm
    timeout-minutes: 45
    env:
      # The recorded replies are not ours to ship. Synthetic ones cover every source.
      WEATHERWAKE_TEST_RECORDED: none
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # for the scan of the history, and the releases' manuals
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
