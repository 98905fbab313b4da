#!/bin/sh
# The grouped tile order went into the sm90 kernel only, yet the table offers it on sm100 too.
set -eu
lockstep=${LOCKSTEP:-lockstep}

# Work on a copy outside git, so that the state of this checkout plays no part.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/." "$scratch"
cd "$scratch"

# show STATUS ARGUMENTS...: run lockstep, and stop unless it exits with STATUS.
show() {
    expected=$1
    shift
    printf '\n$ lockstep %s\n' "$*"
    status=0
    "$lockstep" "$@" || status=$?
    if [ "$status" -ne "$expected" ]; then
        echo "demo: lockstep exited $status, not $expected" >&2
        exit 1
    fi
}

show 1 check
show 0 report
