# Builds the binaries and wheels of a tag such as v1.2.3, for pip, `cargo binstall` and action.yml.
name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # These containers have glibc 2.28, so the binaries run on older systems than the runners.
          - os: ubuntu-24.04
            target: x86_64-unknown-linux-gnu
            container: quay.io/pypa/manylinux_2_28_x86_64
          - os: ubuntu-24.04-arm
            target: aarch64-unknown-linux-gnu
            container: quay.io/pypa/manylinux_2_28_aarch64
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: rungs${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
      - name: Install Rust, which the containers lack
        if: matrix.container
        run: |
          curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: cargo build --release --locked
      - name: Check the version, and that a reference run replays
        run: |
          test "$("target/release/$PROGRAM" --version)" = "rungs ${GITHUB_REF_NAME#v}"
          "target/release/$PROGRAM" replay results/reference/chess
      - name: Pack
        run: |
          mkdir dist
          tar -czf "dist/rungs-$TARGET.tar.gz" LICENSE-APACHE LICENSE-MIT -C target/release "$PROGRAM"
      - name: Build the wheel
        working-directory: python
        run: pipx run maturin build --release --locked --out ../dist
      - uses: actions/upload-artifact@v7
        with: { name: "${{ matrix.target }}", path: dist }

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { merge-multiple: true }
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum rungs-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" rungs-* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
