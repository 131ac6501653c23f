#!/usr/bin/env bats
# `node health`: each passive check on a healthy node, and then with its fault.
load helpers

# health STATUS [FLAG...]
health() {
    run "-$1" --separate-stderr assay node health -o json "${@:2}"
}

is_clean() {
    health 0 "$@"
    holds - '.status == "ok"'
}

# Runs the command and then `node health`, between two clean readings.
after() {
    [[ -e healthy ]] || { is_clean && cp -a "$ASSAY_SYSTEM_ROOT" healthy; }
    "$@"
    run --separate-stderr assay node health -o json --timeout 2
    rm -r "$ASSAY_SYSTEM_ROOT"
    cp -a healthy "$ASSAY_SYSTEM_ROOT"
}

# finds SEVERITY PART TEXT COMMAND...: the command causes that one finding.
finds() {
    after "${@:4}"
    [[ $status == "$([[ $1 == defect ]] && echo 1 || echo 0)" ]]
    holds - ".nodes[0].findings | map([.severity, .part, (.summary | contains(\"$3\"))]) == [[\"$1\", \"$2\", true]]"
}

passes() {
    after "$@"
    holds - '.status == "ok"'
}

small_node() {
    make_node "$PWD/small" "${1:-3}"
}

with_ports() {
    small_node 1
    for port in 0 1 2 3; do add_port $port; done
}

put_port() {
    put "sys/class/infiniband/mlx5_$1/ports/1/$2" "$3"
}

@test "a healthy node is ok, and from its second reading on nothing is left unchecked" {
    add_port 0
    is_clean
    printed "there is no earlier reading yet"
    is_clean
    holds - '.nodes[0] | .not_checked == [] and .notes == []'
}

@test "GPU memory: ECC, remapped rows and retired pages" {
    small_node
    finds defect gpu1 "uncorrectable, since its reset: 2 [ecc]" nvml "uncorrected:1 2" "lifetime_uncorrected:1 2"
    finds warning gpu1 "[ecc-history]" nvml "lifetime_uncorrected:1 2"
    finds warning gpu2 "newly corrected: 7" nvml "corrected:2 7"
    finds defect gpu0 "SRAM" nvml "sram_threshold:0 1"
    finds warning gpu0 "ECC is off" nvml "ecc:0 0"
    finds defect gpu1 "could not be remapped" nvml "remap_failed:1 1"
    printed "replace GPU 1"
    finds defect gpu1 "needs a reset: a row waits" nvml "remap_pending:1 1"
    finds defect gpu1 "512 rows" nvml "uncorrectable_rows:1 512"
    finds warning gpu1 "11 rows" nvml "correctable_rows:1 11"
    passes nvml "correctable_rows:1 10" "uncorrectable_rows:1 511"
    finds defect gpu2 "64 pages" nvml "capability:2 7" "retired_for_each_cause:2 32"
    finds defect gpu2 "a page waits" nvml "capability:2 7" "retirement_pending:2 1"
    passes nvml "capability:2 7" "retired_for_each_cause:2 31"
}

@test "GPU heat, power and settings" {
    small_node
    finds warning gpu0 "cuts the clock, at 40 C" nvml "reasons:0 0x48"
    finds warning gpu0 "power brake is on" nvml "reasons:0 0x88"
    finds warning gpu0 "the driver lowers its clock" nvml "reasons:0 0x20"
    passes nvml "reasons:0 0x8"
    finds warning gpu1 "reached 85 C" nvml "temperature:1 85"
    passes nvml "temperature:1 84"
    finds warning gpu1 "its memory reached 96 C" nvml "field_82:1 96"
    finds warning gpu2 "400 W, where the default is 700" nvml "milliwatt_limit:2 400000"
    finds warning gpu2 "where a sibling's is 700" nvml "milliwatt_limit:2 400000" "default_limit:2 400000"
    finds warning gpu0 "InfoROM is corrupt" nvml "inforom:0 14"
    finds warning gpu1 "96.00.30, unlike most" nvml "firmware:1 30"
    finds warning gpu1 prohibited nvml "compute_mode:1 2"
    finds defect gpu1 "needs a reset" nvml "field_230:1 4"
    finds defect gpu1 "needs a reboot" nvml "field_230:1 2"
}

@test "a hardware slowdown that stays is a defect" {
    nvml "reasons:0 0x48" "reasons:1 0x88" "reasons:2 0x8"
    health 0
    health 1
    holds - '[.nodes[0].findings[] | .part, .severity] == ["gpu0", "defect", "gpu1", "defect", "gpu2", "warning"]'
}

@test "a GPU that stalls or is lost is a finding, and the others are still read" {
    nvml "stalls:2 1" "status:4 15" "remap_failed:7 1"
    health 1 --timeout 1
    holds - '[.nodes[0].findings[].part] == ["gpu2", "gpu4", "gpu7"]'
    printed "a query stalled for 1 s" "GPU is lost"
    [[ -z $(leftovers) ]]
}

@test "when the driver hangs, the kernel log is still read" {
    log_xid 3 119
    STAND_IN_FAULTS=hung-driver:0 health 1 --timeout 0.3
    printed "the driver does not answer" "Xid 119"
}

@test "missing GPUs are defects; busy, split and hidden ones are not" {
    STAND_IN_FAULTS=missing:1 health 1
    health 1 --expect-gpus 9
    STAND_IN_FAULTS="busy:0 mig:1" CUDA_VISIBLE_DEVICES=3 is_clean
    printed "in use by train.py"
}

@test "what cannot be read is listed, and never called fine" {
    small_node 2
    rm -r small/dev/kmsg small/sys/devices/system/edac small/sys/bus/pci/devices/*/aer*
    nvml "status:1 3"
    health 0
    holds - '[.nodes[0].not_checked[].what] | contains(["kernel log", "ECC errors of the host",
        "PCIe errors of gpu0, gpu1", "ECC errors of GPU 1", "row remapping of GPU 1", "NVLink errors of GPU 1"])'
    mkdir libraries
    ln -s "$BUILD/tests/driver/libcuda.so.1" libraries
    ASSAY_LIBRARY_PATH=$PWD/libraries health 3
    printed "health of gpu0, gpu1"
}

@test "PCIe links and errors" {
    small_node
    device=sys/bus/pci/devices/$(gpu_address 1)
    STAND_IN_FAULTS=narrow-link:1 health 0
    printed "its slot is hidden"
    set_link "$device/.." 32.0 8 32.0 8
    STAND_IN_FAULTS=narrow-link:1 is_clean
    set_link "$device/.." 32.0 8
    STAND_IN_FAULTS=narrow-link:1 health 1
    printed "trained at x8, not x16"

    finds defect gpu1 "new and fatal: 1" count_pcie_errors "$(gpu_address 1)" 0 0 1
    finds warning gpu1 "new and uncorrected: 2" count_pcie_errors "$(gpu_address 1)" 0 2 0
    finds warning gpu1 "newly corrected: 61" count_pcie_errors "$(gpu_address 1)" 61 0 0
    finds warning gpu1 "newly corrected: 99" put "$device/../aer_dev_correctable" "TOTAL_ERR_COR 99"
    passes count_pcie_errors "$(gpu_address 1)" 60 0 0
    finds warning gpu2 "new replays: 32" nvml "replays:2 32"
    passes nvml "replays:2 31"
    count_pcie_errors "$(gpu_address 1)" 0 0 1
    health 0 --acknowledge
    printed "fatal, since the boot"
}

@test "a narrow link above a PCIe switch" {
    small_node 1
    set_link sys 32.0 16
    set_link sys/devices 2.5 16
    finds defect gpu0 "a PCIe switch above it" set_link sys/devices 32.0 4
}

@test "NVLinks and the fabric" {
    small_node 2
    STAND_IN_FAULTS=half-the-nvlinks:1 health 1
    printed "9 of 18 are up"
    STAND_IN_FAULTS="bridged:0 bridged:1 half-the-nvlinks:1" health 1
    printed "9 are up, and 18 of a sibling"
    STAND_IN_FAULTS="bridged:0 no-nvlinks:1" is_clean
    STAND_IN_FAULTS=no-nvlinks:1 health 1
    printed "0 of 18 are up"
    STAND_IN_FAULTS="no-nvlinks:1 mig:1" is_clean
    STAND_IN_FAULTS="no-nvlinks:0 no-nvlinks:1" finds warning gpu0 "has not completed" nvml "fabric_state:0 2"
    rm -r healthy small/run
    finds defect gpu1 "new replays: 1" nvml "field_161:1 1"
    finds defect gpu1 "new recoveries: 1" nvml "field_162:1 1"
    finds defect gpu1 "new CRC errors: 999999" nvml "field_163:1 999999"
    finds warning gpu1 "new CRC errors: 3" nvml "field_163:1 3"
    finds defect gpu0 "new recoveries: 2" nvml "capability:0 10" "field_215:0 2"
    finds defect gpu0 "error rate is 2e-12" nvml "capability:0 10" "field_220:0 0x20c"
    passes nvml "capability:0 10" "field_220:0 0xfff"
    finds defect gpu0 "has not completed" nvml "fabric_state:0 2"
    finds defect gpu0 "[fabric]" nvml "fabric_status:0 999"
    finds warning gpu0 degraded nvml "fabric_health:0 1"
    passes nvml "fabric_state:0 0"
    add_pci_device "$ASSAY_SYSTEM_ROOT" 0000:05:00.0 0x10de 0x068000
    STAND_IN_FAULTS="no-nvlinks:0 no-nvlinks:1" health 1
    printed "0 of 18 are up"
}

@test "a GPU without links among bridged siblings is a warning" {
    small_node 4
    STAND_IN_FAULTS="bridged:0 bridged:1 bridged:2 no-nvlinks:3" health 0
    printed "it has none, unlike most siblings"
}

@test "a GPU whose queries fail is not ok, and a counter counts from its first good reading" {
    nvml "status:0 999" "field_162:0 5"
    health 3
    nvml "status:0 0"
    is_clean
    nvml "field_162:0 50"
    health 1
    printed "new recoveries: 45"
}

@test "Xids: a job's fault is a note, and the hardware's is a finding with its action" {
    small_node
    for code in 13 31 43 45 69 137; do
        passes log_xid 1 $code
        holds - ".nodes[0].notes[0] | contains(\"GPU 1\") and contains(\"Xid $code\")"
    done
    for code in 48 62 74 95 119 140; do
        finds defect gpu2 "Xid $code" log_xid 2 $code
        printed "reset GPU 2"
    done
    finds defect gpu0 "fell off the bus" log_xid 0 79
    printed "reboot it"
    finds defect gpu0 "Xid 64" log_xid 0 64
    printed "replace GPU 0"
    finds defect gpu0 "auxiliary power" log_xid 0 54
    for code in 63 92 94 999; do finds warning gpu0 "Xid $code" log_xid 0 $code; done
    finds defect gpu0 "Xid 145" log_xid 0 145 "RLW_REMAP Fatal XC0 i0 Link 03"
    finds warning gpu0 "Xid 145" log_xid 0 145 "RLW_REMAP Nonfatal XC0 i0 Link 03"
    finds defect gpu0 "Xid 154" log_xid 0 154 "GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)"
    printed "reboot it"
    passes log_xid 0 154 "GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)"
    finds defect 0000:ee:00.0 "The GPU at 0000:ee:00.0" log_kernel "NVRM: Xid (PCI:0000:EE:00): 79, GPU has fallen off the bus."
    finds defect node "fallen off" log_kernel "NVRM: GPU 0000:ee:00.0: GPU has fallen off the bus."
    finds defect nvswitch "SXid 23005" log_kernel "nvidia-nvswitch1: SXid (PCI:0000:05:00.0): 23005, details"
    finds defect nvswitch "SXid 20034" log_kernel "nvidia-nvswitch1: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 30 LTSSM Fault Up"
    finds warning nvswitch "SXid 12028" log_kernel "nvidia-nvswitch1: SXid (PCI:0000:05:00.0): 12028, Non-fatal, Link 32"
}

@test "the lines of one event count once; a minor event that repeats is a warning" {
    for ago in 9 9 9 5; do log_xid 0 137 details $ago; done
    is_clean
    printed "2 times"
    log_xid 0 137
    health 0
    holds - '.status == "warn"'
}

@test "a process's name cannot pass for a fault" {
    for name in "NVRM: Xid (PCI:" "Disk failure on" "Memory failure:"; do
        log_kernel "${name}[4242]: segfault at 0 ip 0 sp 0 error 4"
    done
    log_xid 0 145 "name= Fatal, RLW_REMAP Nonfatal XC0"
    health 0
    holds - '[.nodes[0].findings[] | .part, .severity] == ["gpu0", "warning"]'
}

@test "the log counts for --since, and until --acknowledge" {
    log_xid 1 79 details 8
    health 1
    is_clean --since 3s
    is_clean --acknowledge
    is_clean
    log_xid 1 48
    health 1
    [[ $output != *"Xid 79"* ]]
}

@test "a log that has lost its start says so" {
    echo "6,900,$(($(cut -d. -f1 /proc/uptime) * 1000000)),-;something" >node/dev/kmsg
    health 0
    printed "older kernel log"
}

@test "--treat overrules a check, a code or a part" {
    log_xid 1 79
    nvml "milliwatt_limit:2 400000"
    is_clean --treat xid-79=ignore Power-Limit=IGNORE
    printed "[xid-79, ignored]"
    health 1 --treat gpu1=ignore --treat power-limit=defect
    holds - '[.nodes[0].findings[] | .part, .severity] == ["gpu2", "defect"]'
    health 0 --treat xid=warning
    health 2 --treat power-limt=ignore
    printed "the nearest is 'power-limit'"
    health 2 --treat ecc
    health 2 --treat xid94=defect
}

@test "RDMA ports" {
    with_ports
    unplug() {
        put_port "$1" state "1: DOWN"
        put_port "$1" phys_state "2: Polling"
    }
    unplug_two() { unplug 2 && unplug 3; }
    finds defect nic2 "NIC 2 (mlx5_2) is down: its state is DOWN, though 3 of the 4" unplug 2
    finds defect nic1 "its cable has a link" put_port 1 state "2: INIT"
    finds defect nic3 "200 Gb/s, and a like port at 400" put_port 3 rate "200 Gb/sec (2X NDR)"
    finds defect nic0 "generation 4, not 5" set_link sys/class/infiniband/mlx5_0/device 16.0 16
    finds warning nic0 "28.10, unlike most" put sys/class/infiniband/mlx5_0/fw_ver 28.10
    passes unplug_two
    printed "it may have no cable"
    add_port 4 MT_2
    put_port 4 rate "25 Gb/sec"
    is_clean --expect-ports 5
    unplug_two
    health 1 --expect-ports 5
    printed "3 are active, where 5 are expected"
    put_port 3 counters/link_downed 1
    health 1
    printed "it has been up since the boot"
    put sys/class/infiniband/mlx5_3/device/physfn ""
    is_clean
    for port in 0 1 4; do unplug $port; done
    health 0
    printed "none of its 4 is active"
}

@test "RDMA counters count by their rise" {
    with_ports
    put_port 1 counters/symbol_error 5000
    for counter in link_downed local_link_integrity_errors excessive_buffer_overrun_errors; do
        finds defect nic0 "$counter rose by 1" put_port 0 counters/$counter 1
    done
    finds defect nic1 "symbol_error rose by 121" put_port 1 counters/symbol_error 5121
    passes put_port 1 counters/symbol_error 5120
    finds warning nic2 "carrier changed 2 times" put sys/class/net/ib2/carrier_changes 3
    finds defect nic2 "carrier changed 10 times" put sys/class/net/ib2/carrier_changes 11
    for counter in counters/{link_error_recovery,port_rcv_errors,port_xmit_discards} \
        hw_counters/{rnr_nak_retry_err,local_ack_timeout_err,roce_slow_restart}; do
        finds warning nic3 "${counter#*/} rose by 999999" put_port 3 "$counter" 999999
        [[ $counter == *rnr* ]] || passes put_port 3 "$counter" 1
    done
    finds warning network "slot" log_kernel "mlx5_core 0000:c0:00.0: mlx5_pcie_event:299:(pid 9): Detected insufficient power on the PCIe slot (27W)."
    finds warning network "High Temp" log_kernel "mlx5_core 0000:c0:00.0: Port module event[error]: module 0, Cable error, High Temperature"
}

@test "GPUDirect readiness" {
    small_node 1
    add_port 0
    device=sys/bus/pci/devices/$(gpu_address 0)
    put proc/driver/nvidia/version "NVRM version: NVIDIA UNIX x86_64 Kernel Module"
    put sys/module/nvidia_peermem/version 1
    put proc/cpuinfo "flags : fpu sse"
    put proc/self/status "Uid: 1000"
    put proc/self/limits "Max locked memory unlimited unlimited bytes"
    put sys/devices/class 0x060400
    set_acs() {
        { head -c 256 /dev/zero && printf '\x0d\x00\x01\x00\x1f\x00%b\x00' "$1"; } >"small/$device/../config"
    }
    set_acs '\x00'
    finds warning network "no uverbs" rm small/dev/infiniband/uverbs0
    finds warning network nvidia_peermem rm -r small/sys/module
    finds warning network "ACS is on" set_acs '\x1d'
    finds warning network iommu=pt put "$device/iommu_group/type" DMA-FQ
    passes put "$device/iommu_group/type" identity
    finds warning network "only 8 MiB" put proc/self/limits "Max locked memory 8388608 8388608 bytes"
    passes truncate -s 64 "small/$device/../config"
    printed "only root can read it"
    set_acs '\x1d'
    put proc/cpuinfo "flags : fpu hypervisor"
    is_clean
}

@test "host memory and processors" {
    small_node 0
    finds defect mc0 "uncorrectable: 1" put sys/devices/system/edac/mc/mc0/ue_count 1
    finds warning mc0 "newly corrected: 4" put sys/devices/system/edac/mc/mc0/ce_count 4
    finds warning memory "8 KiB" put proc/meminfo "HardwareCorrupted:     8 kB"
    finds defect memory Uncorrected log_kernel "mce: Uncorrected hardware memory error in user-access at 3710b3400"
    finds warning node "[machine-check]" log_kernel "mce: [Hardware Error]: Machine check events logged"
    finds warning node "soft lockup" log_kernel "watchdog: BUG: soft lockup - CPU#3 stuck for 23s! [python:9]"
    finds warning node "blocked for" log_kernel "INFO: task python:9 blocked for more than 120 seconds."
    passes log_kernel "EDAC MC0: Giving out device to module skx_edac"
}

@test "storage" {
    small_node 0
    put sys/class/nvme/nvme0/state live
    put sys/block/md0/md/degraded 0
    mkdir small/data
    put proc/self/mounts "server:/data /data nfs4 rw 0 0"
    loop() { rmdir small/data && ln -s data small/data; }
    finds defect nvme0 "controller is dead" put sys/class/nvme/nvme0/state dead
    finds defect md0 "drives missing: 1" put sys/block/md0/md/degraded 1
    finds defect /data "The file system /data has failed" loop
    for line in "EXT4-fs (nvme0n1p1): Remounting filesystem read-only" \
        "XFS (md125): Filesystem has been shut down due to log error (0x2)." \
        "md/raid1:md0: Disk failure on sdb1, disabling device." \
        "nvme nvme0: Removing after probe failure status: -19"; do
        finds defect storage "$line" log_kernel "$line"
    done
    passes log_kernel "EXT4-fs (loop3): Remounting filesystem read-only"
    finds warning storage timeout log_kernel "nvme nvme0: I/O 12 QID 3 timeout, reset controller"
}

@test "counters of an earlier boot are not compared, and a rise stays in view for an hour or two" {
    small_node 1
    age() { jq '(.older, .newer | objects | .seconds) -= 4000' state >aged && mv aged state; }
    is_clean --state state
    nvml "field_162:0 1"
    health 1 --state state
    age
    health 1 --state state
    health 1 --state state
    age
    is_clean --state state
    nvml "field_162:0 2"
    put proc/sys/kernel/random/boot_id second
    is_clean --state state
}

@test "a damaged state does not stop the checks, and another file is never overwritten" {
    put run/assay/health.json "{damaged"
    is_clean
    holds node/run/assay/health.json '.format == 1'
    echo precious >notes
    is_clean --state notes
    printed "is no health state"
    [[ $(<notes) == precious ]]
    is_clean --state /proc/nowhere/state
    printed "cannot create"
}
