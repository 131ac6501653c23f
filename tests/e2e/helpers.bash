# What the end-to-end tests share. Each test starts in an empty folder, on a healthy stand-in node.
# shellcheck disable=SC2154 # bats sets $output and $stderr
bats_require_minimum_version 1.5.0
load ../e2e/stand_in

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    make_node "$PWD/node"
    PATH=$BUILD:$PATH
}

# Passes if the last command printed each of the texts.
printed() {
    local text
    for text; do
        [[ $output${stderr:-} == *"$text"* ]] || {
            echo "'$text' is not in: $output${stderr:-}"
            return 1
        }
    done
}

# holds FILE FILTER: passes if the jq filter is true of the file. "-" is the last command's output.
holds() {
    local json=$output
    [[ $1 == - ]] || json=$(<"$1")
    jq -e "$2" <<<"$json" >/dev/null || {
        echo "not true: $2"$'\n'"of: $(jq -c . <<<"$json")"
        return 1
    }
}

# bench STATUS NAME [FLAG...]
bench() {
    run "-$1" --separate-stderr assay benchmark run "${@:2}" -o json
}

# Writes c.yaml, with the given lines under `benchmarks`.
write_config() {
    printf 'superbench:\n  benchmarks:\n' >c.yaml
    printf '    %s\n' "$@" >>c.yaml
}

# The processes that this test has left behind.
leftovers() {
    grep -lsa "STAND_IN_STATE=$STAND_IN_STATE" /proc/[0-9]*/environ | cut -d/ -f3 |
        xargs -r ps -o pid=,args= -p | grep '[a]ssay worker' || true
}

# eventually COMMAND...: passes once the command does, within half a minute.
eventually() {
    for _ in {1..300}; do
        ! "$@" >/dev/null || return 0
        sleep 0.1
    done
    "$@"
}
