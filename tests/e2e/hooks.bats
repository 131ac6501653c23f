#!/usr/bin/env bats
# What monitoring systems read, the monitor, and the node's description.
load helpers

# exits OK WARNING INCOMPLETE DEFECT REFUSED FLAG...
exits() {
    run "-$1" assay node health "${@:6}"
    nvml "milliwatt_limit:2 400000"
    run "-$2" assay node health "${@:6}"
    rm -f node/dev/nvidia1
    STAND_IN_FAULTS=withheld:1 run "-$3" assay node health "${@:6}"
    run "-$5" assay node health --no-such-flag "${@:6}"
    log_xid 3 79 'a "quoted" | bar'
    run "-$4" assay node health "${@:6}"
    [[ ${#lines[@]} == 1 ]]
}

@test "Nagios" {
    exits 0 1 3 2 3 --style nagios
    [[ $output == "ASSAY CRITICAL - GPU 3 "*"Xid 79"*"(+1 more)" && $output != *"|"* ]]
}

@test "node-problem-detector" {
    exits 0 0 2 1 2 --style npd
    [[ $output == "GPU 3 "*"Xid 79"* ]] && ((${#output} <= 80))
}

@test "a prolog fails only when draining was asked for" {
    exits 0 0 0 0 0 --style slurm
    PATH=$BUILD run -1 assay node health --style slurm --drain
    printed "Cannot drain" "sinfo: No such file"
}

@test "a prolog's check loads only the job's GPUs" {
    SLURM_JOB_GPUS=2,5 run -0 assay check --level quick --style slurm --output-dir out
    holds out/results-summary.jsonl '[keys[] | select(test("fp32_flops"))[-1:]] == ["2", "5"]'
    printed "ASSAY OK"
    SLURM_JOB_ID=7 run -0 assay check --style slurm --output-dir none
    [[ ! -e none ]]
}

@test "promtool accepts the Prometheus files" {
    add_port 0
    log_xid 3 79
    log_xid 3 13
    mkdir 'node/a"b\c'
    ln -s loop 'node/a"b\c/loop'
    put proc/self/mounts 'server:/x /a"b\\c/loop nfs rw 0 0'
    run -1 assay node health --prometheus health.prom
    run -1 assay check --level quick --prometheus check.prom
    for file in health.prom check.prom; do "$BATS_TEST_DIRNAME/../../build/tools/promtool" check metrics <$file; done
    run cat health.prom check.prom
    printed 'assay_status{command="health",status="defective"} 1' 'assay_status{command="check",status="ok"} 0' \
        'part="/a\"b\\c/loop"' "assay_test_ratio{command=\"check\",test=\"FP32 cores\"} 1.0" \
        "part=\"gpu3\",device=\"$(gpu_address 3)\",uuid=\"GPU-a3a3a3a3-a3a3-a3a3-a3a3-a3a3a3a3a3a3\",code=\"79\"} 1"
    : >node/dev/kmsg
    put proc/self/mounts ""
    run -3 assay node health --prometheus nowhere/health.prom
}

@test "node monitor prints SuperBench's keys, and goes on past a GPU that stalls" {
    make_node "$PWD/pair" 2
    count() { put proc/net/dev "Inter-| Receive"$'\n'"  eth0:$1 0 0 0 0 0 0 0 5 0 0 0 0 0 0 0"; }
    count 0
    assay node monitor --interval 0.1 >samples 3>&- &
    until [[ -s samples ]]; do sleep 0.05; done
    count 104857600
    nvml "stalls:1 1"
    until (($(grep -c gpu_stalled:1 samples) > 2)); do sleep 0.05; done
    kill $!
    wait $!
    run jq -s . samples
    holds - '.[0] | (.time | test("^\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d$")) and
        ([.["gpu_\("usage", "temperature", "power", "power_limit", "mem_total", "corrected_ecc", "remap_max"):1"]] ==
         [100, 40, 100, 700, 16777216, 0, 2560])'
    holds - '.[-1] | has("cpu_usage") and .["gpu_temperature:0"] == 40 and (has("gpu_temperature:1") | not)'
    holds - 'any(.[]; .eth0_receive_bw > 0) and .[-1].eth0_transmit_bw == 0'
    [[ -z $(leftovers) ]]
}

@test "node monitor ends with its reader, or at its duration" {
    [[ $(assay node monitor --interval 0.05 | head -1) == "{"* ]]
    run -0 assay node monitor --duration 0.5
}

@test "superbench.monitor writes monitor.jsonl and the summary's keys" {
    make_node "$PWD/pair" 2
    nvml "temperature:1 71" "uncorrected:0 3"
    write_config 'gpu-burn: {enable: true, parameters: {time: 1}}'
    run -0 assay run -c c.yaml --output-dir on -C superbench.monitor.enable=true superbench.monitor.sample_interval=10
    holds on/results-summary.jsonl '[.["monitor/gpu_\("temperature:1", "power:1", "power_limit:0", "uncorrected_ecc:0")"]] == [71, 100, 700, 3]'
    holds on/nodes/*/benchmarks/gpu-burn/rank0/monitor.jsonl '.["gpu_temperature:1"] == 71'
    [[ $(cat on/nodes/*/benchmarks/gpu-burn/rank0/monitor.jsonl | wc -l) == 1 && -z $(leftovers) ]]
    run -0 assay run -c c.yaml --output-dir off -C superbench.benchmarks.gpu-burn.parameters.time=0.01
    run ! grep -r monitor/ off
}

# Two NUMA nodes. The first has GPU 0 and a NIC under one switch, and GPU 1 under another host bridge.
write_topology() {
    sets() { echo "cpuset=\"$1\" complete_cpuset=\"$1\" nodeset=\"$1\" complete_nodeset=\"$1\""; }
    device() { echo "<object type=\"PCIDev\" pci_busid=\"$1\" pci_type=\"$2 [10de:2330] [10de:16c1] a1\"/>"; }
    host='<object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-ff]">'
    package() {
        echo "<object type=\"Package\" os_index=\"$1\" $(sets "$2")><object type=\"NUMANode\" os_index=\"$1\" $(sets "$2")/>
            <object type=\"PU\" os_index=\"$1\" $(sets "$2")/>$3</object>"
    }
    echo "<?xml version=\"1.0\" encoding=\"UTF-8\"?>
<topology version=\"2.0\"><object type=\"Machine\" os_index=\"0\" $(sets 0x3) allowed_cpuset=\"0x3\" allowed_nodeset=\"0x3\">
        $(package 0 0x1 "$host<object type=\"Bridge\" bridge_type=\"1-1\" depth=\"1\" bridge_pci=\"0000:[30-c0]\"
            pci_busid=\"0000:01:00.0\" pci_type=\"0604 [1000:c030] [0000:0000] 00\">
            $(device "$(gpu_address 0)" 0302)$(device 0000:c0:00.0 0207)</object></object>$host$(device "$(gpu_address 1)" 0302)</object>")
        $(package 1 0x2 "$host$(device "$(gpu_address 2)" 0302)</object>")</object></topology>" | tr -s ' \n' ' ' |
        sed 's/> </>\n</g' >topology.xml
}

@test "node info describes the node and its map, and holds no secret" {
    make_node "$PWD/three" 3
    add_port 0
    write_topology
    put proc/cpuinfo $'model\t\t: 143\nmodel name\t: A Processor'
    put proc/sys/net/ipv4/tcp_rmem 4096
    put proc/sys/net/ipv4/tcp_fastopen_key secret-key
    chmod 600 three/proc/sys/net/ipv4/tcp_fastopen_key
    unset HWLOC_SYNTHETIC
    HWLOC_XMLFILE=$PWD/topology.xml run -0 --separate-stderr assay node info --output-dir out
    holds - ". == $(<out/sys_info.json)"
    holds - '.CPU["Model name"] == "A Processor" and .CPU.Model == "143" and .CPU["NUMA node(s)"] == "2"
        and .System.kernel_parameters["net.ipv4.tcp_rmem"] == "4096" and .Accelerator.gpu_count == "3"
        and .Accelerator.nvidia_info.gpu[1].vbios_version == "96.00.74"
        and .Network.ib.ib_device_status.mlx5_0.state == "4: ACTIVE"'
    holds - '[.Topology.gpus[] | .numa_nodes, .nearest_nics[], .shared] ==
        ["0", "mlx5_0", "PCIe switch", "0", "mlx5_0", "NUMA node", "1", "mlx5_0", "system"]'
    [[ $output != *secret-key* ]]
}

@test "run --get-info writes it for the node" {
    write_config 'kernel-launch: {enable: true}'
    run -0 assay run -c c.yaml -g --output-dir out
    holds out/nodes/*/sys_info.json '.Accelerator.gpu_count == "8"'
    holds out/results-summary.jsonl '.["system/gpu_firmware"] == "96.00.74"'
}

@test "across nodes, the odd driver, firmware, processor or setting is pointed out" {
    make_node "$PWD/one" 1
    put sys/module/nvidia/version 580.1
    put proc/cpuinfo "model name : Usual"
    put proc/meminfo $'MemTotal: 2113000000 kB\nMemAvailable: 65536 kB'
    assay check --level quick --output-dir out
    jq -c 'range(6) as $n | .node = "n\($n)" | . + ([{"system/gpu_driver": "570.2"}, {"system/gpu_firmware": "1"},
        {"system/cpu_model": "Other"}, {"system/memory": "1950 GiB"}, {"system/memory": "2010 GiB"}][$n] // {})' \
        out/results-summary.jsonl >fleet.jsonl
    run -0 --separate-stderr assay result outliers -d fleet.jsonl -o json
    holds - '[.nodes[].status] == ["warn", "warn", "warn", "warn", "ok", "ok"]'
    printed "odd gpu_driver: 570.2, where 5 of 6 like nodes have 580.1"
}
