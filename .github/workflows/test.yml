# Runs the tests natively on Windows and macOS. `.ci/run` has every check, on Debian.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - run: cargo test --locked --no-fail-fast
      - name: Run the templates and the shipped driver
        if: ${{ !cancelled() }}
        run: "cargo test --locked --test systems -- --ignored python::"
