name: rungs check
description: Fails a change that weakens or slows a game engine, and posts the result on its pull request.

inputs:
  args:
    description: The arguments of `rungs check`. Quotes group words, and no shell expands them.
    required: true
  out:
    description: The run folder.
    default: strength
  comment:
    description: "Whether to post the result on the pull request. That needs `pull-requests: write`."
    default: "true"
  token:
    description: The token for the download and the comment.
    default: ${{ github.token }}

outputs:
  verdict:
    description: "`pass`, `fail`, `inconclusive`, or `error` if there is no verdict."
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
        OUT: ${{ inputs.out }}
        PULL_REQUEST: ${{ inputs.comment == 'true' && github.event.pull_request.html_url || '' }}
        TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/steps.sh" check
