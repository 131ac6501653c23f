# Small fleets and rule files for the tests of `result`.

# write_data LINE...: each is the inside of a JSON object; the nodes are n1, n2 and so on.
write_data() {
    local line number=0
    for line; do
        echo "{$line, \"node\": \"n$((++number))\"}"
    done >data.jsonl
}

# write_values METRIC VALUE...
write_values() {
    local lines=("${@:2}")
    write_data "${lines[@]/#/\"$1\": }"
}

# write_rules FILE RULE...
write_rules() {
    printf 'superbench:\n  rules:\n' >"$1"
    printf '    %s\n' "${@:2}" >>"$1"
}

# write_fleet NODES [JQ_FILTER]: four GPUs a node, within 1% of each other. The filter changes a
# node, whose number is $n.
write_fleet() {
    jq -nc --argjson count "$1" '
        def scale(pattern; factor): with_entries(if .key | test(pattern) then .value *= factor else . end);
        range($count) as $n | [
            range(4) as $gpu
            | ({"gemm-flops/fp32_flops": 5e4, "gemm-flops/fp16_tc_flops": 7e5, "gemm-flops/bf16_tc_flops": 8e5,
                "mem-bw/h2d_bw": 55, "mem-bw/d2h_bw": 54, "mem-bw/d2d_bw": 3000, "mem-bw/return_code": 0}
               | to_entries[] | .key += ":\($gpu)"),
              (range(4) | select(. != $gpu) | {key: "gpu-copy-bw/gpu\($gpu)_to_gpu\(.)_write_by_dma_bw", value: 390})]
        | to_entries | map(.key as $i | .value | .value *= 1 + ($n * 12.9 + $i * 78.2 | sin * 437 | sin) / 200)
        | from_entries | .node = "n\($n)" | '"${2:-.}" >data.jsonl
}
