#!/usr/bin/env bats
# `result diagnosis`, `summary` and `generate-baseline`, above all where SuperBench goes wrong.
load helpers
load fleet

slow='function: variance, criteria: "lambda x:x<-0.05", categories: Slow'

# diagnose STATUS FORMAT [FLAG...]: leaves the report in $output.
diagnose() {
    [[ -e base.json ]] || echo '{"b/bw": 55}' >base.json
    rm -rf out
    run "-$1" --separate-stderr assay result diagnosis -d data.jsonl -r rules.yaml -b base.json \
        --output-file-format "$2" --output-dir out "${@:3}"
    if (($1 == 2)); then [[ ! -e out ]]; elif [[ $2 != excel ]]; then output=$(cat out/*); fi
}

# summarise STATUS [FLAG...]
summarise() {
    rm -rf out
    run "-$1" --separate-stderr assay result summary -d data.jsonl -r summary.yaml --output-dir out "${@:2}"
    if (($1 == 2)); then [[ ! -e out ]]; elif [[ $* != *excel* ]]; then output=$(cat out/*); fi
}

# baseline STATUS [FLAG...]
baseline() {
    [[ -e summary.yaml ]] || write_rules summary.yaml "all: {categories: A, statistics: mean, aggregate: true, metrics: b/.*}"
    run "-$1" --separate-stderr assay result generate-baseline -d data.jsonl -sr summary.yaml --output-dir out "${@:2}"
    (($1 == 2)) || output=$(<out/baseline.json)
}

@test "a defective node gives exit status 1, and none gives 0" {
    write_rules rules.yaml "r: {$slow, metrics: b/bw}"
    write_values b/bw:0 55 27.5
    diagnose 1 json
    holds - '. == [{index: "n2", "diagnosis/category": "Slow", "b/bw:0": -0.5,
        "diagnosis/issue_details": "b/bw:0(B/L: 55.0000 VAL: 27.5000 VAR: -50.00% Rule:lambda x:x<-0.05)"}]'
    write_values b/bw:0 55 54
    diagnose 0 json
    holds - '. == []'
}

@test "a rule that selects nothing is refused, or warned of" {
    write_values b/bw:0 55
    write_rules rules.yaml "r: {$slow, metrics: b/bw}" "tensor: {$slow, metrics: 'b/*_tc_.*'}"
    diagnose 2 json
    printed "rules.yaml:4" tensor
    diagnose 0 json --allow-unmatched
    printed "b/*_tc_.* selects no metric"
    write_rules rules.yaml "other: {$slow, metrics: c/bw}"
    diagnose 2 json
}

@test "an absent, null, NaN or infinite value fails its node" {
    write_rules rules.yaml "r: {$slow, metrics: b/bw}"
    write_data '"b/bw:0": 55' '"c/x": 1' '"b/bw:0": null, "b/return_code": 0' '"b/bw:0": NaN' '"b/bw:0": Infinity' '"b/return_code": 0'
    diagnose 1 json
    holds - 'map([.index, ."diagnosis/category", ."diagnosis/issue_details"]) == [range(2; 6) | ["n\(.)", "FailedTest", "b/bw:0_miss"]]'
}

uneven() {
    write_rules rules.yaml "nics: {store: true, categories: N, metrics: b/bw}" \
        "uneven: {function: multi_rules, categories: Uneven, criteria: 'lambda l: ${1:-min}(l[\"nics\"].values())/max(l[\"nics\"].values())<0.95'}"
}

@test "multi_rules needs no bool(), and an unknown function is refused" {
    write_data '"b/bw:0": 46, "b/bw:1": 23' '"b/bw:0": 46, "b/bw:1": 46'
    uneven
    diagnose 1 json
    holds - 'map(.index) == ["n1"]'
    uneven mni
    diagnose 2 json
    printed mni uneven
}

@test "multi_rules leaves out a missing value, and dividing by zero is a violation" {
    write_data '"b/bw:0": NaN, "b/bw:1": 23, "b/bw:2": 46' '"b/bw:0": 0, "b/bw:1": 0, "b/bw:2": 0'
    uneven
    diagnose 1 json
    holds - 'map(."diagnosis/category") == ["Uneven", "FailedTest,Uneven"]'
}

@test "a misspelt key, a repeated rule and a pattern read as a mapping are refused" {
    write_values b/bw:0 55
    write_rules rules.yaml "r: {$slow, metrics: b/bw, stor: true}"
    diagnose 2 json
    printed "'store'"
    write_rules rules.yaml "r: {$slow, metrics: b/bw}" "r: {$slow, metrics: b/bw}"
    diagnose 2 json
    write_rules rules.yaml r: "  metrics:" "    - b/bw:" "  store: true" "  categories: C"
    diagnose 2 json
    write_rules summary.yaml "r: {categories: A, statistics: mean, agregate: true, metrics: b/bw}"
    summarise 2
    printed "'aggregate'"
}

@test "other Python in a criteria is refused, not run" {
    write_values b/bw:0 55
    write_rules rules.yaml "r: {function: value, categories: C, metrics: b/bw, criteria: 'lambda x: open(\"made\", \"w\") != 0'}"
    diagnose 2 json
    [[ ! -e made ]]
}

@test "a baseline that is NaN, negative, zero or absent is refused; a BOM or quotes are not" {
    write_values b/bw:0 55
    write_rules rules.yaml "r: {$slow, metrics: b/bw}"
    for entry in '"b/bw": '{NaN,-55,0,null} '"b/other": 55' '"b/bw": 55, "b/bw": 5'; do
        echo "{$entry}" >base.json
        diagnose 2 json
        printed b/bw
    done
    printf '\xef\xbb\xbf{"b/bw": "5.5e1"}\r\n' >base.json
    diagnose 0 json
}

# bad_data LINE TEXT: it follows a good line.
bad_data() {
    printf '%s\n%b' '{"b/bw:0": 55, "node": "n1"}' "$1" >data.jsonl
    diagnose 2 json
    printed "$2"
}

@test "bad data is refused with its line and cause" {
    write_rules rules.yaml "r: {$slow, metrics: b/bw}"
    bad_data '{"b/bw:0": 55, "node": "n1"}' "data.jsonl:2: the node n1 is there twice"
    bad_data '{"b/bw:0": "fast", "node": "n2"}' "b/bw:0 is 'fast' on n2"
    bad_data '{"b/bw:0": 55}' 'data.jsonl:2: the line has no "node"'
    bad_data '{"b/bw:0": 5, "x": ":\\"", "b/bw:0" : 55, "node": "n2"}' 'data.jsonl:2: the key "b/bw:0" is given twice'
    bad_data '{"b/bw:0": 5' "data.jsonl:2: the JSON is cut short"
    bad_data '{"b/bw:0": [[5]], "node": "n2"}' "data.jsonl:2: expected one JSON object"
    bad_data '{"node": "n2"}{"node": "n3"}' "data.jsonl:2: broken JSON"
    bad_data '\0\0\0' "data.jsonl:2: the line holds a NUL"
    bad_data '{\n"node": "n2"\n}' "spread over lines"
    : >data.jsonl
    diagnose 2 json
    printed "is empty"
    run -2 assay result outliers -d /dev/zero
    printed "longer than the limit"
}

@test "a BOM, CRLF and blank lines in the data change nothing" {
    write_rules rules.yaml "r: {$slow, metrics: b/bw}"
    write_values b/bw:0 55 27 54
    diagnose 1 json --output-all
    clean=$output
    sed -i 's/$/\r\n \r/; 1s/^/\xef\xbb\xbf/' data.jsonl
    diagnose 1 json --output-all
    [[ $output == "$clean" ]]
}

@test "a regular expression that takes too long is refused" {
    write_values "b/$(printf 'a%.0s' {1..40})!" 1
    write_rules rules.yaml "r: {$slow, metrics: 'b/(a+)+$'}"
    diagnose 2 json
    printed "takes over"
}

@test "a failed summary or baseline gives exit status 2" {
    write_values b/bw:0 55
    write_rules summary.yaml "r: {categories: A, statistics: p100, metrics: b/bw}"
    summarise 2
    baseline 2
    write_rules summary.yaml "r: {categories: A, statistics: mean, metrics: c/bw}"
    baseline 2
}

@test "Excel takes any criteria, and colours by the verdict" {
    unset ASSAY_LIBRARY_PATH
    write_rules rules.yaml "r: {function: variance, criteria: 'lambda x: x<=-0.05 or x>1', categories: C, metrics: b/bw}"
    write_data '"b/bw:0": 55, "b/bw:1": 27.5'
    diagnose 1 excel
    output=$(unzip -p out/diagnosis_summary.xlsx xl/workbook.xml xl/styles.xml xl/worksheets/sheet2.xml)
    printed 'name="Raw Data"' 'name="Not Accept"' FFC7CE '<c r="D2" s="1"><v>0</v>' '<c r="E2" s="2"><v>-0.5</v>'
}

@test "an Excel summary merges each category's cells" {
    unset ASSAY_LIBRARY_PATH
    write_values b/bw 1 2
    write_rules summary.yaml "r: {categories: A, statistics: [min, max], metrics: b/bw}"
    summarise 0 --output-file-format excel
    output=$(unzip -p out/results-summary.xlsx xl/worksheets/sheet2.xml)
    printed 'mergeCell ref="A1:A2"' '<c r="D1"><v>1</v>' '<c r="D2"><v>2</v>'
}

@test "Markdown shows raw values as they are, and each variance once, in percent" {
    write_rules rules.yaml "r: {$slow, metrics: b/bw}" "again: {$slow, metrics: b/bw}"
    write_values b/bw:0 27.504 55
    diagnose 1 md --output-all
    printed "| 27.5 |" "| n2 | True | 0 | N/A | N/A | 55 |"
    diagnose 1 html --output-all
    printed "<td>27.5</td>"
    write_values b/bw:0 27.5
    diagnose 1 md --decimal-place-value 0
    [[ $output == *") | -50% |" ]]
}

@test "the columns of --output-all keep one order, and issues are counted once each" {
    write_rules rules.yaml "r: {function: value, criteria: 'lambda x: max(x, 0)>9', categories: C, metrics: b/}" "again: {$slow, metrics: b/bw}"
    write_data '"b/bw:0": 55, "b/x": 0' '"b/x": 0'
    diagnose 1 json --output-all
    holds - 'map(."diagnosis/issue_num") == [1, 1]'
    write_rules rules.yaml "r: {$slow, metrics: b/bw}"
    write_values b/bw:0 55
    diagnose 0 jsonl --output-all
    holds - 'keys_unsorted == ["Accept", "Number Of Issues", "Category", "Defective Details", "b/bw:0", "index"]'
}

@test "names stay text in every format" {
    unset ASSAY_LIBRARY_PATH
    write_rules rules.yaml "r: {$slow, metrics: b/bw}"
    printf '{"b/bw:0": 1, "node": "%s"}\n' '=1+1' '<b>x</b>' 'a|b\nc' '[x](y)' '<r><f/></r>' >data.jsonl
    diagnose 1 md
    printed '| \<b>x\</b> |' '| a\|b c |' '| [x]\(y) |'
    diagnose 1 html
    printed '<td>&lt;b&gt;x&lt;/b&gt;</td>'
    diagnose 1 csv
    printed "\"'=1+1\""
    diagnose 1 excel
    output=$(unzip -p out/diagnosis_summary.xlsx xl/worksheets/sheet1.xml)
    [[ $output == *'<t>=1+1</t>'* && $output != *'<f'* ]]
    write_values b/gpu10_to_gpu11_bw 1
    write_rules summary.yaml "r: {categories: A, statistics: mean, metrics: b/, aggregate: 'gpu(\d+)_to_gpu(\d+)'}"
    summarise 0
    printed '| b/gpu\*\_to_gpu\*\_bw |'
}

@test "summary rules may share a category, and names without a suffix stay apart" {
    write_data '"b/bw": 55, "b:x/time": 2, "b/p_0_1:8_busbw": 3, "b/p_0_1:8_time": 4'
    write_rules summary.yaml "one: {categories: A, statistics: mean, metrics: b/, aggregate: true}" \
        "two: {categories: A, statistics: std, metrics: 'b:x/', aggregate: true}"
    summarise 0
    [[ $(grep -c '^## ' <<<"$output") == 1 ]]
    printed "| b/bw | mean | 55 |" "| b/p_0_1:8_time | mean | 4 |" "| b:x/time | std | nan |"
}

@test "outliers cannot drag a baseline away from the healthy nodes" {
    write_rules rules.yaml "r: {$slow, metrics: b/bw}"
    write_values b/bw 55 55 55 55 55 55 55 55 55 90
    baseline 0 -dr rules.yaml
    holds - '."b/bw" == 58.5'
    printed "against their median"
    write_rules rules.yaml "r: {function: variance, criteria: 'lambda x: abs(x)>0.05', categories: C, metrics: b/bw}"
    write_values b/bw 55 55 55 27
    baseline 0 -dr rules.yaml
    holds - '."b/bw" == 55'
}

@test "a fingerprint keeps its exact value, whatever one odd node says" {
    write_rules rules.yaml "r: {function: variance, criteria: 'lambda x: x != 0', categories: C, metrics: b/det}"
    write_values b/deterministic_loss 0.1 0.1 0.1
    baseline 0
    printed ": 0.1"$'\n'
    write_values b/deterministic_loss 0.123456789 0.123456789 0.2 0.123456789
    baseline 0 -dr rules.yaml
    holds - '."b/deterministic_loss" == 0.123456789'
}

@test "a baseline takes every kind of rule, and patterns of the pooled metrics" {
    write_data '"b/bw:0": 55, "b/g10_g11": 2, "b/g12_g13": 4, "b/return_code": 32'{,}
    write_rules rules.yaml "r: {$slow, metrics: ['b/bw:\d+', b/g]}" "s: {store: true, categories: C, metrics: b/bw}" \
        "f: {function: failure_check, criteria: 'lambda x:x!=0', categories: F, metrics: b/return_code}"
    write_rules summary.yaml {one,two}": {categories: A, statistics: mean, aggregate: true, metrics: [b/bw, b/return]}" \
        "wide: {categories: A, statistics: mean, aggregate: 'g(\d+)_g(\d+)', metrics: b/g}"
    baseline 0 -dr rules.yaml
    holds - '. == {"b/bw": 55, "b/g10_g11": 4, "b/g12_g13": 4, "b/return_code": 32}'
}

@test "an old baseline's entries win, and small values keep their digits" {
    write_data '"b/bw": 55, "b/renew": 7, "b/small": 0.01049, "b/tiny": 0.0000562'
    echo '{"b/bw": 50, "b/renew": -1, "c/kept": 1.23456}' >old.json
    baseline 0 -b old.json
    holds - '. == {"b/bw": 50, "b/renew": 7, "b/small": 0.01049, "b/tiny": 0.0000562, "c/kept": 1.23456}'
}
