#!/usr/bin/env bats
# `run` and `exec`: modes, files, deadlines and interruption.
# shellcheck disable=SC2016 # the configs hold shell text
load helpers

launch='enable: true, parameters: {num_steps: 5, num_warmup: 1}'
on_each_gpu="modes: [{name: local, proc_num: 3, prefix: 'CUDA_VISIBLE_DEVICES={proc_rank}'}]"

@test "the files have SuperBench's layout and keys" {
    write_config "kernel-launch: {$launch, $on_each_gpu}" \
        "kernel-launch:twice: {enable: true, parameters: {num_steps: 5, run_count: 2}}"
    run -0 assay run -l localhost -c c.yaml --output-dir out
    ls out/{sb-run.log,sb.config.yaml,hostfile} out/nodes/*/{sb-exec.log,sb-bench.log,results-summary.json}
    holds out/nodes/*/benchmarks/kernel-launch/rank2/results.json '.[0] |
        keys_unsorted[:9] == ["name", "type", "run_count", "return_code", "start_time", "end_time",
            "raw_data", "result", "reduce_op"]
        and (.result | keys_unsorted) == ["return_code", "event_time", "wall_time"]
        and .readings[0].part == "gpu2"'
    holds out/results-summary.jsonl 'keys_unsorted | last == "node" and length == 16 and
        contains(["kernel-launch/event_time:2", "kernel-launch:twice/1/wall_time",
            "kernel-launch:twice/return_code"])'
}

@test "a crash and a hang become results, keep their ranks, and the run goes on" {
    write_config "kernel-launch: {$launch, $on_each_gpu}" "cpu-stream: {enable: true, parameters: {size: 65536}}"
    STAND_IN_FAULTS="crash:0 hung:1" run -1 assay run -c c.yaml --output-dir out -C superbench.stall_timeout=2
    holds out/results-summary.jsonl '[."kernel-launch/return_code:\(0, 1, 2)"] == [4, 124, 0]
        and has("kernel-launch/event_time:2") and (has("kernel-launch/event_time:0") | not)
        and ."cpu-stream/return_code" == 0'
}

@test "a timeout is honoured as given" {
    write_config "kernel-launch: {enable: true, timeout: 1, parameters: {interval: 600000}}"
    run -1 assay run -c c.yaml --output-dir out
    printed "timeout of 1 s"
    holds out/results-summary.jsonl '."kernel-launch/return_code" == 124'
}

# Starts a run whose second step hangs, and returns once it does.
start_stuck_run() {
    write_config "cpu-stream: {enable: true, parameters: {size: 65536}}" "kernel-launch: {$launch, $on_each_gpu}"
    STAND_IN_FAULTS="hung:0 hung:1 hung:2" env --default-signal=INT \
        assay run -c c.yaml --output-dir out 2>log 3>&- &
    for _ in {1..600}; do
        (($(leftovers | wc -l) == 3)) && return
        sleep 0.05
    done
    false
}

@test "Ctrl-C leaves the finished results and no process" {
    start_stuck_run
    kill -INT $!
    status=0
    wait $! || status=$?
    ((status == 130))
    holds out/results-summary.jsonl 'has("cpu-stream/copy_throughput") and ."kernel-launch/return_code:0" == 124'
    [[ -z $(leftovers) ]]
}

@test "workers do not outlive a killed controller" {
    start_stuck_run
    kill -KILL $!
    for _ in {1..200}; do
        [[ -z $(leftovers) ]] && return
        sleep 0.05
    done
    false
}

@test "anchors, overrides, references, env and the prefix all reach the worker" {
    cat >c.yaml <<'END'
superbench:
  env: {GREETING: "${oc.env:WORD} there"}
  var:
    size: 4096
    base: &base {enable: true, parameters: {size: "${superbench.var.size}"}}
  benchmarks:
    gpu-stream:
      <<: *base
      modes:
        - name: local
          proc_num: 2
          parallel: no
          prefix: echo $GREETING $PROC_RANK/{proc_num}/$NNODES >>seen; CUDA_VISIBLE_DEVICES=$(({proc_rank} + 4))
END
    WORD=hello run -0 assay run -c c.yaml --output-dir out -C superbench.var.size=8192
    [[ $(<seen) == $'hello there 0/2/1\nhello there 1/2/1' ]]
    holds out/results-summary.jsonl 'has("gpu-stream/STREAM_ADD_double_gpu_0_buffer_8192_block_256_bw:1")'
}

@test "a reused directory keeps the earlier run, and does not count it" {
    write_config "kernel-launch: {$launch}"
    assay run -c c.yaml --output-dir out
    assay run -c c.yaml --output-dir out
    ls out/results-summary.jsonl.bak1 out/nodes/*/benchmarks/kernel-launch/rank0.bak1/results.json
    holds out/results-summary.jsonl 'length == 5'
}

@test "exec ignores modes, and sb is assay" {
    write_config "kernel-launch: {$launch, $on_each_gpu}"
    run -0 sb exec -c c.yaml --output-dir out
    [[ $(echo out/benchmarks/*/*) == out/benchmarks/kernel-launch/rank0 ]]
}

@test "a dry run prints the plan and writes nothing" {
    write_config "kernel-launch: {$launch, $on_each_gpu}"
    run -0 assay run -c c.yaml --dry-run
    printed "CUDA_VISIBLE_DEVICES=2"
    [[ ! -e outputs ]]
}

@test "a BOM, CRLF and blank lines change nothing" {
    write_config "kernel-launch: {$launch, $on_each_gpu}"
    { printf '\xef\xbb\xbf'; sed 's/$/\r\n\r/' c.yaml; } >windows.yaml
    run -0 assay run -c windows.yaml --dry-run
    [[ $output == "$(assay run -c c.yaml --dry-run)" ]]
}

@test "a pause of the controller is not taken for a hang" {
    write_config "kernel-launch: {enable: true, parameters: {num_steps: 5, interval: 4000}}"
    assay run -c c.yaml --output-dir out -C superbench.stall_timeout=1.5 2>log 3>&- &
    sleep 0.7
    kill -STOP $!
    sleep 2.5
    kill -CONT $!
    wait $!
}
