# Fails a pull request that weakens or slows a chess engine. Copy it to .github/workflows/. Replace
# OWNER with the owner of the rungs repository, and change the builds and the players to suit.
name: Strength

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with: { path: new, persist-credentials: false }
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old
          persist-credentials: false

      - name: Build the change and its base
        run: |
          cargo build --release --manifest-path new/Cargo.toml
          cargo build --release --manifest-path old/Cargo.toml

      # The seed stays the same for a pull request, so a rerun plays the same games.
      - uses: OWNER/rungs@v0.1.0
        with:
          args: >-
            --game chess --each nodes=5000 --max-slowdown 2%
            --seed ${{ github.event.pull_request.number }}
            --engine name=new cmd=new/target/release/engine
            --engine name=old cmd=old/target/release/engine

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: strength, path: strength }
