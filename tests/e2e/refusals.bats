#!/usr/bin/env bats
# Bad input is refused before anything runs.
load helpers

# refused ENTRY TEXT...: the entry is on line 4, after a good one.
refused() {
    write_config "kernel-launch: {enable: true}" "$1"
    run -2 assay run -c c.yaml
    printed "${@:2}"
    [[ ! -e outputs ]]
}

@test "a misspelt name is refused with its line and the nearest" {
    refused "gpu-strem: {enable: true}" c.yaml:4 "'gpu-stream'"
    refused "mem-bw: {enable: true, paramters: {}}" c.yaml:4 "'parameters'"
    refused "mem-bw: {enable: true, parameters: {memtype: htod}}" c.yaml:4 "'mem_type'"
    refused "mem-bw: {enable: true, parameters: {mem_type: [htod, dtho]}}" c.yaml:4 "'dtoh'"
    refused "mem-bw: {enable: true, modes: [{name: local, procnum: 2}]}" c.yaml:4 "'proc_num'"
    run -2 assay run -c c.yaml -C superbench.enable=kernel-lunch
    printed "'kernel-launch'"
}

@test "a wrong type or range is refused" {
    refused "gpu-stream: {enable: true, parameters: {size: big}}" c.yaml:4 "not a whole number"
    refused "gpu-stream: {enable: true, parameters: {num_loops: 0}}" c.yaml:4 "the least is 1"
    refused "gpu-stream: {enable: maybe}" c.yaml:4 maybe
    refused "gpu-stream: {enable: true, modes: local}" c.yaml:4 "must be a list"
    refused "cublaslt-gemm: {enable: true, parameters: {shapes: [64,64,64]}}" c.yaml:4 "in quotes"
}

@test "broken YAML is refused" {
    refused "mem-bw: {enable: true" "broken YAML" "line 4"
    refused "mem-bw: *nothing" c.yaml:4 nothing
}

@test "an alias bomb and deep nesting are refused" {
    echo 'a0: &a0 [x, x, x, x, x, x, x, x, x]' >bomb.yaml
    for i in {1..20}; do
        echo "a$i: &a$i [$(printf "*a$((i - 1)), %.0s" {1..9})]" >>bomb.yaml
    done
    run -2 assay run -c bomb.yaml
    printed bomb.yaml: "aliases expanded"
    printf '[%.0s' {1..50000} >deep.yaml
    run -2 assay run -c deep.yaml
    printed deep.yaml:1 "nested more than"
}

@test "a bad command line is refused" {
    run -2 assay chek
    printed "'check'"
    run -2 assay check --level quik
    printed "'quick'"
    run -2 assay benchmark run mem-bw --memroy pinned
    printed "'memory'"
    run -2 assay run -c absent.yaml
    printed "absent.yaml"
}

@test "a key cannot leave the run directory, nor reach the terminal as a control code" {
    refused "'mem-bw:/../../x': {enable: true}" "names a folder"
    refused '"\e[2Jx": {enable: true}' "unknown benchmark"
    [[ $output != *$'\e'* ]]
}
