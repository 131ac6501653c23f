# A stand-in node with eight GPUs and two NUMA nodes. Source it, then call make_node FOLDER.
# BUILD names the build folder.

gpu_address() {
    printf '0000:%x0:00.0' $(($1 + 3))
}

# add_pci_device ROOT ADDRESS VENDOR CLASS [DRIVER]
add_pci_device() {
    local root=$1 address=$2 driver=${5:-}
    local device=$root/sys/devices/port-$address/$address
    mkdir -p "$device" "$root/sys/bus/pci/devices"
    ln -s "$device" "$root/sys/bus/pci/devices/$address"
    echo "$3" >"$device/vendor"
    echo "$4" >"$device/class"
    if [[ $driver ]]; then
        mkdir -p "$root/sys/bus/pci/drivers/$driver/$address"
        ln -s "$root/sys/bus/pci/drivers/$driver" "$device/driver"
    fi
}

# put PATH TEXT: writes a system file of the node.
put() {
    [[ -d $ASSAY_SYSTEM_ROOT/${1%/*} ]] || mkdir -p "$ASSAY_SYSTEM_ROOT/${1%/*}"
    printf '%s\n' "$2" >"$ASSAY_SYSTEM_ROOT/$1"
}

# count_pcie_errors ADDRESS CORRECTED NONFATAL FATAL
count_pcie_errors() {
    put "sys/bus/pci/devices/$1/aer_dev_correctable" "RxErr 0"$'\n'"TOTAL_ERR_COR $2"
    put "sys/bus/pci/devices/$1/aer_dev_nonfatal" "TOTAL_ERR_NONFATAL $3"
    put "sys/bus/pci/devices/$1/aer_dev_fatal" "TOTAL_ERR_FATAL $4"
}

# nvml "FACT:GPU VALUE"...: changes what the driver reports.
nvml() {
    printf '%s\n' "$@" >>"$STAND_IN_STATE/nvml"
}

# log_kernel TEXT [SECONDS_AGO]
log_kernel() {
    local now file=$ASSAY_SYSTEM_ROOT/dev/kmsg
    read -r now _ </proc/uptime
    printf '4,%d,%d,-;%s\n' "$(wc -l <"$file")" $(((${now%.*} - ${2:-0}) * 1000000)) "$1" >>"$file"
}

# log_xid GPU CODE [TEXT] [SECONDS_AGO]
log_xid() {
    local address
    address=$(gpu_address "$1")
    log_kernel "NVRM: Xid (PCI:${address%.0}): $2, pid=77, name=python, ${3:-details}" "${4:-0}"
}

make_node() {
    local root=$1 gpu address
    export STAND_IN_GPUS=${2:-8} STAND_IN_STATE=$root ASSAY_SYSTEM_ROOT=$root
    export ASSAY_LIBRARY_PATH=$BUILD/tests/driver:$BUILD/tests/toolkit
    export HWLOC_SYNTHETIC='pack:2 [numa] l3:1(size=1MB) core:1 pu:1'
    export XDG_RUNTIME_DIR=$root/run
    unset CUDA_VISIBLE_DEVICES
    mkdir -p "$root/dev" "$root/proc/4242"
    echo train.py >"$root/proc/4242/comm"
    echo 'MemAvailable: 65536 kB' >"$root/proc/meminfo"
    : >"$root/dev/kmsg"
    put proc/self/mounts 'proc /proc proc rw 0 0'
    put proc/sys/kernel/random/boot_id first
    put sys/devices/system/edac/mc/mc0/ue_count 0
    put sys/devices/system/edac/mc/mc0/ce_count 0
    for ((gpu = 0; gpu < STAND_IN_GPUS; gpu++)); do
        address=$(gpu_address $gpu)
        add_pci_device "$root" "$address" 0x10de 0x030200 nvidia
        echo $((gpu / 4)) >"$root/sys/bus/pci/devices/$address/numa_node"
        mkdir -p "$root/proc/driver/nvidia/gpus/$address"
        printf 'Device Minor: \t %d\n' $gpu >"$root/proc/driver/nvidia/gpus/$address/information"
        : >"$root/dev/nvidia$gpu"
        count_pcie_errors "$address" 0 0 0
    done
}

# set_link FOLDER SPEED WIDTH [BEST_SPEED BEST_WIDTH]
set_link() {
    put "$1/current_link_speed" "$2 GT/s PCIe"
    put "$1/current_link_width" "$3"
    put "$1/max_link_speed" "${4:-32.0} GT/s PCIe"
    put "$1/max_link_width" "${5:-16}"
}

# add_port NUMBER [BOARD]: an active InfiniBand port, mlx5_NUMBER.
add_port() {
    local address=0000:c$1:00.0 adapter=sys/class/infiniband/mlx5_$1 counter
    add_pci_device "$ASSAY_SYSTEM_ROOT" "$address" 0x15b3 0x020700 mlx5_core
    set_link "sys/bus/pci/devices/$address" 32.0 16
    set_link "sys/bus/pci/devices/$address/.." 32.0 16
    count_pcie_errors "$address" 0 0 0
    put "$adapter/board_id" "${2:-MT_1}"
    put "$adapter/fw_ver" 28.39
    ln -s "$ASSAY_SYSTEM_ROOT/sys/bus/pci/devices/$address" "$ASSAY_SYSTEM_ROOT/$adapter/device"
    put "$adapter/device/net/ib$1/mtu" 4092
    put "sys/class/net/ib$1/carrier_changes" 1
    put "$adapter/ports/1/state" "4: ACTIVE"
    put "$adapter/ports/1/phys_state" "5: LinkUp"
    put "$adapter/ports/1/rate" "400 Gb/sec (4X NDR)"
    put "$adapter/ports/1/link_layer" InfiniBand
    for counter in counters/{link_downed,local_link_integrity_errors,excessive_buffer_overrun_errors} \
        counters/{symbol_error,link_error_recovery,port_rcv_errors,port_xmit_discards} \
        hw_counters/{rnr_nak_retry_err,local_ack_timeout_err,roce_slow_restart}; do
        put "$adapter/ports/1/$counter" 0
    done
    put "dev/infiniband/uverbs$1" ""
}
