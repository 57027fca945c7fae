name: uidebug
description: Drive an app's UI, and report what is broken on the pull request
branding: {icon: eye, color: purple}

inputs:
  url: {description: "The app's address. Without it, the target's own"}
  server: {description: "A team's /mcp/<project> URL. Without it, the run is on this runner's own Chrome"}
  token: {description: "The project's token for that server"}
  target: {description: A target of the config}
  goal: {description: "What a model should do and check. With no goal and no steps, the app is audited"}
  criteria: {description: "What must hold for the goal to pass, one a line"}
  steps: {description: A file of steps to follow}
  as: {description: A persona to sign in as}
  browser: {description: "firefox, or chromium,firefox to run in both and mark what only one shows"}
  viewport: {description: "The window's size, such as 390x844"}
  widths: {description: "Also check the layout across these widths, such as 320-1400"}
  writes: {description: "true lets the audit change the app's data. Only for data that can be lost"}
  timeout: {description: "The time cap, such as 5m"}
  wait-for: {description: How long to wait for the app to come up, default: 120s}
  base: {description: "The address of the base branch's app. Screens are compared with it, and only findings that it lacks fail the job"}
  baseline: {description: "In place of base, the out folder of an earlier run, only its findings.json, or a lane of the server such as main. If it is not there yet, every finding is new"}
  changed: {description: "A git ref, such as HEAD^ with a fetch-depth of 2. The run goes first to what differs from it, and says which of those lines ran"}
  comment: {description: "false makes no comment on the pull request", default: "true"}
  github-token:
    description: "The token that writes the comment. It needs pull-requests: write"
    default: ${{ github.token }}
  pull-request:
    description: The number of the pull request, for an event that names none
    default: ${{ github.event.pull_request.number }}
  lane:
    description: A newer run in a lane replaces the older. Jobs that should run side by side need lanes of their own
    default: ${{ github.job }}-${{ strategy.job-index }}-${{ github.event.pull_request.number || github.run_id }}
  dir: {description: "The project's folder", default: .}
  out: {description: The folder for the report and the other files, default: uidebug-out}
  binary: {description: "A uidebug to use. Without it, the action's own release is downloaded. Where there is none, one is built from source and cached"}

outputs:
  verdict:
    description: passed, failed or none
    value: ${{ steps.run.outputs.verdict }}
  summary:
    description: The path of the summary, in Markdown
    value: ${{ steps.run.outputs.summary }}
  sarif:
    description: The path of results.sarif, for upload-sarif. It is empty if there is no verdict
    value: ${{ steps.run.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: release
      if: inputs.binary == ''
      shell: bash
      run: |
        echo "$RUNNER_TEMP/uidebug-bin" >>"$GITHUB_PATH"
        "$GITHUB_ACTION_PATH/scripts/fetch-release" "$RUNNER_TEMP/uidebug-bin"
        [[ -x $RUNNER_TEMP/uidebug-bin/uidebug ]] || echo "missing=true" >>"$GITHUB_OUTPUT"
    - id: source
      if: steps.release.outputs.missing
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "hash=$(find . -type f -not -path './.git/*' | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
        echo "go=$(sed -n 's/^go //p' go.mod)" >>"$GITHUB_OUTPUT"
    - id: cache
      if: steps.release.outputs.missing
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/uidebug-bin
        key: uidebug-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.release.outputs.missing && steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v6
      with:
        go-version: ${{ steps.source.outputs.go }}
        cache: false
    - if: steps.release.outputs.missing && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: make -C "$GITHUB_ACTION_PATH" build OUT="$RUNNER_TEMP/uidebug-bin/uidebug"
    # Saved now, since a cache that waits for the job's end is lost when the run fails the job.
    - if: steps.release.outputs.missing && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/uidebug-bin
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - if: inputs.server == '' || (inputs.token == '' && github.event.pull_request.head.repo.fork)
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/provide" runtime'
    # Inputs reach the script as variables, so that none is ever read as shell.
    - id: run
      shell: bash
      env:
        UIDEBUG_TOKEN: ${{ inputs.token }}
        FROM_FORK: ${{ github.event.pull_request.head.repo.fork }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_URL: ${{ inputs.url }}
        INPUT_SERVER: ${{ inputs.server }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_GOAL: ${{ inputs.goal }}
        INPUT_CRITERIA: ${{ inputs.criteria }}
        INPUT_STEPS: ${{ inputs.steps }}
        INPUT_AS: ${{ inputs.as }}
        INPUT_BROWSER: ${{ inputs.browser }}
        INPUT_VIEWPORT: ${{ inputs.viewport }}
        INPUT_WRITES: ${{ inputs.writes }}
        INPUT_WIDTHS: ${{ inputs.widths }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_WAIT_FOR: ${{ inputs.wait-for }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CHANGED: ${{ inputs.changed }}
        INPUT_LANE: ${{ inputs.lane }}
        INPUT_DIR: ${{ inputs.dir }}
        INPUT_OUT: ${{ inputs.out }}
      run: exec "$GITHUB_ACTION_PATH/scripts/action"
    # A step of its own, so that the app and its config never see GitHub's token. It does not fail the job.
    - id: comment
      if: ${{ !cancelled() && steps.run.outputs.summary != '' && inputs.comment != 'false' && inputs.pull-request != '' }}
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}
        BINARY: ${{ inputs.binary }}
        SUMMARY: ${{ steps.run.outputs.summary }}
        NUMBER: ${{ inputs.pull-request }}
        COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
        JOB: ${{ github.workflow }} / ${{ github.job }} ${{ join(matrix.*, ' ') }}
        # It tells the runs of one job apart, and has nothing that changes with each push, as an address may.
        KEY: ${{ strategy.job-index }}|${{ inputs.dir }}|${{ inputs.out }}|${{ inputs.target }}|${{ inputs.as }}|${{ inputs.viewport }}${{ inputs.browser }}|${{ inputs.steps }}|${{ inputs.goal }}
      run: |
        if said=$("${BINARY:-uidebug}" comment --pull-request="$NUMBER" --commit="$COMMIT" --job="$JOB" --key="$KEY" -- "$SUMMARY" 2>&1); then
          echo "$said"
        else
          echo "::notice title=uidebug::The result is only in the job summary, since ${said#uidebug: }"
        fi
