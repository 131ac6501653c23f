#!/usr/bin/env bats
# `check` on a stand-in node with planted faults.
load helpers

# check_with FAULTS STATUS [FLAG...]
check_with() {
    STAND_IN_FAULTS=$1 run "-$2" assay check --level quick --output-dir out "${@:3}"
}

# blames GPU SEVERITY TEXT: the one finding is against that GPU, named by index and address.
blames() {
    holds out/verdict.json ".nodes[0].findings | length == 1 and (.[0] |
        .part == \"gpu$1\" and .severity == \"$2\" and (.summary | contains(\"$3\"))
        and (.summary, .action | contains(\"GPU $1 ($(gpu_address "$1"))\")))"
}

all_measured_but() {
    local gpu
    for gpu in {0..7}; do
        ((gpu == $1)) || holds out/results-summary.jsonl "(keys | map(select(endswith(\":$gpu\"))
            | select(test(\"fp32_flops|COPY.*_128_bw|bf16|h2d_bw\"))) | length) == 4"
    done
}

# Short enough for a test, and long enough for eight workers on a loaded machine.
impatient=(-C superbench.stall_timeout=3)

@test "a healthy node is ok" {
    check_with "" 0
    holds out/verdict.json '.format == 1 and .status == "ok" and
        (.nodes[0] | .findings == [] and .not_checked == [] and all(.tests[]; .count >= 8))'
    printed "8 x Stand-in GPU" "Measured" "Expected" "Of ceiling"
}

@test "a slow GPU is named, with evidence that is in the summary" {
    check_with slow:3 1
    blames 3 defect "computes slowly"
    holds out/results-summary.jsonl "$(jq '.nodes[0].findings[0].evidence[0]' out/verdict.json) as \$e
        | .[\$e.metric] == \$e.value and \$e.value < \$e.expected"
    all_measured_but 3
}

@test "a corrupting GPU is named" {
    check_with corrupt:5 1
    blames 5 defect "gives wrong data"
    all_measured_but 5
}

@test "a hung GPU is named, and no process is left" {
    check_with hung:2 1 "${impatient[@]}"
    blames 2 defect hangs
    all_measured_but 2
    [[ -z $(leftovers) ]]
}

@test "a missing GPU is named, and the others keep their numbers" {
    check_with missing:1 1
    blames 1 defect "the PCI bus lists it, but the driver does not"
    all_measured_but 1
}

@test "each kind of fault is laid at its own GPU" {
    check_with "wrong-fp32:0 wrong-product:1 flipped-product:2 crash:3 ecc-once:4 lost:5 hung-query:6 error:7" 1 "${impatient[@]}"
    holds out/verdict.json '[.nodes[0].findings[] | select(.severity == "defect") | .part] | unique == [range(8) | "gpu\(.)"]'
    printed "on multiprocessor 1" "two different results" "signal 11" "uncorrectable ECC" "GPU is lost"
}

@test "slow parts come with their causes" {
    check_with "low-clock:0 slow-memory:2 narrow-link:4 slow-nvlink:7" 1
    holds out/verdict.json '[.nodes[0].findings[] | .part] | unique == ["gpu0", "gpu2", "gpu4", "gpu7"]'
    printed "ran at 1188 of its 1980 MHz" "has slow memory" "trained at x8, not x16" "check the NVLinks of GPU 7"
}

@test "a slow link is laid at a GPU even when most of its peers were left out" {
    check_with "corrupt:0 corrupt:1 corrupt:2 corrupt:3 slow-nvlink:7" 1
    holds out/verdict.json '[.nodes[0].findings[] | .part] | unique == ["gpu0", "gpu1", "gpu2", "gpu3", "gpu7"]'
}

@test "a fault of one pair is laid at the link, not at a GPU" {
    check_with "slow-pair:1 slow-pair:6" 1
    holds out/verdict.json '[.nodes[0].findings[] | .part] == ["gpu1-gpu6"]'
}

@test "a GPU a little behind its siblings is a warning" {
    check_with a-little-slow:6 0
    blames 6 warning "its siblings reach"
}

@test "a slow reading that does not return is no finding; an error that does not is a warning" {
    check_with "slow-once:3 error-once:4" 0
    blames 4 warning "another try passed"
}

@test "a busy GPU is left alone and its process named" {
    check_with busy:4 3
    holds out/verdict.json '.status == "incomplete" and .nodes[0].findings == []'
    printed "GPU 4 ($(gpu_address 4)): in use by train.py (process 4242)"
    holds out/results-summary.jsonl 'has("gpu-cores/fp32_flops:4") | not'
    all_measured_but 4
}

@test "forced, a busy GPU is slow" {
    STAND_IN_FAULTS=busy:0 STAND_IN_GPUS=1 ASSAY_SYSTEM_ROOT=/nonexistent run -1 assay check --level quick --force
    printed "computes slowly" "in use by" "once it is idle"
}

@test "a job that starts during the check causes no false alarm" {
    check_with late-job:2 3
    holds out/verdict.json '.nodes[0].findings == []'
}

@test "GPUs that are not ours to test make the verdict incomplete" {
    rm node/dev/nvidia1
    check_with "mig:0 withheld:1 hidden-job:2" 3
    printed "MIG" "was not given it" "a process outside our view"
    CUDA_VISIBLE_DEVICES=3 check_with "" 3
    printed "CUDA_VISIBLE_DEVICES hides it"
}

@test "a driver that hangs or is absent never passes" {
    check_with hung-driver:0 1 -C superbench.stall_timeout=0.5
    printed "the driver does not answer"
    ASSAY_LIBRARY_PATH=/nonexistent run ! assay check --level quick
}

@test "a build without kernels never passes a node with GPUs" {
    run -3 "$BUILD/tests/assay-without-kernels" check --level quick
    printed "has no cuda kernels"
}

@test "a config that measures nothing never passes" {
    check_with "" 3 -C superbench.enable=none
}

@test "with only the driver, assay's own kernels judge" {
    export ASSAY_LIBRARY_PATH=$BUILD/tests/driver
    check_with slow:3 1
    blames 3 defect "FP32 cores"
    holds out/verdict.json '.nodes[0].not_checked[0] | .what == "cublaslt-gemm" and .planned == false'
}

@test "without a GPU the host is tested" {
    make_node "$PWD/bare" 0
    HWLOC_SYNTHETIC='core:1 pu:1' check_with "" 0
    printed "no GPU found, so only the host is tested" "Host memory triad"
}

@test "the standard level passes, and its printed config runs" {
    make_node "$PWD/pair" 2
    export HWLOC_SYNTHETIC='core:1 pu:1'
    run -0 --separate-stderr assay check -o json
    holds - '[.nodes[0].tests[].test] | contains(["INT8", "launch", "convolution", "all at once", "Host memory latency"])'
    holds - 'any(.nodes[0].not_checked[]; .what | contains("speeds from cpu-stream"))'
    assay check --level quick --print-config >c.yaml
    run -0 assay run -c c.yaml
}

add_switch() {
    add_pci_device "$ASSAY_SYSTEM_ROOT" 0000:05:00.0 0x10de 0x068000
}

@test "NVLinks that are down do not lower the ceiling" {
    make_node "$PWD/pair" 2
    check_with "half-the-nvlinks:0 half-the-nvlinks:1" 1
    printed "9 of 18 NVLinks are up"
    add_switch
    check_with "no-nvlinks:0 no-nvlinks:1" 1
    printed "0 of 18 NVLinks are up"
}

@test "no peer access is a defect only where the GPUs are wired for it" {
    make_node "$PWD/four" 4
    check_with no-peers:3 1
    blames 3 defect "cannot reach"
    check_with "no-peers:3 $(echo no-nvlinks:{0..3})" 0
}

@test "a GPU that is not even on the bus shows in the count" {
    make_node "$PWD/three" 3
    check_with "" 1 --expect-gpus 4
    printed "it has 3, where 4 are expected"
    add_switch
    check_with "" 1
    printed "lacks GPUs"
}

@test "a lost GPU is a defect where the bus cannot be read" {
    make_node "$PWD/one" 1
    rm -r one/sys
    check_with lost:0 1
    printed "GPU is lost"
}

@test "trouble with the driver is laid at the node, once" {
    check_with no-fabric-manager:0 1
    holds out/verdict.json '[.nodes[0].findings[].part] == ["node"]'
    printed nvidia-fabricmanager
}

@test "a link that is narrow by design is no defect" {
    make_node "$PWD/pair" 2
    check_with "narrow-link:0 narrow-link:1" 0
    holds out/verdict.json '.status == "warn"'
    port=pair/sys/devices/port-$(gpu_address 1)
    echo "32.0 GT/s PCIe" >"$port/max_link_speed"
    echo 8 >"$port/max_link_width"
    check_with narrow-link:1 0
    holds out/verdict.json '.status == "ok"'
    echo 16 >"$port/max_link_width"
    check_with "narrow-link:0 narrow-link:1" 1
}

@test "a slow host copy beside another job convicts nobody" {
    make_node "$PWD/pair" 2
    check_with slow-link:1 1
    check_with "slow-link:1 busy:0" 3
    printed "on an idle host"
}

@test "a budget takes the best tests first, and says what it left out" {
    make_node "$PWD/pair" 2
    run -0 assay check --budget 3s --print-config
    [[ $(grep -m1 -o '[a-z-]*-bw[a-z-]*' <<<"$output") == mem-bw && $output != *cpu-hpl* ]]
    HWLOC_SYNTHETIC='core:1 pu:1' run -0 assay check --budget 3s
    printed "cpu-hpl: it does not fit in the budget"
    run -2 assay check --budget 0.01
    printed "the least is"
    run -2 assay check --budget soon
}

@test "tests turned off are listed, and a misspelt one is refused" {
    check_with "" 0 -C superbench.enable=gpu-cores
    printed "gpu-stream: turned off with -C"
    check_with "" 2 -C superbench.benchmarks.gpu-strem.parameters.size=4096
    printed "the nearest is 'gpu-stream'"
}

@test "a budget of 20 s covers the NVLinks of eight GPUs" {
    run -0 assay check --budget 20s --print-config
    printed gpu-cores gpu-stream cublaslt-gemm mem-bw gpu-copy-bw
}

@test "copies by all at once show a shared link" {
    make_node "$PWD/four" 4
    both=(--level standard -C 'superbench.enable=[mem-bw, nvbandwidth]')
    check_with "$(echo shared-link:{0..3})" 0 "${both[@]}"
    holds out/verdict.json '.status == "ok" and (.nodes[0].notes[0] | contains("GPU 3 50%"))'
    check_with "shared-link:0 shared-link:1" 0 "${both[@]}"
    holds out/verdict.json '[.nodes[0].findings[] | .part, .severity] == ["gpu0", "warning", "gpu1", "warning"]'
}

@test "a broken cuDNN is listed, and no GPU is blamed" {
    make_node "$PWD/one" 1
    both=(--level standard -C 'superbench.enable=[gpu-cores, cudnn-function]')
    check_with unfit-cudnn:0 0 "${both[@]}"
    printed "Not checked: cudnn-function"
    check_with aborting-cudnn:0 3 "${both[@]}"
}
