name: rungs check
description: Fails a change that weakens or slows a game engine, and posts the result on its pull request.

inputs:
  args:
    description: The arguments of `rungs check`. Quotes group words, and no shell expands them.
    required: true
  build:
    description: "The shell command that builds the engine and writes it to `{out}`."
  product:
    description: "The program that the build makes, if it cannot take `{out}`; or a script that needs no build."
  base:
    description: "The commit to play against. With `build` or `product`, the default is the pull request's base branch."
  head:
    description: The candidate's commit. The default is what is checked out.
  within:
    description: Lock each level of a ladder to within this many Elo of its old self.
  equal-time:
    description: "Whether to scale the candidate's nodes by its speed."
    default: "false"
  out:
    description: The run folder. Checks with different folders keep a comment each.
    default: strength
  comment:
    description: "Whether to keep the result in a comment on the pull request. That needs `pull-requests: write`."
    default: "true"
  token:
    description: The token for the download and the comment.
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`pass`, `fail`, `inconclusive`, `build-failed`, or `error` if there is no verdict for another reason."
    value: ${{ steps.check.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps.sh" cache_key
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/rungs/bin
        key: ${{ steps.source.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
        GH_TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps.sh" install
    # Saved here, since the cache's own last step does not run after a failed check.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/rungs/bin
        key: ${{ steps.source.outputs.key }}
    - id: check
      shell: bash
      env:
        ARGS: ${{ inputs.args }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_PRODUCT: ${{ inputs.product }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_WITHIN: ${{ inputs.within }}
        INPUT_EQUAL_TIME: ${{ inputs.equal-time }}
        OUT: ${{ inputs.out }}
        PULL_REQUEST: ${{ inputs.comment == 'true' && github.event.pull_request.html_url || '' }}
        TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps.sh" check
