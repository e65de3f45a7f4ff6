name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
        with:
          # One test installs the package from this checkout's git URL, and one builds the earlier releases.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # Installing from a git URL needs an npm that reads `allowScripts`.
      - run: npm install --global npm@11
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
        env:
          CHROMIUM_PATH: /usr/bin/google-chrome
