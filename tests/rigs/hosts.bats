#!/usr/bin/env bats
# Runs on several hosts, over real sshd, Slurm and MPI. Run it under cluster.sh.
# shellcheck disable=SC2016 # the variables are for the nodes' shells
load ../e2e/helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BUILD:$PATH
    quick='enable: true, parameters: {size: 65536}'
    write_config "cpu-stream: {$quick}"
}

teardown() {
    rm -f "$RIG"/login.n?
    for node in n{1..4}; do
        ip link set "to-$node" up
        on "$node" sh -c 'mount -o remount,size=50% /var/tmp; mount -o remount,size=50% /tmp; mount -o remount,size=50% /dev/shm'
    done
    [[ ! -e undo ]] || bash undo
    scancel --user root
}

# on NODE COMMAND...
on() {
    nsenter --target "$(<"$RIG/pid.$1")" --mount --net --uts "${@:2}"
}

forget_copies() {
    for node in n{1..4}; do on "$node" sh -c 'rm -rf /var/tmp/* /tmp/assay* /dev/shm/assay*'; done
}

statuses() {
    holds out/verdict.json "[.nodes[] | \"\(.node) \(.status)\"] | join(\", \") == \"$1\""
}

# The second step lasts until it is stopped, but on the nodes that have a file spare.<node>.
write_endless_config() {
    echo 'touch "${0%/*}/busy.$(hostname)"; [ -e "${0%/*}/spare.$(hostname)" ] && exec "$@"
        sed "s/\"effort\":1,/\"effort\":10000,/" --unbuffered | "$@"' >linger
    write_config "cpu-stream: {$quick}" "cpu-stream:long: {$quick, modes: [{name: ${1:-local}, prefix: sh $PWD/linger}]}"
}

ours_are_gone() {
    ! pgrep -af 'assay (agent|worker|seat|rank)|assay-[0-9a-f]* (agent|worker)|^(mpirun|orted|srun)'
}

@test "over ssh: the executable is copied once, and again if it is damaged" {
    forget_copies
    run -0 assay deploy -l 'n[1-4]'
    copy=$(on n2 sh -c 'ls /var/tmp/assay-0/*/assay')
    before=$(on n2 stat -c %i "$copy")
    logins=$(grep -c Accepted "$RIG/n2.log")
    printf '[gpus]\nn[1:4]\n' >hosts.ini
    run -0 assay run -c c.yaml -f hosts.ini --output-dir out -g
    statuses "n1 ok, n2 ok, n3 ok, n4 ok"
    [[ $(on n2 stat -c %i "$copy") == "$before" && $(grep -c Accepted "$RIG/n2.log") == $((logins + 1)) ]]
    [[ $(jq -r .node out/results-summary.jsonl | xargs) == "n1 n2 n3 n4" && -s out/nodes/n3/sys_info.json ]]
    holds out/nodes/n4/benchmarks/cpu-stream/rank0/results.json '.[0].result.triad_throughput[0] > 0'
    on n2 sh -c "echo damage >>$copy"
    run -0 assay run -c c.yaml -l n2
    on n2 cmp "$copy" "$BUILD/assay"
}

@test "hosts that are unreachable, full, foreign, stuck at login or chatty are named, and the rest finish" {
    forget_copies
    on n1 sh -c 'for folder in /var/tmp /tmp /dev/shm; do mount -o remount,size=1m $folder; done'
    echo 'echo Welcome!; printf "Last login"' >"$RIG/login.n2"
    mkdir bin
    printf '#!/bin/sh\necho Linux riscv64\n' >bin/uname
    chmod +x bin/uname
    echo "PATH=$PWD/bin:\$PATH" >"$RIG/login.n3"
    echo 'read -r never' >"$RIG/login.n4"
    run -3 assay run -c c.yaml -l 'n[1-4],10.77.0.9,head:22' --host-timeout 4 --output-dir out
    statuses "n1 incomplete, n2 ok, n3 incomplete, n4 incomplete, 10.77.0.9 incomplete, head ok"
    holds out/verdict.json '[.nodes[] | (.not_checked[] | select(.planned).why), .notes[]] |
        contains(["disks are full", "\"Welcome!\"", "it is Linux riscv64", "did not answer in time", "cannot be reached"])'
}

@test "a host that drops and one that hangs are named, with what they had sent; --resume runs only the rest" {
    write_endless_config
    touch spare.n{1,4}
    assay run -c c.yaml -l 'n[1-4]' --host-timeout 3 --output-dir out &>log 3>&- &
    eventually test -e busy.n2 -a -e busy.n3
    pkill -KILL --ns "$(<"$RIG/pid.n2")" --nslist uts -f 'assay agent'
    ip link set to-n3 down
    status=0
    wait $! || status=$?
    ((status == 3))
    statuses "n1 ok, n2 incomplete, n3 incomplete, n4 ok"
    holds out/verdict.json '[.nodes[1, 2].not_checked[0].why] | contains(["dropped out", "hangs, or its network", "during cpu-stream:long"])'
    eventually ours_are_gone
    ip link set to-n3 up

    rm busy.*
    touch spare.n{2,3}
    first=$(stat -c %i out/nodes/n2/benchmarks/cpu-stream/rank0/results.json)
    run -0 assay run --resume out
    statuses "n1 ok, n2 ok, n3 ok, n4 ok"
    [[ $(echo busy.*) == "busy.n2 busy.n3" && $(stat -c %i out/nodes/n2/benchmarks/cpu-stream/rank0/results.json) == "$first" ]]
    run jq -s . out/results-summary.jsonl
    holds - 'all(.[]; has("cpu-stream/triad_throughput") and has("cpu-stream:long/triad_throughput"))'
}

# stop_with SIGNAL MODE LAUNCHER
stop_with() {
    rm -rf busy.* out
    write_endless_config "$2"
    set -m
    assay run -c c.yaml -l 'n[1-4]' --launcher "$3" --output-dir out &>log 3>&- &
    set +m
    eventually test -e busy.n1 -a -e busy.n2 -a -e busy.n3 -a -e busy.n4
    eventually grep -q triad out/results-summary.jsonl
    kill "-$1" $!
    wait $! || true
    eventually ours_are_gone
    find out -name '*.json*' ! -name '*.part' -exec jq -e . {} + >/dev/null
    [[ ! $(on n1 ls /tmp) =~ assay-[0-9a-f]{16} ]]
}

@test "after Ctrl-C no worker remains, and the verdict says so" {
    for launcher in ssh slurm; do
        stop_with INT local $launcher
        statuses "n1 incomplete, n2 incomplete, n3 incomplete, n4 incomplete"
    done
}

@test "after kill -9 no worker remains, and what was received is valid" {
    stop_with KILL local ssh
    stop_with KILL mpi ssh
    stop_with KILL local slurm
}

@test "a Slurm allocation is the list of hosts, and takes one srun" {
    forget_copies
    write_config "cpu-stream: {$quick, modes: [{name: local, prefix: 'echo step \$SLURM_STEP_ID of \$NNODES >&2;'}]}"
    run -0 salloc --nodelist 'n[2-4]' assay run -c c.yaml --output-dir out
    statuses "n2 ok, n3 ok, n4 ok"
    [[ $(cat out/nodes/*/sb-bench.log | grep -c "step 0 of 3") == 3 && $(on n2 ls /var/tmp /tmp) != *assay* ]]
    run -0 srun --nodelist 'n[1-2]' sh -c 'assay run -c c.yaml --output-dir "own-$(hostname)"'
    [[ $(ls own-n1/nodes) == n1 ]]
}

@test "under Slurm, a node with a full disk does not stop the others" {
    forget_copies
    on n1 sh -c 'for folder in /var/tmp /tmp /dev/shm; do mount -o remount,size=1m $folder; done'
    HOME=/var/tmp/home run -3 salloc --nodes 4 assay run -c c.yaml --output-dir out
    statuses "n1 incomplete, n2 ok, n3 ok, n4 ok"
    printed "disks are full"
    [[ ! $(on n1 ls /tmp; on n2 ls /tmp) =~ assay-[0-9a-f]{16} ]]
}

@test "a run under Slurm is resumed on its own nodes, after the allocation has ended" {
    write_config "cpu-stream: {$quick, modes: [{name: local, prefix: '[ ! -e $PWD/\$(hostname) ] || kill \$PPID;'}]}"
    touch n2
    run -3 salloc --nodes 3 assay run -c c.yaml --output-dir out
    rm n2
    run -0 assay run --resume out
    statuses "n1 ok, n2 ok, n3 ok"
}

@test "collectives span nodes under srun, and lone ranks are refused" {
    OMPI_MCA_btl=self,tcp run -0 srun --mpi=pmix --nodes 3 assay coll all --backend mpi -e 64K -f 64 -n 2
    printed "n1 host memory" "n3 host memory" "# Verdict: ok"
    run ! srun --mpi=none --nodes 2 assay coll all --backend mpi -e 64
    [[ $output != *Verdict* ]]
}

@test "mpirun can be the launcher" {
    forget_copies
    run -0 assay run -c c.yaml -l n1,n2 --launcher mpi --output-dir out
    statuses "n1 ok, n2 ok"
}

# What each rank said, by node.
said() {
    grep -o 'said .*' out/nodes/*/sb-bench.log | sed 's|out/nodes/||; s|/sb-bench.log:said||' | sort | paste -sd,
}

@test "the mpi mode runs under real mpirun, with its mca settings, pair by pair" {
    write_config "cpu-stream: {$quick, modes: [{name: mpi, proc_num: 2, mca: {btl: tcp}, pattern: {type: pair-wise},
        prefix: 'echo said \$SB_MODE_SERIAL_INDEX \$MASTER_ADDR \$OMPI_COMM_WORLD_RANK/\$OMPI_COMM_WORLD_SIZE \$OMPI_MCA_btl >&2;'}]}"
    run -0 assay run -c c.yaml -l n3,n1,n2 --output-dir out
    [[ $(<out/mpi_pattern.txt) == $'benchmark_name: cpu-stream pattern_type: pair-wise\nn2,n3\nn1,n2\nn1,n3' ]]
    [[ $(said) == *"n2 0 n2 0/4 tcp,n2 0 n2 1/4 tcp,n2 1 n1 2/4 tcp,n2 1 n1 3/4 tcp,n3 0 n2 2/4 tcp"* ]]
    run jq -s . out/results-summary.jsonl
    holds - 'all(.[]; [.["cpu-stream/return_code:\(range(4))"]] == [0, 0, 0, 0])'
}

@test "MPICH's mpirun serves too, and so does Open MPI's under Slurm" {
    write_config "cpu-stream: {$quick, modes: [{name: mpi, proc_num: 2, prefix: 'echo said \$PMI_RANK\$PMIX_RANK >&2;'}]}"
    run -0 salloc --nodes 2 assay run -c c.yaml --output-dir out
    [[ $(said) == "n1 0,n1 1,n2 2,n2 3" ]]
    mkdir bin
    ln -s "$(command -v mpirun.mpich)" bin/mpirun
    ln -s "$(command -v hydra_pmi_proxy)" bin
    echo "PATH=$PWD/bin:\$PATH" | tee "$RIG"/login.n{1,2}
    run -0 assay run -c c.yaml -l n1,n2 --output-dir out
    [[ $(said) == "n1 0,n1 1,n2 2,n2 3" ]]
}

@test "an mpirun that fails blames no node, and keeps none waiting" {
    write_config "cpu-stream: {$quick, modes: [{name: mpi, mca: {plm_rsh_agent: 'false'}}]}"
    run -3 timeout 200 assay run -c c.yaml -l n1,n2 -C superbench.stall_timeout=1000 --output-dir out
    statuses "n1 incomplete, n2 incomplete"
    printed mpirun
}

@test "two users run at once; a password opens the door and is kept nowhere" {
    write_config "cpu-stream: {$quick, modes: [{name: torch.distributed, proc_num: 1, prefix: 'echo said \$(id -un) \$MASTER_PORT >&2;'}]}"
    password=$(<"$RIG/password")
    assay run -c c.yaml -l n1,n2 --output-dir first &>log 3>&- &
    run -0 assay run -c c.yaml -l n1,n2 --host-username second --host-password "$password" --output-dir out --verbose
    wait $!
    [[ $(said) == "n1 second 2"* && $output != *"$password"* ]]
    grep -q "said root" first/nodes/n2/sb-bench.log
    run ! grep -rF "$password" out
    run -3 assay run -c c.yaml -l second@n1 --host-password wrong
    printed "Permission denied"
}

# throttle NODE CONTROLLER V1_FILE V1_VALUE V2_FILE V2_VALUE
throttle() {
    local group=/sys/fs/cgroup/$2/assay-test-$RANDOM file=$3 value=$4
    if [[ -e /sys/fs/cgroup/cgroup.controllers ]]; then
        group=/sys/fs/cgroup/assay-test-$RANDOM file=$5 value=$6
        echo "+${5%.*}" >/sys/fs/cgroup/cgroup.subtree_control
    fi
    mkdir "$group"
    echo "for _ in {1..50}; do rmdir $group && break; sleep 0.1; done" >>undo
    echo "$value" >"$group/$file"
    echo "echo \$\$ >$group/cgroup.procs" >>"$RIG/login.$1"
}

# The nodes share this machine, so they take turns, and its load is hidden from them.
check_finds() {
    for node in n{1..4}; do echo "export ASSAY_SYSTEM_ROOT=/nonexistent" >>"$RIG/login.$node"; done
    run -1 assay check -l 'n[1-4]' --at-once 1 --output-dir out "${@:3}"
    holds out/verdict.json "[.nodes[] | select(.status == \"defective\") | .node, any(.findings[]; .summary | contains(\"$2\"))] == [\"$1\", true]"
    printed "to confirm"
}

@test "check finds the node whose processors are throttled" {
    throttle n3 cpu cpu.cfs_quota_us 15000 cpu.max "15000 100000"
    check_finds n3 "computes slowly" -C superbench.enable=cpu-hpl superbench.benchmarks.cpu-hpl.parameters.problemSize=2500
}

@test "check finds the node whose disk is throttled" {
    for node in n{1..4}; do
        truncate -s 200M "$node.disk"
        mkfs.ext4 -q "$node.disk"
        on "$node" mount -o loop "$PWD/$node.disk" /var/tmp
        echo "nsenter --target $(<"$RIG/pid.$node") --mount umount --lazy /var/tmp" >>undo
    done
    device=$(on n2 findmnt -rno MAJ:MIN -t ext4 /var/tmp)
    throttle n2 blkio blkio.throttle.read_iops_device "$device 200" io.max "$device riops=200"
    check_finds n2 "is slow" --level deep -C superbench.enable=disk-benchmark \
        'superbench.benchmarks.disk-benchmark.parameters={effort: 1, file_size: 33554432}'
}
