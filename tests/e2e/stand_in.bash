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

make_node() {
    local root=$1 gpu address
    export STAND_IN_GPUS=${2:-8} STAND_IN_STATE=$root ASSAY_SYSTEM_ROOT=$root
    export ASSAY_LIBRARY_PATH=$BUILD/tests/driver:$BUILD/tests/toolkit
    export HWLOC_SYNTHETIC='pack:2 [numa] l3:1(size=1MB) core:1 pu:1'
    unset CUDA_VISIBLE_DEVICES
    mkdir -p "$root/dev" "$root/proc/4242"
    echo train.py >"$root/proc/4242/comm"
    echo 'MemAvailable: 65536 kB' >"$root/proc/meminfo"
    for ((gpu = 0; gpu < STAND_IN_GPUS; gpu++)); do
        address=$(gpu_address $gpu)
        add_pci_device "$root" "$address" 0x10de 0x030200 nvidia
        echo $((gpu / 4)) >"$root/sys/bus/pci/devices/$address/numa_node"
        mkdir -p "$root/proc/driver/nvidia/gpus/$address"
        printf 'Device Minor: \t %d\n' $gpu >"$root/proc/driver/nvidia/gpus/$address/information"
        : >"$root/dev/nvidia$gpu"
    done
}
