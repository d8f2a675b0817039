#!/usr/bin/env bash
# The steps of action.yml. The argument names one of the functions below.
set -euo pipefail
root="$RUNNER_TEMP/rungs"

cache_key() {
  cd "$GITHUB_ACTION_PATH"
  digest=$(find Cargo.lock Cargo.toml src -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
  echo "key=rungs-$RUNNER_OS-$RUNNER_ARCH-$digest" >>"$GITHUB_OUTPUT"
}

# A tag such as v1.2.3 has binaries. Any other ref is built from its source.
install() {
  case "$TAG $RUNNER_OS-$RUNNER_ARCH" in
    v*.*.*\ Linux-X64) target=x86_64-unknown-linux-gnu ;;
    v*.*.*\ Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
    v*.*.*\ macOS-ARM64) target=aarch64-apple-darwin ;;
    v*.*.*\ Windows-X64) target=x86_64-pc-windows-msvc ;;
    *) exec cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$root" ;;
  esac
  mkdir -p "$root/bin" && cd "$root/bin"
  gh release download "$TAG" --repo "$REPOSITORY" --pattern "rungs-$target.tar.gz" --output - | tar -xzf -
}

check() {
  # The engines are code under review, so they must not inherit the token.
  export -n TOKEN
  markdown="$RUNNER_TEMP/rungs.md"
  xargs printf '%s\0' <<<"$ARGS" >"$RUNNER_TEMP/rungs.args"
  words=()
  while IFS= read -r -d '' word; do words+=("$word"); done <"$RUNNER_TEMP/rungs.args"
  rm -f "$markdown"
  status=0
  "$root/bin/rungs" check "${words[@]}" --out "$OUT" --markdown "$markdown" || status=$?
  verdicts=([0]=pass [1]=fail [3]=inconclusive)
  echo "verdict=${verdicts[status]:-error}" >>"$GITHUB_OUTPUT"
  if [ -f "$markdown" ]; then
    cat "$markdown" >>"$GITHUB_STEP_SUMMARY"
    if [ -n "$PULL_REQUEST" ]; then
      GH_TOKEN=$TOKEN gh pr comment "$PULL_REQUEST" --body-file "$markdown" ||
        echo "::warning::The result is in the job's summary only. A comment needs pull-requests: write, which a fork's pull request lacks."
    fi
  fi
  exit "$status"
}

"$1"
