#!/usr/bin/env bats
# Against SuperBench's catalogue and its own configs. SHARED names the folder that holds them.
load ../e2e/helpers

@test "our benchmarks take all of SuperBench's parameters" {
    "$SHARED/tools/check-catalogue" "$BUILD/assay" "$(assay benchmark list -o tsv | paste -sd'|')"
}

@test "SuperBench's shipped configs load" {
    for config in "$SHARED"/corpus/superbench-run/config/*.yaml; do
        if [[ $config == *ndv5* ]]; then
            run -2 assay run -c "$config" --dry-run
            printed azure_ndv5.yaml:95
        else
            ours=$(sed -nE "s/^    (($(assay benchmark list -o tsv | paste -sd'|'))(:[a-z0-9_-]+)?):.*/'\1'/p" "$config" | paste -sd,)
            assay run -c "$config" --dry-run -l 'n[1-4]' -C "superbench.enable=[$ours]" \
                'superbench.benchmarks.disk-benchmark.parameters={block_devices: [/var/tmp]}'
        fi
    done
}

# planned FILTER FLAG...: a dry run's plan makes the filter true. Nothing is contacted.
planned() {
    run -0 --separate-stderr assay run -c c.yaml --dry-run -o json "${@:2}"
    holds - "$1"
}

@test "SuperBench's inventories give their hosts" {
    write_config 'cpu-stream: {enable: true}'
    folder=$SHARED/corpus/superbench-run/inventory
    planned '[.hosts[] | .address, .user, .key] == [range(100; 103) | "192.168.0.\(.)", "vagrant", "vagrant.key"]' -f "$folder/hosts.ini"
    planned '[.hosts[] | .address, .user] == [range(100; 104), range(200; 204) | "10.0.0.\(.)", "username"]' -f "$folder/remote.ini"
    planned '[.hosts[] | .name, .key] == ["localhost", null, "10.0.0.100", "id_rsa"] and .hosts[0].reached == "directly"' -f "$folder/mix.ini"
    run -0 assay run -c c.yaml --dry-run -f "$folder/local.ini"
}

@test "SuperBench's topology files and patterns give their pairs" {
    data=$SHARED/corpus/superbench-run/tests-data
    topology=$data/ib_traffic_topo_aware
    in_pattern() { write_config "cpu-stream: {enable: true, modes: [{name: mpi, pattern: {$1}}]}"; }
    in_pattern "type: topo-aware, min_dist: 2, max_dist: 6, ibstat: ${topology}_ibstat.txt, ibnetdiscover: ${topology}_ibnetdiscover.txt"
    planned ".hosts as \$hosts | [.rounds[][]] == ($(jq -R . "${topology}_expected_config" | jq -s .) |
        map(gsub(\"(?<n>[0-9])\"; \$hosts[.n | tonumber].name)))" -f "${topology}_hostfile"
    in_pattern "type: pair-wise"
    planned "[.rounds[][]] == $(sed -n '/pair-wise/,/^$/{/^node/p}' "$data/mpi_pattern.txt" | jq -R . | jq -s .)" -l 'node[0-7]'
}

# keys_fit NAME [FLAG...]: each key matches one of the catalogue's patterns for the benchmark.
keys_fit() {
    bench 0 "$@"
    holds "$SHARED/spec/catalogue.json" ".\"$1\".metrics as \$patterns | $output | length > 1 and
        all(keys[]; . as \$key | any(\$patterns[]; . as \$pattern | \$key | test(\$pattern)))"
}

# The catalogue's first default case, shrunk to fit the stand-in.
shrunk_case() {
    jq -c ".\"$1\".default_cases[0] | $2" "$SHARED/spec/catalogue.json"
}

@test "every metric's key fits the catalogue" {
    export CUDA_VISIBLE_DEVICES=0,1
    keys_fit kernel-launch --num_steps 5
    keys_fit gemm-flops --m 32 --n 32 --k 32
    keys_fit cublaslt-gemm --shapes 32,32,32 --in_types int8 fp8e4m3
    keys_fit pytorch-matmul --m 8 --n 8 --k 8
    keys_fit cublas-function --correctness --config_json_str "$(shrunk_case cublas-function '.m = 8')"
    keys_fit cudnn-function --config_json_str "$(shrunk_case cudnn-function '(.inputDims, .outputDims)[0] = 1')"
    keys_fit mem-bw
    keys_fit gpu-stream --size 16384
    keys_fit gpu-copy-bw --size 65536
    keys_fit gpu-copy-bw --size 65536 --bidirectional
    keys_fit nvbandwidth --buffer_size 1 --num_loops 1
    keys_fit cpu-stream --size 65536
    keys_fit cpu-memory-bw-latency --tests bandwidth_matrix latency_matrix max_bandwidth --size 65536 --num_loops 2
    unset ASSAY_LIBRARY_PATH HWLOC_SYNTHETIC
    keys_fit cpu-hpl --problemSize 64
    keys_fit disk-benchmark --block_devices "$BUILD" --file_size 1048576 --enable_seq_precond \
        --rand_precond_time 1 --seq_readwrite_runtime 1
}
