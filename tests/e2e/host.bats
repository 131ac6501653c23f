#!/usr/bin/env bats
# The host benchmarks, on the real processors, memory, OpenBLAS and disk, at small sizes.
load helpers

teardown() {
    if [[ ${device:-} ]]; then
        umount -q mount || true
        losetup -d "$device"
    fi
}

@test "cpu-stream" {
    unset HWLOC_SYNTHETIC
    bench 0 cpu-stream --size 1000000
    holds - 'length == 18 and .copy_time_min <= .copy_time_avg and .triad_throughput > 0'
    bench 2 cpu-stream --cores 60000 --size 65536
    printed "processor 60000"
}

@test "cpu-memory-bw-latency fills both matrices and every mix" {
    bench 0 cpu-memory-bw-latency --tests bandwidth_matrix latency_matrix max_bandwidth --size 100000 --num_loops 3
    holds - 'length == 14 and has("mem_latency_matrix_numa_1_0_lat") and has("mem_max_bandwidth_3_1_reads-writes_bw")'
}

@test "cpu-hpl solves, and fails on a wrong solution" {
    unset HWLOC_SYNTHETIC
    ASSAY_LIBRARY_PATH=$BUILD/tests/broken bench 1 cpu-hpl --problemSize 100
    holds - '. == {return_code: 3, tests_pass: 0}'
    unset ASSAY_LIBRARY_PATH
    bench 0 cpu-hpl --problemSize 333
    holds - '.tests_pass == 1 and .throughput > 0'
    bench 2 cpu-hpl --problemSize 384000
    printed "the largest problemSize that fits"
}

# In the build folder, since /tmp may have no direct I/O.
make_scratch_folders() {
    scratch=$BUILD/tests/scratch
    mkdir -p "$scratch"/{a,b}
    run assay benchmark run disk-benchmark --block_devices "$scratch" --file_size 1048576 --rand_read_runtime 0
    [[ $output != *"does not offer io_uring"* && $output != *"no direct I/O"* ]] || skip "$output"
}

@test "disk-benchmark works in a directory, and leaves nothing there" {
    make_scratch_folders
    bench 0 disk-benchmark --block_devices "$scratch/a/" --file_size 4194304 --rand_readwrite_runtime 1 \
        --seq_read_runtime 0 --rand_read_runtime 0 --enable_seq_precond
    holds - '.a_seq_precond_read_iops == 0 and .a_rand_readwrite_bs == 4096
        and (.a_rand_readwrite_read_iops / .a_rand_readwrite_write_iops | . > 3 and . < 5.5)
        and ."a_rand_readwrite_write_lat_ns_95.0" <= ."a_rand_readwrite_write_lat_ns_99.9"'
    [[ -z $(ls -A "$scratch/a") ]]
    bench 2 disk-benchmark --block_devices "$scratch" --file_size 9000000000000000
    printed "the largest file_size that fits"
}

@test "one rank tests every disk, and several share them out" {
    make_scratch_folders
    write_config "disk-benchmark: {enable: true, modes: [{name: local}, {name: local, proc_num: 2}],
        parameters: {block_devices: ['$scratch/a', '$scratch/b'], file_size: 1048576, rand_read_runtime: 0, seq_read_runtime: 1}}"
    assay run -c c.yaml --output-dir out
    holds out/results-summary.jsonl '[keys[] | select(contains("_bs")) | sub(".*/|_seq_read_bs"; ""; "g")] == ["a:0", "a:1", "b:0", "b:2"]'
}

@test "disk-benchmark refuses what is no disk" {
    bench 2 disk-benchmark
    printed "must name"
    bench 2 disk-benchmark --block_devices /dev/null
    printed "neither a block device nor a directory"
    bench 1 disk-benchmark --block_devices "$PWD/absent"
    holds - 'keys == ["return_code"]'
}

make_device() {
    make_scratch_folders
    yes | head -c 8M >image
    device=$(losetup --find --show image) || skip "no loop device can be made here"
    writing=(disk-benchmark --block_devices "$device" --seq_write_runtime 1 --seq_read_runtime 0 --rand_read_runtime 0)
}

@test "a raw device is written only when allowed" {
    make_device
    before=$(cksum <"$device")
    bench 0 disk-benchmark --block_devices "$device" --rand_read_runtime 0 --seq_read_runtime 1
    bench 2 "${writing[@]}"
    printed destroy_data
    [[ $(cksum <"$device") == "$before" ]]
    bench 0 "${writing[@]}" --destroy_data
    [[ $(cksum <"$device") != "$before" ]]
}

@test "a raw device in use is never written" {
    make_device
    { bench 2 "${writing[@]}" --destroy_data; } 7<"$device"
    printed "in use by process"
    twin=$(losetup --find --show image)
    run assay benchmark run "${writing[@]}" --destroy_data
    losetup -d "$twin"
    printed "in use by a loop device"
    mkfs.ext2 -qF "$device"
    bench 2 "${writing[@]}" --destroy_data
    printed "holds an ext file system" wipefs
    mkdir mount
    mount "$device" mount || skip "nothing can be mounted here"
    bench 2 "${writing[@]}" --destroy_data
    printed "mounted"
}

@test "data that changes on the disk fails the job" {
    make_device
    (while sleep 0.05; do dd if=/dev/zero of=image bs=1M count=1 conv=notrunc status=none; done) 3>&- &
    run assay benchmark run disk-benchmark --block_devices "$device" --destroy_data --enable_seq_precond --seq_read_runtime 5
    kill $!
    ((status == 1))
    printed "wrong data"
}
