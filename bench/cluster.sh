#!/usr/bin/env bash
# Times runs on many hosts, and prints Markdown. Build with `make test` first.
#
# usage: tests/rigs/cluster.sh bench/cluster.sh steps ssh
#        bench/cluster.sh simulated [HOSTS [LEVEL]]
# shellcheck disable=SC2016 # jq has variables too
set -euo pipefail
here=$(dirname "$(realpath "$0")")
export BUILD=${BUILD:-$here/../build}
work=$(mktemp -d -p "${RIG:-/var/tmp}")
trap 'rm -rf "$work"' EXIT
cd "$work"

# Prints the seconds, and the controller's own CPU seconds and peak MB, without its children's.
measure() {
    local start=$EPOCHREALTIME fields ticks=0 peak=0 line
    "$BUILD/assay" "$@" --only-show-errors >last 2>errors &
    while read -ra fields 2>/dev/null </proc/$!/stat && [[ ${fields[2]} != Z ]]; do
        ticks=$((fields[13] + fields[14]))
        while read -r line; do [[ $line != VmHWM* ]] || peak=${line//[^0-9]/}; done 2>/dev/null </proc/$!/status || true
        sleep 0.01
    done
    wait $! || tail -n 3 errors last >&2
    jq -nr "[($EPOCHREALTIME - $start) * 100, $ticks * 100 / $(getconf CLK_TCK) | round / 100] + [$peak / 1000 | round] | join(\" | \")"
}

# A benchmark with next to nothing to do leaves only the cost of its step.
write_steps() {
    printf 'superbench:\n  benchmarks:\n' >steps.yaml
    for step in $(seq "$1"); do
        echo "    cpu-hpl:$step: {enable: true, parameters: {problemSize: 1}, modes: [{name: $2, proc_num: 1}]}"
    done >>steps.yaml
}

section_steps() {
    local mode count
    for mode in local torch.distributed mpi; do
        for count in 1 21; do
            write_steps $count $mode
            echo "| $count steps, $mode, two hosts | $(measure run -c steps.yaml -l n1,n2) |"
        done
    done
}

section_ssh() {
    write_steps 5 local
    echo 'export ASSAY_NODE_NAME=host-$(echo "$SSH_CONNECTION" | cut -d" " -f3)' >"$RIG/login.head"
    for _ in 1 2; do
        echo "| 64 hosts over ssh, 5 steps | $(measure run -c steps.yaml -l '127.0.1.[1-64]') |"
    done
}

# Each host replays what one agent sent in a check of the eight-GPU stand-in node. All are connected at once.
section_simulated() {
    local hosts=${1:-1000} level=${2:-standard}
    # shellcheck source=tests/e2e/stand_in.bash
    source "$here/../tests/e2e/stand_in.bash"
    make_node "$work/node"
    mkdir bin
    printf '#!/bin/sh\n"%s" agent | tee recording\n' "$BUILD/assay" >bin/ssh
    chmod +x bin/ssh
    PATH=$work/bin:$PATH
    "$BUILD/assay" check -l recorded --level "$level" --only-show-errors --output-dir first >/dev/null || true
    sed -i 1d recording
    cat >bin/ssh <<END
#!/bin/sh
while [ "\$1" != -- ]; do shift; done
echo '{"assay":1,"hello":{"node":"'\$2'"}}'
sleep $((hosts / 100))
exec sed "s/$(jq -r .id first/run.json)/\$(grep -m1 '"id"' out/run.json | cut -d'"' -f4)/g" recording
END
    echo "| $hosts simulated hosts, $level check, $(grep -c '"file"' recording) files and $(du -k recording | cut -f1) KB each |" \
        "$(measure check -l "n[1-$hosts]" --level "$level" --host-timeout 600 --output-dir out) |"
}

echo "| Run | Seconds | Controller's CPU seconds | MB |"
echo "|---|---|---|---|"
if [[ $1 == simulated ]]; then
    section_simulated "${@:2}"
else
    for section; do "section_$section"; done
fi
