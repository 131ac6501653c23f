#!/usr/bin/env bats
# Against the conformance cases, generated fleets and SuperBench's own answers under SHARED.
load ../e2e/helpers

@test "the conformance cases pass" {
    "$SHARED/tools/check-analysis" "$BUILD/assay" "$SHARED/cases/analysis"
}

@test "planted defects are found in 1,000 nodes, and no healthy node is accused" {
    for seed in 1 2 3 4 5; do
        "$SHARED/tools/make-fleet" --nodes 1000 --seed $seed --out fleet
        "$SHARED/tools/check-outliers" "$BUILD/assay" fleet
    done
    "$SHARED/tools/make-fleet" --nodes 1000 --seed 1 --chip-spread 1.5 --out fleet
    "$SHARED/tools/check-outliers" "$BUILD/assay" fleet 0.10
}

# Numbers such as 0.0 and 0 are the same; escapes are not content.
plain() {
    sed -E 's/\\//g; s/\.0(%| |<)/\1/g' "$1"
}

same_json() {
    local rounded='walk(if type == "number" then . * 1e6 + 0.3 | floor else . end)'
    diff <(jq -S "$rounded" "$1") <(jq -S "$rounded" "$2")
}

@test "SuperBench's test files give its answers" {
    given=$SHARED/corpus/superbench-analysis/tests-analyzer expected=$given/../tests-expected
    for format in md html jsonl json; do
        run -1 assay result diagnosis -d "$given/test_results.jsonl" -r "$given/test_rules.yaml" \
            -b "$given/test_baseline.json" --output-file-format $format --output-dir .
    done
    diff <(plain diagnosis_summary.md) <(plain "$expected/diagnosis_summary.md")
    diff -B <(plain diagnosis_summary.html) <(plain "$expected/diagnosis_summary.html"; echo)
    same_json diagnosis_summary.jsonl "$expected/diagnosis_summary.jsonl"
    same_json diagnosis_summary.json "$expected/diagnosis_summary_json.json"
    run -1 assay result diagnosis -d "$given/test_results.jsonl" -r "$given/test_rules.yaml" \
        -b "$given/test_baseline.json" --output-file-format json --output-all --output-dir .
    same_json diagnosis_summary.json "$expected/diagnosis_summary.json"
    for format in md html; do
        assay result summary -d "$given/test_results.jsonl" -r "$given/test_summary_rules.yaml" \
            --output-file-format $format --output-dir .
        diff -B <(plain results-summary.$format) <(plain "$expected/results_summary.$format"; echo)
    done
}

@test "the published rules load, and the one that checks nothing is refused" {
    published=$SHARED/corpus/superbench-analysis/published
    for rules in "$published"/v0.3.0/*/rules.yml "$published"/v0.4.0/*/rule.yaml; do
        baseline=$(dirname "$rules")/baseline.json
        jq -c 'with_entries(.key += ":0") | .node = "n1"' "$baseline" >data.jsonl
        run assay result diagnosis -d data.jsonl -r "$rules" -b "$baseline" --output-file-format json --allow-unmatched
        ((status < 2))
    done
    run -2 assay result diagnosis -d data.jsonl -r "$rules" -b "$baseline"
    printed tensor_core
}
