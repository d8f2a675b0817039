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

# Fills the array `words` with the arguments that the inputs stand for.
read_inputs() {
  xargs printf '%s\0' <<<"$ARGS" >"$RUNNER_TEMP/rungs.args"
  words=()
  base=${INPUT_BASE:-}
  default_base=${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}
  builds=${INPUT_BUILD:-}${INPUT_PRODUCT:-}
  while IFS= read -r -d '' word; do
    words+=("$word")
    case "$word" in
      --base | --base=*) default_base= ;;
      --build | --build=* | --product | --product=*) builds=yes ;;
    esac
  done <"$RUNNER_TEMP/rungs.args"

  if [ -z "$base" ] && [ -n "$builds" ]; then base=$default_base; fi
  add_flag base "$base"
  add_flag head "${INPUT_HEAD:-}"
  add_flag build "${INPUT_BUILD:-}"
  add_flag product "${INPUT_PRODUCT:-}"
  add_flag within "${INPUT_WITHIN:-}"
  if [ "${INPUT_EQUAL_TIME:-}" = true ]; then words+=(--equal-time); fi
}

add_flag() {
  if [ -n "$2" ]; then words+=("--$1=$2"); fi
}

# Puts the file $1 in this check's comment, which its first line marks. Makes one if there is none yet.
comment() {
  mark="<!-- rungs $(git hash-object --stdin <<<"$OUT") -->"
  body="$RUNNER_TEMP/rungs-comment.md"
  { echo "$mark" && cat "$1"; } >"$body"
  own=".comments[] | select(.viewerDidAuthor and (.body | startswith(\"$mark\"))) | .url"
  urls=$(gh pr view "$PULL_REQUEST" --json comments --jq "$own") || return
  case "$urls" in
    *issuecomment-*) gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/${urls##*-}" --field "body=@$body" ;;
    *) gh pr comment "$PULL_REQUEST" --body-file "$body" ;;
  esac
}

check() {
  # The engines and their builds are code under review, so they must not inherit the token.
  export -n TOKEN
  # A makefile would take this for its own variable.
  export -n OUT ARGS
  read_inputs
  markdown="$RUNNER_TEMP/rungs.md"
  # If the arguments are refused, this replaces any earlier pass in the comment.
  printf '### NO VERDICT\n\nThe check did not start. The log of the job says why.\n' >"$markdown"
  status=0
  "$root/bin/rungs" check "${words[@]}" --out "$OUT" --markdown "$markdown" || status=$?
  verdicts=([0]=pass [1]=fail [3]=inconclusive [5]=build-failed)
  echo "verdict=${verdicts[status]:-error}" >>"$GITHUB_OUTPUT"
  cat "$markdown" >>"$GITHUB_STEP_SUMMARY"
  if [ -n "$PULL_REQUEST" ]; then
    GH_TOKEN=$TOKEN comment "$markdown" ||
      echo "::warning::The result is in the job's summary only. A comment needs pull-requests: write, which a fork's pull request lacks."
  fi
  exit "$status"
}

"$1"
