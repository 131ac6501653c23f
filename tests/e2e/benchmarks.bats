#!/usr/bin/env bats
# Each benchmark by itself, and what describes them.
load helpers

# bench STATUS NAME [FLAG...]
bench() {
    run "-$1" --separate-stderr assay benchmark run "${@:2}" -o json
}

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
    bench 2 cublaslt-gemm --shapes 9000,9000,9000
    printed "would fit"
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
    CUDA_VISIBLE_DEVICES=0,1,2 STAND_IN_FAULTS=no-peers:2 bench 0 gpu-copy-bw --size 65536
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

@test "cpu-stream runs on the real host" {
    unset HWLOC_SYNTHETIC
    bench 0 cpu-stream --size 1000000
    holds - 'length == 18 and .copy_time_min <= .copy_time_avg and .triad_throughput > 0'
    bench 2 cpu-stream --cores 60000 --size 65536
    printed "processor 60000"
}
