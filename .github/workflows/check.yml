name: Check

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  whole:
    name: Lint, types, docs and every test
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # .ci/run installs Debian's browsers, which Ubuntu has only as snaps.
    container:
      image: node:20-bookworm
      options: --init --shm-size 2g
    steps:
      - uses: actions/checkout@v5
      - run: .ci/run

  tests:
    name: Tests on ${{ matrix.os }}, Node ${{ matrix.node }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [lts/*]
        include:
          - os: ubuntu-latest
            node: latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm test
        shell: bash
        env:
          # With CI set, a test whose program is missing fails. These runners have only some, so it is skipped.
          CI: ""
