#!/usr/bin/env bats
# report.html in Chromium. The address holds each view's state, so every view can be opened directly.
# shellcheck disable=SC2016 # jq has variables too
load ../e2e/helpers
load ../e2e/fleet

# open FRAGMENT: leaves what the page drew in $output.
open() {
    output=$(chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/profile" \
        --dump-dom "file://$PWD/out/report.html#$1" 2>/dev/null | sed -n 's/.*<main>//p')
}

first_node() {
    grep -o 'class="node">[^<]*' <<<"$output" | sed -n '1s/.*>//p'
}

report_on_fleet() {
    write_fleet 150 'if $n == 7 then scale("flops:3"; 0.9) elif $n == 9 then scale("flops:3"; 0.8) else . end'
    assay result report -d data.jsonl --output-dir out || (($? == 1))
}

@test "it opens on the verdict and the actions" {
    report_on_fleet
    open ""
    printed "2 of 150 nodes need draining" "GPU 3 computes slowly" "Drain the node"
}

@test "the heat map marks defects without colour, and sorts and searches" {
    report_on_fleet
    open page=Parts
    [[ $(first_node) == n7 && $(grep -o 'class="marked"[^>]*>[0-9]*<' <<<"$output" | grep -o '>.*' | xargs) == ">10< >20<" ]]
    printed "100 of 150 shown"
    open "page=Parts&sort=Compute/gpu3"
    [[ $(first_node) == n9 ]]
    open "page=Parts&find=n149"
    [[ $(first_node) == n149 ]]
}

@test "a metric has its distribution, and a node its page" {
    report_on_fleet
    open metric=gemm-flops/fp32_flops:3
    [[ $(first_node) == n9 && $(grep -o '▲ yes' <<<"$output" | wc -l) == 2 && $(grep -o '<path' <<<"$output" | wc -l) == 2 ]]
    open node=n9
    printed Evidence "gemm-flops/bf16_tc_flops:3" "All readings"
    open "page=Metrics&find=d2h"
    [[ $(grep -o '<svg' <<<"$output" | wc -l) == 4 ]]
}

@test "names stay text" {
    write_fleet 6 '."<i>/</script><i>_bw" = 1 | if $n == 0 then scale("flops:0"; 0.5) | .node = "</script><i>x" else . end'
    assay result report -d data.jsonl --output-dir out || (($? == 1))
    for page in Verdict Parts Metrics; do
        open page=$page
        [[ $output == *"&lt;/script&gt;&lt;i&gt;"* && $output != *"<i>"* ]]
    done
}

@test "check and run write one too" {
    STAND_IN_FAULTS=slow:3 run -1 assay check --level quick --output-dir out
    open ""
    printed "is defective" "GPU 3 ($(gpu_address 3)) computes slowly" 'class="marked"'
    write_config "mem-bw: {enable: true}"
    assay run -c c.yaml --output-dir out
    open ""
    printed "only measures"
}
