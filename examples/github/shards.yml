# Plays a ladder in eight jobs at once. Copy it to .github/workflows/, and name your ladder.
name: ladder
on: [push]
permissions:
  contents: read
env:
  LADDER: ladders/xiangqi.toml

jobs:
  # Every shard must be played by the very same build, of rungs and of any engine.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo build --release --locked
      - uses: actions/upload-artifact@v4
        with: { name: rungs, path: target/release/rungs }

  play:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: rungs }
      - run: chmod +x rungs && ./rungs run "$LADDER" --shard "$SHARD" --out out
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: out
          overwrite: true

  # It runs after a failed shard too, and then names the pair that is missing.
  verdict:
    needs: play
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with: { name: rungs }
      - uses: actions/download-artifact@v4
        with: { pattern: shard-*, path: shards }
      - run: chmod +x rungs && ./rungs merge shards --out run --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: run, path: run, overwrite: true }
