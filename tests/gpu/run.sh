#!/usr/bin/env bash
# usage: tests/gpu/run.sh ASSAY
# Tests on a real, idle and healthy NVIDIA GPU. Needs only bash and jq, so it can be copied to a node.
set -uo pipefail
assay=$(realpath "$1")
cd "$(mktemp -d)" || exit
trap 'rm -rf "$PWD"' EXIT
passed=0 failed=0

# expect TITLE STATUS JQ_FILTER ARGUMENT...
expect() {
    "$assay" "${@:4}" -o json >output 2>errors
    if (($? == $2)) && jq -e "$3" output >/dev/null; then
        echo "ok $1"
        ((++passed))
    else
        echo "not ok $1"
        cat errors output
        ((++failed))
    fi
}

expect "a quick check passes" 0 '.status == "ok" or .status == "warn"' check --level quick
expect "the passive checks find no defect" 0 '.status != "defective"' node health --state state
expect "planted faults are caught" 0 '.status == "passed"' selftest
for precision in fp16_tc tf32_tc fp32 fp64_tc fp64; do
    expect "a burn in $precision is exact" 0 '.gpu_0_pass == 1' benchmark run gpu-burn --precision $precision --time 0.2
done
expect "products of awkward sizes are right" 0 'length > 4' \
    benchmark run gemm-flops --m 1004 --n 1300 --k 336
expect "batched products are right" 0 'length == 5' \
    benchmark run cublaslt-gemm --in_types fp64 fp32 fp16 int8 --batch 3 --shapes 96,208,4096
expect "copies of an awkward size are right" 0 'length >= 7' \
    benchmark run gpu-copy-bw --size 1000003 --mem_type htod dtoh dtod --num_loops 5
expect "copies both ways are right" 0 'length >= 5' \
    benchmark run gpu-copy-bw --size 1049088 --mem_type htod dtod --bidirectional --num_loops 5

cases=()
images="Dims: [2, 8, 9, 8, 7], @Stride: [4032, 504, 56, 7, 1]"
maps="Dims: [2, 16, 5, 6, 7], @Stride: [3360, 210, 42, 7, 1]"
for function in Forward BackwardFilter BackwardData; do
    in=$images out=$maps
    [[ $function != BackwardData ]] || in=$maps out=$images
    cases+=("{name: cudnnConvolution$function, algo: 0, mode: 0, inputType: 0, convType: 0, tensorOp: false,
        arrayLength: 3, input${in/@/input}, output${out/@/output}, filterDims: [16, 8, 3, 2, 1],
        padA: [1, 0, 0], filterStrideA: [2, 1, 1], dilationA: [1, 2, 1]}")
done
expect "flipped, strided and dilated convolutions in space are right" 0 'length == 4' \
    benchmark run cudnn-function --config_json_str "${cases[@]}"

"$assay" benchmark run gpu-stream --size 1073741824 --num_loops 1000000 &>/dev/null &
other_job=$!
sleep 1.5
expect "a busy GPU is left alone, and its process named" 3 \
    '.status == "incomplete" and any(.nodes[0].not_checked[]; .why | test("in use by .*process"))' check
jq -r '.nodes[0].not_checked[0].why' output
expect "forced, a busy GPU is slow" 1 \
    'any(.nodes[0].findings[]; .part == "gpu0" and (.summary | contains("slow")))' \
    check --level quick --force
jq -r '.nodes[0].findings[].summary' output
kill $other_job
wait

echo "$passed passed, $failed failed"
((failed == 0))
