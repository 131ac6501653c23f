#!/usr/bin/env bats
# `result outliers` and `result compare`.
# shellcheck disable=SC2016 # jq has variables too
load helpers
load fleet

# judge STATUS: leaves {node: [the parts with a defect]} in $output.
judge() {
    run "-$1" assay result outliers -d data.jsonl --output-dir out
    stderr=$output
    output=$(jq -c '[.nodes[] | {(.node): [.findings[] | select(.severity == "defect").part]} | select(.[] != [])] | add // {}' out/verdict.json)
}

@test "a healthy fleet is ok" {
    write_fleet 30
    judge 0
    holds out/verdict.json '.status == "ok" and (.nodes | length) == 30'
}

@test "each fault is laid at its part, once" {
    write_fleet 30 'if $n == 1 then scale("flops:3"; 0.94) elif $n == 2 then scale("[hd]2[hd]_bw:0"; 0.5)
        elif $n == 3 then scale("gpu2_"; 0.8) elif $n == 4 then scale("gpu1_to_gpu3|gpu3_to_gpu1"; 0.8)
        elif $n == 5 then scale("flops"; 0.7) elif $n == 6 then scale("d2h_bw:1"; 0.7) else . end'
    judge 1
    holds - 'map_values(unique) == {n1: ["gpu3"], n2: ["gpu0"], n3: ["gpu2"], n4: ["gpu1-gpu3"], n5: ["node"], n6: ["gpu1"]}'
    holds out/verdict.json '.nodes[1].findings | length == 1 and (.[0].summary | test("GPU 3 computes slowly: [56][.0-9]*% slower"))'
}

@test "a third of the fleet may share a fault, and a slot may be slower by design" {
    write_fleet 30 'scale("h2d_bw:2"; 0.8) | if $n % 3 == 0 then scale("flops:1"; 0.93) else . end'
    judge 1
    holds - 'length == 10 and all(.[]; . == ["gpu1"])'
}

@test "when most share a fault, the healthy few are pointed out" {
    write_fleet 30 'if $n > 5 then scale("flops"; 0.85) else . end'
    judge 0
    printed "6 of 30 like nodes are well ahead" "24 warn, 6 ok"
}

@test "models are compared with their own kind" {
    write_fleet 30 '(if $n < 9 then scale("flops"; 0.38) | scale("_bw"; 0.5) elif $n < 16 then scale("d2d"; 1.43) else . end)
        | if $n == 2 or $n == 12 then scale("d2d_bw:1"; 0.88) else . end'
    judge 1
    holds - '. == {n2: ["gpu1"], n12: ["gpu1"]}'
    holds out/verdict.json '(.notes | length == 3) and (.nodes[0].findings[0].summary | test("lesser model"))'
}

@test "a name in the file tells models apart, and too few peers never pass" {
    write_fleet 12 '."system/gpu_name" = "A" | if $n < 2 then scale("flops"; 0.8) | ."system/gpu_name" = "B" else . end'
    judge 3
    holds out/verdict.json '[.nodes[].status] | .[:3] == ["incomplete", "incomplete", "ok"]'
    printed "too few peers: 2 like nodes"
}

@test "failures are defects, and absences leave a node incomplete" {
    write_fleet 12 '."gpu-burn/gpu_1_pass" = 1 | ."monitor/gpu_uncorrected_ecc:0" = 0 |
        if $n == 0 then ."mem-bw/return_code:2" = 32 elif $n == 1 then ."gpu-burn/gpu_1_pass" = 0
        elif $n == 2 then ."mem-bw/h2d_bw:3" = -1 elif $n == 3 then ."monitor/gpu_uncorrected_ecc:0" = 1
        elif $n == 4 then with_entries(select(.key | test("^gemm") | not)) elif $n == 5 then ."mem-bw/d2d_bw:0" = null
        elif $n == 6 then ."mem-bw/return_code:2" = 35 else . end'
    judge 1
    holds - '. == {n0: ["gpu2"], n1: ["gpu1"], n2: ["gpu3"], n3: ["gpu0"]}'
    holds out/verdict.json '[.nodes[4:8][].status] == ["incomplete", "incomplete", "incomplete", "ok"]'
}

@test "the runs of check on single nodes can be judged together" {
    make_node "$PWD/two" 2
    STAND_IN_FAULTS="a-little-slow:0 a-little-slow:1" assay check --level quick --output-dir n0
    assay check --level quick --output-dir n1
    for n in {2..7}; do cp -r n1 "n$n"; done
    for n in {0..7}; do sed -i "s/\"node\":.*/\"node\":\"n$n\"}/" "n$n/results-summary.jsonl"; done
    run -1 assay result outliers -d n?
    printed "GPU 0 computes slowly" "1 defective, 0 incomplete, 0 warn, 7 ok"
}

@test "a run's own findings are kept" {
    write_fleet 6
    mkdir ran && mv data.jsonl ran/results-summary.jsonl
    echo '{"format": 1, "notes": [], "nodes": [{"node": "n2", "findings": [{"severity": "defect", "part": "gpu1", "summary": "Wrong answers"}]}]}' >ran/verdict.json
    run -1 assay result report -d ran
    printed "1 defective, 0 incomplete, 0 warn, 5 ok"
    echo '{"format": 1, "nod' >ran/verdict.json
    run -2 assay result outliers -d ran
}

@test "a gross loss is seen in a fleet split in two, and in a small and scattered one" {
    write_fleet 30 'if $n % 2 == 0 then scale("h2d|d2h"; 0.5) else . end'
    judge 1
    holds - 'length == 15 and has("n0")'
    write_fleet 5 'with_entries(select(.key | test(":0|node"))) | scale("flops"; [0.75, 1.03, 1, 0.97, 0.99][$n])'
    judge 1
    holds - '. == {n0: ["gpu0"]}'
}

@test "a few nodes that share a fault do not pass as another model" {
    for fault in 'scale("d2d"; 0.5)' 'with_entries(select(.key | test(":[23]|gpu[23]") | not))'; do
        write_fleet 60 "if \$n < 5 then $fault else . end"
        judge 3
        printed "5 incomplete, 0 warn, 55 ok"
    done
}

@test "a speed of -1 on every node is no pass, and rounding is no fault" {
    write_fleet 12 '."gemm-flops/fp32_flops:3" = -1'
    judge 3
    write_fleet 30 '."nccl-bw/allreduce_128_algbw" = (if $n % 5 == 0 then 0 else 0.01 end)
        | ."kernel-launch/event_time:0" = (if $n % 4 == 0 then 0.006 else 0.005 end)
        | ."kernel-launch/wall_time:0" = (if $n % 4 == 0 then 0.011 else 0.01 end)'
    judge 0
    printed "30 ok"
}

@test "a pair's result counts for both of its hosts" {
    local pairs='if $n == 0 then . + ([range(8) as $a | range($a) as $b | {key: "ib-traffic/ib_write_bw_8_gpu-to-gpu_\($a)_\($b):n\($a)_n\($b):0",
        value: (if $a == 3 or $b == 3 then 9.1 elif $a == 5 and $b == 1 then -1 else 45.123456 end)}] | from_entries) else . end'
    write_fleet 8 "$pairs"
    judge 1
    holds - '. == {n3: ["nic0"]}'
    holds out/verdict.json '.nodes[1].findings[0].part == "link to n5" and .nodes[0].status == "ok"'
    write_fleet 8 "$pairs"' | .node += ".example"'
    judge 3
}

@test "what is not understood is said" {
    write_fleet 6 '."mine/score" = 1 | ."gemm-flops/FP64:0" = (if $n == 1 then 5 else 10 end)'
    judge 1
    printed "such as mine/score" "gemm-flops/FP64:0"
}

@test "a name cannot reach the terminal as a control code" {
    write_fleet 6 'if $n == 0 then scale("flops:0"; 0.5) | .node = "\u001b[2J" else . end'
    judge 1
    [[ $stderr != *$'\e'* ]]
}

@test "compare tells a change from noise" {
    write_fleet 20
    mv data.jsonl before.jsonl
    write_fleet 21 'select($n > 0) | .node = "n\($n - 1)"'
    run -0 assay result compare before.jsonl data.jsonl
    printed "0 of 7 speeds changed"
    write_fleet 20 'scale("tc_flops"; 0.97) | scale("d2d"; 1.05) | if $n == 4 then scale("h2d_bw:1|d2h_bw:1"; 0.5) else . end'
    run -1 assay result compare before.jsonl data.jsonl -o json
    holds - '[.benchmarks[].changes | to_entries[] | .key, (.value * 100 | round)] | sort ==
        [-3, -3, 5, "gemm-flops/bf16_tc_flops", "gemm-flops/fp16_tc_flops", "mem-bw/d2d_bw"]'
    holds - '.nodes_worse_than_the_rest | keys == ["n4"]'
}

@test "compare works on one node, and sees what now fails or is gone" {
    write_fleet 1
    mv data.jsonl before.jsonl
    write_fleet 1 'scale("fp32_flops:2"; 0.9) | ."mem-bw/return_code:0" = 32'
    run -1 assay result compare before.jsonl data.jsonl
    printed "-10.0%" "fp32_flops:2" "mem-bw: nodes where it now fails"
    write_fleet 1 'with_entries(select(.key | test("^gemm") | not))'
    run -3 assay result compare before.jsonl data.jsonl
    run -2 assay result compare before.jsonl
}

@test "compare sees a loss in one slot or on some nodes, new errors, and new nodes" {
    local change
    for change in '20 scale("flops:3"; 0.5)' '3 if $n == 0 then scale("flops"; 0.5) else . end' \
        '20 if $n < 10 then scale("flops"; 0.7) else . end' '6 ."monitor/gpu_uncorrected_ecc:0" = $n' \
        '6 ."gpu-burn/gpu_0_pass" = 0'; do
        write_fleet "${change%% *}"
        mv data.jsonl before.jsonl
        write_fleet "${change%% *}" "${change#* }"
        run -1 assay result compare before.jsonl data.jsonl
    done
    write_fleet 20
    run -3 assay result compare before.jsonl data.jsonl
    printed "only after, not compared: n6"
    mv data.jsonl before.jsonl
    write_fleet 20 'if $n < 14 then scale("flops"; 1.2) else . end'
    run -0 assay result compare before.jsonl data.jsonl
}
