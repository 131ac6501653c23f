#!/usr/bin/env bats
# Each benchmark by itself, and what describes them.
# shellcheck disable=SC2016 # jq has variables too
load helpers

@test "the lists come from the descriptions" {
    run -0 assay benchmark list -n 'gpu-(copy|str)' -o json
    holds - '. == ["gpu-copy-bw", "gpu-stream"]'
    run -0 assay benchmark list-parameters -n mem-bw -o json
    holds - '."mem-bw" | .mem_type == ["htod", "dtoh", "dtod"] and .run_count == 1'
    run -0 assay benchmark run gpu-stream --help
    printed --num_loops GB/s
    run -0 assay version -o json
    holds - '.backends == ["cuda"]'
}

@test "the reference page is current (make docs)" {
    assay reference | diff - "$BATS_TEST_DIRNAME/../../docs/reference.md"
}

@test "cublaslt-gemm runs each type that the GPU has, and says why not the others" {
    bench 0 cublaslt-gemm --shapes 32:64,48,64 --batch 2 --in_types fp64 fp32 fp16 bf16 fp8e4m3 fp8e5m2 int8 fp4e2m1
    holds - 'length == 15 and has("int8_2_64_48_64_flops") and all(.[]; . >= 0)'
    printed "Skipped" "no units for this type"
}

@test "a wrong product fails in every type" {
    STAND_IN_FAULTS=wrong-product:0 bench 1 cublaslt-gemm --shapes 32,32,256 --in_types fp64 fp32 fp16 bf16 fp8e4m3 int8
    holds - '. == {return_code: 3}'
}

@test "autotuning keeps the fastest algorithm, under the type's own name" {
    bench 0 cublaslt-gemm --shapes 64,64,64
    first=$(jq .fp8e4m3_0_64_64_64_flops <<<"$output")
    bench 0 cublaslt-gemm --shapes 64,64,64 --enable_autotune
    holds - ".fp8e4m3_0_64_64_64_flops > $first"
}

@test "a size that does not fit is refused with one that does" {
    bench 2 gpu-stream
    [[ ${stderr:-} =~ fits\ is\ ([0-9]+) ]]
    CUDA_VISIBLE_DEVICES=0 bench 0 gpu-stream --size "${BASH_REMATCH[1]}"
    bench 2 gemm-flops --precision fp32 --m 100000000 --n 1 --k 1
    [[ ${stderr:-} =~ ([0-9]+),1,1\ would\ fit ]]
    bench 0 gemm-flops --precision fp32 --m "${BASH_REMATCH[1]}" --n 1 --k 1 --num_warmup 1
    bench 2 cpu-stream --size 100000000000
    printed "the largest size that fits"
}

@test "gpu-copy-bw covers every NUMA node and pair" {
    CUDA_VISIBLE_DEVICES=0,1,2 bench 0 gpu-copy-bw --size 65539
    holds - 'length == 1 + 24 + 6 + 24 + 7 and has("gpu2_to_cpu_by_sm_under_numa1_bw")
        and has("gpu2_to_gpu0_read_by_dma_bw") and has("gpu_all_to_gpu_all_write_by_sm_bw")'
    CUDA_VISIBLE_DEVICES=0,1 bench 0 gpu-copy-bw --size 65536 --bidirectional --mem_type dtod --copy_type dma
    holds - 'keys | map(select(test("gpu0_and_gpu1|gpu1_and_gpu0"))) | length == 2'
}

@test "pairs without peer access are reported, and the rest measured" {
    CUDA_VISIBLE_DEVICES=0,1,2 STAND_IN_FAULTS="no-peers:2 $(echo no-nvlinks:{0..2})" bench 0 gpu-copy-bw --size 65536
    holds - 'has("gpu0_to_gpu1_write_by_sm_bw") and (has("gpu0_to_gpu2_write_by_sm_bw") | not)'
    printed "gpu0 and gpu2" "cannot reach"
}

@test "one flipped bit fails a copy, which then has no figure" {
    CUDA_VISIBLE_DEVICES=0,1 STAND_IN_FAULTS="corrupt-pair:0 corrupt-pair:1" \
        bench 1 gpu-copy-bw --size 65536 --mem_type dtod --copy_type dma
    holds - 'keys == ["gpu0_to_gpu0_by_dma_bw", "gpu1_to_gpu1_by_dma_bw", "return_code"]'
}

@test "mem-bw copies pinned and unpinned memory" {
    bench 0 mem-bw --memory unpinned
    holds - 'keys == ["d2d_bw", "d2h_bw", "h2d_bw", "return_code"]'
}

@test "a GPU benchmark without a driver has no figure" {
    ASSAY_LIBRARY_PATH=/nonexistent run ! --separate-stderr assay benchmark run kernel-launch -o json
    holds - 'keys == ["return_code"] and .return_code != 0'
}

@test "gemm-flops keeps the plain names off the tensor cores" {
    bench 0 gemm-flops --m 64 --n 64 --k 64
    holds - 'length == 9 and .fp16_flops * 4 < .fp16_tc_flops and .fp64_flops * 1.5 < .fp64_tc_flops'
    STAND_IN_FAULTS=always-tensor:0 bench 3 gemm-flops --m 64 --n 64 --k 64 --precision fp32 int4_tc tf32_tc
    holds - 'keys == ["return_code", "tf32_tc_flops"]'
    printed "used the tensor cores" "INT4"
}

@test "gemm-flops looks past a poor first choice of algorithm" {
    bench 0 gemm-flops --m 64 --n 64 --k 64 --precision int8_tc
    usual=$(jq .int8_tc_iops <<<"$output")
    STAND_IN_FAULTS=poor-first-choice:0 bench 0 gemm-flops --m 64 --n 64 --k 64 --precision int8_tc
    holds - ".int8_tc_iops >= $usual"
}

@test "matmul reports its slowest rank" {
    write_config "matmul: {enable: true, frameworks: [pytorch], parameters: {n: 40, k: 30, m: 20},
        modes: [{name: local, proc_num: 2, prefix: 'CUDA_VISIBLE_DEVICES={proc_rank}'}]}"
    STAND_IN_FAULTS=slow:1 assay run -c c.yaml --output-dir out
    bench 0 matmul --n 40 --k 30 --m 20
    holds out/results-summary.jsonl ".\"matmul/nosharding_time\" > 1.9 * $(jq .nosharding_time <<<"$output")"
}

@test "each cuBLAS function is verified in each layout" {
    cases=()
    for layout in "transa: "{0,1}", transb: "{0,1}; do
        for function in Sgemm Cgemm "GemmEx, datatype: half" \
            {Sgemm,Cgemm3m}"StridedBatched, batchCount: 3" "GemmStridedBatchedEx, batchCount: 2"; do
            cases+=("{name: cublas$function, m: 9, n: 14, k: 33, $layout}")
        done
    done
    bench 0 cublas-function --config_json_str "${cases[@]}"
    holds - 'length == 25 and has("name_cublassgemmstridedbatched_batchcount_3_k_33_m_9_n_14_transa_1_transb_0_time")'
    STAND_IN_FAULTS=wrong-product:0 bench 1 cublas-function --config_json_str "${cases[@]}" --correctness
    holds - 'del(.return_code) | length == 48 and all(to_entries[];
        if .key | endswith("_correctness") then .value == 0 else .value > 0.9 end)'
}

@test "a case may be a mapping, JSON, or quoted as SuperBench wants it" {
    json='{"name": "cublasSgemm", "m": 8, "n": 8, "k": 8, "transa": 0, "transb": 0}'
    write_config "cublas-function: {enable: true, parameters: {config_json_str: $json}}" \
        "cublas-function:b: {enable: true, parameters: {config_json_str: ['$json']}}" \
        "cublas-function:c: {enable: true, parameters: {config_json_str: '''$json'''}}"
    assay run -c c.yaml --output-dir out
    holds out/results-summary.jsonl '[keys[] | select(endswith("/name_cublassgemm_k_8_m_8_n_8_transa_0_transb_0_time"))] | length == 3'
    run -2 assay benchmark run cublas-function --config_json_str "${json/transb/transB}"
    printed "case 1" "'transb'"
}

# convolution FUNCTION ALGORITHM MODE TYPE: strided, dilated, padded and not packed.
convolution() {
    local images="Dims: [2, 3, 9, 8], @Stride: [300, 90, 10, 1]" maps="Dims: [2, 4, 5, 6], @Stride: [120, 1, 24, 4]"
    local in=$images out=$maps
    [[ $1 != BackwardData ]] || in=$maps out=$images
    echo "{name: cudnnConvolution$1, algo: $2, mode: $3, inputType: $4, convType: 0, tensorOp: false, arrayLength: 2,
        input${in/@/input}, output${out/@/output}, filterDims: [4, 3, 3, 2], padA: [1, 0], filterStrideA: [2, 1], dilationA: [1, 2]}"
}

@test "each convolution is verified" {
    cases=()
    for function in Forward BackwardData BackwardFilter; do
        cases+=("$(convolution $function 1 1 0)" "$(convolution $function 0 0 2)")
    done
    bench 0 cudnn-function --config_json_str "${cases[@]}"
    holds - 'length == 7 and any(keys[]; test("^name_cudnnconvolutionforward_algo_1_arraylength_2_convtype_0_dilationa_\\[1_2\\]_.*_tensorop_false_time$"))'
    STAND_IN_FAULTS=wrong-product:0 bench 1 cudnn-function --config_json_str "${cases[@]}"
    holds - '. == {return_code: 3}'
    run -2 assay benchmark run cudnn-function --config_json_str "${cases[0]/5, 6/5, 5}"
    printed "number 4 of outputDims must be 6"
}

@test "cudnn-function names the algorithm that ran in place of the given one" {
    write_config "cudnn-function: {enable: true, parameters: {config_json_str: $(convolution Forward 6 1 0)}}"
    assay exec -c c.yaml --output-dir out
    holds out/benchmarks/cudnn-function/rank0/results.json '.[0].readings[0].remark | contains("unfused form, 7")'
    assay exec -c c.yaml --output-dir out -C superbench.benchmarks.cudnn-function.parameters.enable_auto_algo=true
    holds out/benchmarks/cudnn-function/rank0/results.json '.[0].readings[0].remark == "algorithm 2 was the fastest"'
}

@test "nvbandwidth runs every case, and counts each as nvbandwidth does" {
    CUDA_VISIBLE_DEVICES=0,1,2 bench 0 nvbandwidth --buffer_size 1 --num_loops 1
    holds - '[keys[] | sub("_(cpu|gpu)[0-9].*|_sum_bw"; "")] | unique | length == 36'
    holds - '.device_to_device_memcpy_read_ce_gpu0_gpu2_bw as $one
        | [.device_to_device_bidirectional_memcpy_write_sm_gpu1_gpu0_bw, .one_to_all_read_ce_gpu0_gpu1_bw,
           .device_to_device_memcpy_read_ce_sum_bw] | map(. / $one | round) == [1, 2, 6]'
    holds - '.host_to_all_bidirectional_memcpy_ce_cpu0_gpu1_bw == .host_to_device_memcpy_ce_cpu0_gpu1_bw'
}

@test "nvbandwidth on one GPU skips the pairs, and a broken chain has no latency" {
    CUDA_VISIBLE_DEVICES=0 bench 0 nvbandwidth --buffer_size 1 --num_loops 1
    printed "Skipped" "at least two"
    CUDA_VISIBLE_DEVICES=0 STAND_IN_FAULTS=corrupt:0 bench 1 nvbandwidth --test_cases host_device_latency_sm --num_loops 2
    holds - '. == {return_code: 3}'
}

@test "a sample holds the calls that were asked for, replayed or not" {
    call=(cublas-function --config_json_str "{name: cublasSgemm, m: 64, n: 64, k: 64, transa: 0, transb: 0}")
    STAND_IN_FAULTS=no-graphs:0 bench 0 "${call[@]}"
    usual=$(jq 'del(.return_code)[]' <<<"$output")
    bench 0 "${call[@]}" --num_in_step 300 --num_steps 2
    holds - "del(.return_code)[] / $usual - 1 | fabs < 0.001"
}
