# Fails a pull request that weakens a chess engine, or slows it by more than it gains. Copy it to
# .github/workflows/. Replace OWNER with the owner of the rungs repository, and change the build to suit.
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
        with: { fetch-depth: 0, persist-credentials: false }

      - uses: OWNER/rungs@v0.1.0
        with:
          build: make EXE={out}
          args: --game chess --each nodes=5000 --equal-time --seed ${{ github.event.pull_request.number }}

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: strength, path: strength }
