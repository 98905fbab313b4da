name: lockstep
description: Find unported changes and ungated features in a GPU kernel library, with no GPU.
branding:
  icon: git-merge
  color: green

inputs:
  root:
    description: The folder to check. Default is the whole checkout.
    default: ""
  config:
    description: A rules file or a pack. Default is lockstep.toml, else discovered families.
    default: ""
  base:
    description: >-
      The revision to compare with, or `none` to report all that the tree has. Default is the
      branch that a pull request goes into, or where the commits of a push start.
    default: ""
  select:
    description: Report only these rules, with commas between.
    default: ""
  ignore:
    description: Leave these rules out, with commas between.
    default: ""
  strict:
    description: Set to `true` to fail on warnings too.
    default: "false"
  sarif-file:
    description: Also write the findings to this file as SARIF.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    # Values reach the scripts through the environment only, so none can be taken as code.
    - name: Install lockstep
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # -I keeps the checked tree, which is the current folder, off the module path.
        "$PYTHON" -I -m venv "$RUNNER_TEMP/lockstep"
        "$RUNNER_TEMP/lockstep/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Check
      shell: bash
      env:
        ROOT: ${{ inputs.root }}
        CONFIG: ${{ inputs.config }}
        BASE: ${{ inputs.base }}
        SELECT: ${{ inputs.select }}
        IGNORE: ${{ inputs.ignore }}
        STRICT: ${{ inputs.strict }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        BEFORE: ${{ github.event.merge_group.base_sha || github.event.before }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        MAIN: ${{ github.event.repository.default_branch }}
      run: |
        ask() { git -C "${ROOT:-.}" "$@" 2>/dev/null; }

        # A push that brings in the default branch is not to blame for that branch's commits.
        if [[ -z $BASE && ${GITHUB_EVENT_NAME:-} == push && ${GITHUB_REF:-} == refs/heads/* &&
              $GITHUB_REF != "refs/heads/$MAIN" ]]; then
          fork=$(ask merge-base "refs/remotes/origin/$MAIN" HEAD) || fork=
          if [[ -n $fork ]] && ! ask merge-base --is-ancestor "$fork" "$BEFORE"; then BASE=$fork; fi
        fi
        if [[ -z $BASE && -n ${GITHUB_BASE_REF:-} ]]; then
          BASE=refs/remotes/origin/$GITHUB_BASE_REF
        elif [[ -z $BASE && $BEFORE == *[!0]* ]]; then
          BASE=$BEFORE
          # A forced push drops that commit. In a shallow clone, lockstep says how to get it.
          shallow=$(git -C "${ROOT:-.}" rev-parse --is-shallow-repository)
          if [[ $shallow == false ]] && ! ask cat-file -e "$BASE"; then
            echo "::notice title=lockstep::The commit before this push is gone; using no base."
            BASE=none
          fi
        fi
        options=()
        [[ -z $ROOT ]] || options+=("--root=$ROOT")
        [[ -z $CONFIG ]] || options+=("--config=$CONFIG")
        [[ -z $SELECT ]] || options+=("--select=$SELECT")
        [[ -z $IGNORE ]] || options+=("--ignore=$IGNORE")
        case $STRICT in
          true) options+=(--strict) ;;
          false) ;;
          *) echo "::error title=lockstep::strict has to be true or false."; exit 2 ;;
        esac

        change=()
        [[ ${BASE:-none} == none ]] || change+=("--base=$BASE")
        # A branch's alerts are all that its tree has, whatever the last push changed.
        scanned=()
        [[ ${GITHUB_EVENT_NAME:-} == push ]] || scanned=("${change[@]}")
        # Annotations land on the pull request's head, even if its merge is what is checked out.
        if [[ -n $PULL_HEAD && $(ask rev-parse HEAD^2) == "$PULL_HEAD" ]]; then
          change+=("--rev=$PULL_HEAD")
        fi

        lockstep=$RUNNER_TEMP/lockstep/bin/lockstep
        status=0
        "$lockstep" check --format=github "${options[@]}" "${change[@]}" || status=$?
        "$lockstep" report "${options[@]}" "${change[@]}" >>"$GITHUB_STEP_SUMMARY" || status=$?
        if [[ -n $SARIF_FILE ]]; then
          rm -f -- "$SARIF_FILE" # A pull request may have put a symlink there.
          "$lockstep" check --format=sarif "${options[@]}" "${scanned[@]}" >"$SARIF_FILE" ||
            [[ $? == 1 ]] || status=2
        fi
        exit "$status"
