# What a pull request has to pass. The tests that need the corpus of recordings are reported as ignored.
name: Checks

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    name: ${{ matrix.script }}
    strategy:
      fail-fast: false
      matrix:
        script: [scripts/check, scripts/test]
    runs-on: ubuntu-24.04
    # The scripts install Debian's packages. Ubuntu has Chromium only as a snap.
    container:
      image: debian:12
      # Some tests mount a folder read-only in a namespace of their own, which Docker's default profiles forbid.
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined
    timeout-minutes: 90
    steps:
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates curl git zstd
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: clippy, rustfmt
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ strategy.job-index }}
      - run: ${{ matrix.script }}
