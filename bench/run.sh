#!/usr/bin/env bash
# Times assay through its command line, beside the peers whose paths are given, and prints Markdown.
#
# usage: bench/run.sh [--assay PATH] [--config FILE] [--keep FOLDER] [--fleet FOLDER] [PEER PATH]... [SECTION]...
# peers: --sb, --gpu_copy and --cublaslt_gemm (SuperBench and its programs), --nvbandwidth, --stream, --fio
# sections: times check health steadiness accuracy nvbandwidth host analysis; all by default
# --fleet holds results-summary.jsonl, diagnosis.yaml, summary.yaml and baseline.json.
# shellcheck disable=SC2016 # jq has variables too
set -euo pipefail
here=$(dirname "$(realpath "$0")")
declare -A path=([assay]=$here/../build/assay [config]=$here/gpu.yaml)
usage() {
    sed -n '4,7s/^# //p' "$0" >&2
    exit 2
}
while [[ ${1:-} == --* ]]; do
    [[ $# -ge 2 && $1 =~ ^--(assay|config|keep|fleet|sb|gpu_copy|cublaslt_gemm|nvbandwidth|stream|fio)$ ]] || usage
    path[${1#--}]=$(realpath "$2")
    shift 2
done
work=${path[keep]:-$(mktemp -d -p /var/tmp)}
[[ ${path[keep]:-} ]] || trap 'rm -rf "$work"' EXIT
mkdir -p "$work"
cd "$work"

assay() { "${path[assay]}" "$@" --only-show-errors; }
query() { jq -r -L "$here" "include \"figures\"; $1" "${@:2}"; }

# Prints the seconds that a command takes. Its output goes to the file `last`.
timed() {
    local start=$EPOCHREALTIME
    "$@" >last 2>last-errors || echo "exit status $?: $*" >&2
    query "$EPOCHREALTIME - $start | figure" -n
}

heading() {
    printf '\n## %s\n\n| %s |\n' "$1" "$2"
    echo "|${2//[^|]/}|" | sed 's/|/|---/g; s/---$//'
}

# Reads numbers, and prints a row of their median, range and variation.
spread_row() { query '[$title, (median, min, max | figure), (variation | percent)] | row' -s --arg title "$1"; }

section_times() {
    heading "Each benchmark with its defaults" "Benchmark | Seconds | Metrics"
    local name flags
    for name in $(assay benchmark list -o tsv); do
        flags=()
        [[ $name != disk-benchmark ]] || flags=(--block_devices .)
        echo "| $name | $(timed assay benchmark run "$name" "${flags[@]}" -o json) | $(query 'length - 1' last) |"
    done
}

section_check() {
    heading "check, ten times" "Level | Median s | Least | Most | Variation | Verdicts"
    local level
    for level in quick standard; do
        : >verdicts
        for _ in {1..10}; do
            timed assay check --level $level -o json
            query .status last >>verdicts
        done | spread_row $level | tr -d '\n'
        echo " $(sort verdicts | uniq -c | xargs) |"
    done
}

section_health() {
    heading "Health and burn-in" "Reading | Value"
    echo "| node health, seconds | $(for _ in {1..5}; do timed assay node health --state state; done | query 'median | figure' -s) |"
    echo "| selftest, seconds | $(timed assay selftest -o json), $(query .status last) |"
    echo "| check with a five-minute burn, seconds | $(timed assay check --duration 5m --output-dir burn -o json), $(query .status last) |"
    query 'to_entries[] | select(.key | test("^(sustained|gpu-memtest|gpu-cores)/")) | [.key, .value] | row' burn/results-summary.jsonl
}

section_steadiness() {
    heading "Ten runs, taking turns with the peer" "Reading | Median | Least | Most | Variation"
    local file
    for _ in {1..10}; do
        assay benchmark run cublaslt-gemm --in_types bf16 --shapes 8192,8192,8192 -o json |
            query .bf16_0_8192_8192_8192_flops >>"BF16 8192^3, TFLOPS, assay.series"
        [[ -z ${path[cublaslt_gemm]:-} ]] ||
            "${path[cublaslt_gemm]}" -m 8192 -n 8192 -k 8192 -b 0 -w 20 -i 50 -t bf16 |
            awk '{print $NF}' >>"BF16 8192^3, TFLOPS, SuperBench.series"
        assay benchmark run gpu-copy-bw --mem_type htod --copy_type dma -o json |
            query .cpu_to_gpu0_by_dma_under_numa0_bw >>"Host to GPU, GBps, assay.series"
        [[ -z ${path[gpu_copy]:-} ]] ||
            "${path[gpu_copy]}" --size 268435456 --num_warm_up 20 --num_loops 100 --htod --dma_copy |
            awk 'NR == 1 {print $NF}' >>"Host to GPU, GBps, SuperBench.series"
    done
    for file in *.series; do
        spread_row "${file%.series}" <"$file"
    done
}

section_accuracy() {
    local i name longer=()
    heading "$(basename "${path[config]}")" "Runs | Median s | Least | Most | Variation"
    for i in {1..5}; do
        timed assay run -l localhost -c "${path[config]}" --output-dir "short-$i"
    done | spread_row "Five usual ones"
    [[ -z ${path[sb]:-} ]] ||
        timed "${path[sb]}" run --no-docker -l localhost -c "${path[config]}" | spread_row SuperBench
    for name in short-1/nodes/*/benchmarks/*; do
        longer+=("superbench.benchmarks.${name##*/}.parameters.effort=20")
    done
    timed assay run -c "${path[config]}" --output-dir long -C "${longer[@]}" | spread_row "One with 20 times the samples"
    heading "The usual runs against the long one" \
        "Benchmark | Readings | Greatest variation | Greatest distance | Within 1% | Within that or the long run's spread"
    for name in long/nodes/*/benchmarks/*; do
        query 'accuracy_row' -s "$name"/rank0/results.json short-*/nodes/*/benchmarks/"${name##*/}"/rank0/results.json
    done
}

# These print the seconds, then the value.
ours() { timed assay benchmark run "${@:2}" -o json && query ".$1" last; }
theirs() { timed "${@:2}" && awk "$1" last; }
pair_heading() { heading "$1" "Reading | assay | Peer | Ratio | assay, s | Peer, s"; }

section_nvbandwidth() {
    [[ ${path[nvbandwidth]:-} ]] || return 0
    local name
    pair_heading "nvbandwidth: medians of three, in turns"
    for name in {host_to_device,device_to_host}{,_bidirectional}_memcpy_{ce,sm} device_local_copy; do
        for _ in {1..3}; do
            ours "${name}_sum_bw" nvbandwidth --test_cases "$name"
            theirs '/^SUM/ {print $NF}' "${path[nvbandwidth]}" -b 64 -t "$name"
        done | query 'pair_row($title)' -s --arg title "$name"
    done
}

section_host() {
    local operation job name pattern block threads engine
    pair_heading "Host: medians of five, in turns"
    for operation in ${path[stream]:+Copy Scale Add Triad}; do
        for _ in {1..5}; do
            ours "${operation,}_throughput" cpu-stream
            OMP_PROC_BIND=true theirs "/^$operation:/ {print \$2}" "${path[stream]}"
        done | query 'pair_row($title)' -s --arg title "STREAM $operation, MB/s"
    done
    [[ ${path[fio]:-} ]] || return 0
    for job in {seq_read:read:128k:1,rand_read:randread:4k:4}:{libaio,io_uring}; do
        IFS=: read -r name pattern block threads engine <<<"$job"
        for _ in {1..5}; do
            ours "directory_${name}_read_iops" disk-benchmark --block_devices .
            theirs '{split($0, field, ";"); print field[8]}' "${path[fio]}" --minimal --name=job \
                --filename=fio.data --size=1G --rw="$pattern" --bs="$block" --numjobs="$threads" \
                --ioengine="$engine" --iodepth=64 --direct=1 --thread --norandommap --group_reporting \
                --time_based --ramp_time=1 --runtime=3
        done | query 'pair_row($title)' -s --arg title "$name, IOPS, fio with $engine"
    done
}

# Prints "seconds | peak MB". A defect in the fleet is no failure here.
time_and_memory() {
    command time --quiet --format '%e %M' --output usage "$@" &>last || (($? == 1))
    awk '{printf "%s | %.0f", $1, $2 / 1000}' usage
}

section_analysis() {
    [[ ${path[fleet]:-} ]] || return 0
    local job words peer fleet=${path[fleet]} rules=()
    heading "Analysis of $(wc -l <"$fleet/results-summary.jsonl") nodes" "Command | Seconds | MB | SuperBench, s | MB"
    for job in "diagnosis --output-file-format "{json,excel} summary generate-baseline outliers report; do
        read -ra words <<<"$job"
        case $job in
        diagnosis*) rules=(-r "$fleet/diagnosis.yaml" -b "$fleet/baseline.json") ;;
        summary) rules=(-r "$fleet/summary.yaml") ;;
        generate*) rules=(-sr "$fleet/summary.yaml") ;;
        *) rules=() ;;
        esac
        words=(result "${words[@]}" -d "$fleet/results-summary.jsonl" "${rules[@]}" --output-dir analysis)
        peer=" | "
        [[ -z ${path[sb]:-} || ${#rules[@]} == 0 ]] || peer=$(time_and_memory "${path[sb]}" "${words[@]}")
        echo "| $job | $(time_and_memory "${path[assay]}" "${words[@]}") | $peer |"
    done
}

(($#)) || set -- times check health steadiness accuracy nvbandwidth host analysis
for section; do
    declare -F "section_$section" >/dev/null || usage
done
for section; do
    "section_$section"
done
