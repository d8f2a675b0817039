# Fails a pull request that weakens a chess engine. Copy it to .github/workflows/, and change the
# two builds and the players to suit. The variable RUNGS_REPOSITORY holds the git address of rungs.
name: Strength

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: old

      - name: Install rungs
        env:
          REPOSITORY: ${{ vars.RUNGS_REPOSITORY }}
        run: cargo install --locked --git "$REPOSITORY" rungs

      - name: Build the change and its base
        run: |
          cargo build --release --manifest-path new/Cargo.toml
          cargo build --release --manifest-path old/Cargo.toml

      # The seed stays the same for a pull request, so a rerun cannot turn a fail into a pass.
      - name: Check the change against its base
        env:
          SEED: ${{ github.event.pull_request.number }}
        run: |
          status=0
          rungs check --game chess --each nodes=5000 --seed "$SEED" \
            --engine name=new cmd=new/target/release/engine \
            --engine name=old cmd=old/target/release/engine \
            --out strength --junit strength.xml --markdown "$GITHUB_STEP_SUMMARY" || status=$?
          if [ "$status" = 3 ]; then
            echo "::error::The check is undecided. Its summary says what would decide it."
          fi
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: strength
          path: |
            strength
            strength.xml
