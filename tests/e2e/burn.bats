#!/usr/bin/env bats
# gpu-burn, gpu-memtest, gpu-cores and selftest, and the causes that `check` joins to their findings.
load helpers

# check_only TEST FAULTS STATUS [FLAG...]
check_only() {
    STAND_IN_FAULTS=$2 run "-$3" --separate-stderr assay check -C "superbench.enable=$1" --output-dir out -o json "${@:4}"
}

# Runs the command once the burn has begun.
during_burn() {
    { until grep -qs Burning out/nodes/*/sb-exec.log; do sleep 0.02; done && "$@"; } 3>&- &
}

@test "a burn has SuperBench's keys; its sustained figures are filed apart, with their course" {
    make_node "$PWD/pair" 2
    check_only gpu-burn "" 0 --duration 1s
    holds out/results-summary.jsonl 'with_entries(select(.key | startswith("gpu-burn/"))) ==
        {"gpu-burn/return_code": 0, "gpu-burn/time": 1, "gpu-burn/abort": 0, "gpu-burn/gpu_0_pass": 1, "gpu-burn/gpu_1_pass": 1}'
    holds out/results-summary.jsonl '.["sustained/gpu1_products"] >= 4 and .["sustained/gpu1_power"] == 100'
    holds - '[.nodes[0].courses[] | select(.part == "gpu1").unit] | sort == ["C", "MHz", "TFLOPS", "W"]'
}

@test "a burn names a GPU that errs once warm and one that freezes, and finishes the others" {
    make_node "$PWD/three" 3
    STAND_IN_FAULTS="flips-when-hot:0 freezes:1" bench 1 gpu-burn --time 0.1 --watchdog 0.5
    holds - '[.gpu_0_pass, .gpu_1_pass, .gpu_2_pass, .abort, .return_code] == [0, 0, 1, 1, 3] and (has("gpu0_flops") | not)'
    printed "gpu0: Sustained bf16_tc: wrong words" "gpu1: Sustained bf16_tc: it froze"
    [[ -z $(leftovers) ]]
}

@test "a GPU that is always wrong in the same way fails the burn" {
    make_node "$PWD/one" 1
    STAND_IN_FAULTS=wrong-product:0 bench 1 gpu-burn --time 0.01
    holds - '.gpu_0_pass == 0'
}

@test "every precision gives the exact answer" {
    make_node "$PWD/one" 1
    for flags in --precision={bf16_tc,fp16_tc,tf32_tc,fp32,fp64_tc,fp64} --doubles --tensor_core; do
        bench 0 gpu-burn --time 0.01 "$flags"
        holds - '.gpu_0_pass == 1 and .gpu0_products >= 4'
    done
    STAND_IN_FAULTS=all-choices-poor:0 bench 0 gpu-burn --time 0.01
    bench 2 gpu-burn --doubles --precision fp32
}

@test "a swinging burn rests for half of each period" {
    make_node "$PWD/one" 1
    write_config 'gpu-burn: {enable: true, parameters: {time: 2, swing: 2}}'
    run -0 assay run -c c.yaml --output-dir out
    holds out/verdict.json '.nodes[0].courses[] | select(.unit == "TFLOPS") | .values[4:8] | all(. == null)'
}

@test "a GPU that slows down when warm comes with its cause" {
    make_node "$PWD/pair" 2
    nvml "reasons:1 0x20" "temperature:1 88" "milliwatt_limit:1 400000"
    check_only gpu-burn slow-when-hot:1 1 --duration 0.5s
    holds - '.nodes[0].findings[0] | .part == "gpu1" and (.summary | contains("slows down under a long load")
        and contains("lowered its clock for heat; it reached 88 C; its power is capped at 400 of 700 W"))'
}

@test "a GPU far hotter than its siblings under load is a warning" {
    make_node "$PWD/pair" 2
    nvml "temperature:1 55"
    check_only gpu-burn "" 0 --duration 0.5s
    holds - '[.nodes[0].findings[].part] == ["gpu1"]'
    printed "above every sibling"
}

@test "what happens during a test is found, and laid at that test" {
    make_node "$PWD/four" 4
    trouble() {
        nvml "reasons:0 0x88" "field_162:1 4"
        log_xid 2 48
        log_xid 3 31
        sleep 1.2
        nvml "reasons:0 0"
    }
    during_burn trouble
    check_only gpu-burn "" 1 --duration 2s
    holds - '[.nodes[0].findings[].part] == ["gpu0", "gpu1", "gpu2"]'
    printed "the power brake was on under test" "new recoveries: 4" "around gpu-burn"
}

@test "check also gives the passive findings" {
    make_node "$PWD/pair" 2
    log_xid 1 79 details 60
    check_only gpu-cores "" 1
    printed "Xid 79"
}

@test "gpu_burn's command line" {
    make_node "$PWD/three" 3
    run -0 gpu_burn -d -tc -m 50% -stts 5 0.01
    printed "Tested 3 GPUs" $'\tGPU 2: OK'
    STAND_IN_FAULTS="flips-when-hot:1 busy:2" run -1 assay burn -m4 0.01
    printed "GPU 0: OK" "GPU 1: FAULTY" "GPU 2: NOT TESTED"
    STAND_IN_FAULTS=busy:2 run -3 gpu_burn 0.01
    run -0 --separate-stderr gpu_burn -i 1 0.01 -o json
    holds - '[keys[] | select(endswith("_pass"))] == ["gpu_1_pass"]'
    run -0 gpu_burn -l
    printed "ID 2: Stand-in GPU"
    run -2 gpu_burn -i 3
    run -2 gpu_burn soon
}

@test "the memory test gives its share, and an error's address and bits" {
    bench 0 gpu-memtest --passes 1
    holds - '.tested_share > 99 and .read_bw > 0'
    STAND_IN_FAULTS=fragmented:0 bench 0 gpu-memtest --passes 1
    holds - '.tested_share > 99'
    STAND_IN_FAULTS=stuck-bit:0 bench 1 gpu-memtest
    holds - 'has("read_bw") | not'
    printed "wrong words: 1, the first at address 0x" "in bits 0x0000010000000000"
    STAND_IN_FAULTS=busy:0 bench 0 gpu-memtest --passes 1 --force
    holds - '.tested_share < 25.1'
    STAND_IN_FAULTS=half-out-of-reach:0 bench 3 gpu-memtest
    printed "could be taken"
}

@test "each path through the cores names its wrong multiprocessor" {
    check_only gpu-cores "wrong-fp32:0 wrong-fp64:1 wrong-tensor:2 wrong-integer:3 wrong-shared_memory:4 slow-core:5 idle-core:6" 1
    holds - '[.nodes[0].findings[] | .part, (.summary | capture(": (?<path>[^:]*):").path)] == ["gpu0", "FP32 cores",
        "gpu1", "FP64 cores", "gpu2", "Tensor cores", "gpu3", "Integer cores", "gpu4", "Shared memory", "gpu5", "FP32 cores"]'
    printed "multiprocessor 1 takes" "reached only 1 of the 2"
    holds out/results-summary.jsonl '.["gpu-cores/units_reached:7"] == 2'
}

@test "selftest catches each planted fault" {
    make_node "$PWD/pair" 2
    run -0 --separate-stderr assay selftest -o json
    holds - '[.trials[].outcome] == [(range(7) | "caught"), (range(3) | "clean")]'
}

@test "selftest fails where a plant has no effect, and is incomplete where it cannot run" {
    make_node "$PWD/one" 1
    ASSAY_LIBRARY_PATH=$BUILD/tests/driver STAND_IN_FAULTS=no-plants:0 run -1 --separate-stderr assay selftest -o json
    holds - '[.trials[:2][].outcome] == ["missed", "not run"]'
    STAND_IN_FAULTS=busy:0 run -3 assay selftest
}

@test "the deep level burns for --duration, with power swings" {
    run -0 assay check --level deep --duration 10m --print-config
    printed "time: 480" "time: 120" "passes: 64"
}
