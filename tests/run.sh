#!/usr/bin/env bash
# usage: tests/run.sh BUILD_FOLDER
# Runs the unit tests, then the whole program against the stand-in node.
set -uo pipefail
BUILD=$(realpath "$1")
export BUILD
cd "$(dirname "$0")" || exit

run_all() {
    local source status=0
    for source in unit/*_test.c; do
        CMOCKA_MESSAGE_OUTPUT=TAP "$BUILD/tests/$(basename "$source" .c)" || status=1
    done
    bats --tap e2e || status=1
    return $status
}

run_all 2>&1 | awk '/^ok /{passed++} /^not ok /{failed++} !/^(1\.\.|# ok)/{print; fflush()}
    END {printf "%d passed, %d failed\n", passed, failed; exit failed > 0}'
