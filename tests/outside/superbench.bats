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
            assay run -c "$config" --dry-run -C 'superbench.enable=[kernel-launch, mem-bw, gemm-flops]'
        fi
    done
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
