#!/usr/bin/env bats
# assay as the health check, prolog and epilog of a real Slurm. Run it under cluster.sh.
load ../e2e/helpers

teardown() {
    rm -f "$RIG"/{health,prolog,epilog}.n?
    scancel --user root
    sleep 1.5 # for hooks that are under way
    scontrol update 'NodeName=n[1-4]' State=RESUME 2>/dev/null || true
}

# install HOOK NODE healthy|faulty FLAG...: gives the Slurm node a stand-in of its own.
install() {
    make_node "$PWD/$2" 2
    [[ $3 == healthy ]] || log_xid 1 79 'GPU has "fallen" off the bus.'
    {
        echo '#!/bin/bash'
        export -p | grep -E ' (STAND_IN_|ASSAY_|HWLOC_|SLURM_CONF|PATH=)'
        echo "assay node health --style slurm ${*:4} &>>$PWD/$2.log"
    } >draft
    chmod +x draft
    mv draft "$RIG/$1.$2"
}

state_of() {
    sinfo -h -p all -n "$1" -o '%T: %E'
}



is_drained() {
    [[ $(state_of "$1") == drained* ]]
}

has_run_twice() {
    (($(grep -sc ASSAY "$1.log") >= 2))
}

@test "the health check drains a faulty node with a readable reason, and no other" {
    scontrol update NodeName=n3 State=DRAIN Reason="new fan on Monday"
    install health n1 faulty --drain --drain-cap 4
    install health n2 healthy --drain --drain-cap 4
    install health n3 faulty --drain --drain-cap 4
    install health n4 faulty
    for node in n{1..4}; do eventually has_run_twice "$node"; done
    [[ $(state_of n1) == "drained: assay: GPU 1 ($(gpu_address 1)) has logged a fatal error: Xid 79 (it fell off the bus)"* ]]
    [[ $(state_of n2) == "idle: none" && $(state_of n4) == "idle: none" ]]
    [[ $(state_of n3) == "drained: new fan on Monday" ]]
    grep -q "Left n3 alone" n3.log
}

@test "a node is not resumed when its fault has gone" {
    install health n1 faulty --drain
    eventually is_drained n1
    : >n1/dev/kmsg
    eventually grep -q "ASSAY OK" n1.log
    is_drained n1
}

@test "nodes that fail at the same moment are drained up to the cap, and no further" {
    log_xid 1 79
    for node in n{1..4}; do
        SLURMD_NODENAME=$node assay node health --style slurm --drain --drain-cap 50% &>"$node.log" &
    done
    wait
    (($(sinfo -h -N -p all -t drain | wc -l) == 2 && $(cat n?.log | grep -c "Did not drain") == 2))
}

@test "a prolog keeps the job off a faulty node, and its reason stands" {
    install prolog n1 faulty --drain
    install prolog n2 healthy --drain
    [[ $(timeout 30 srun -w n2 hostname) == n2 ]]
    run ! timeout 30 srun -w n1 touch ran
    eventually is_drained n1
    [[ $(state_of n1) == "drained: assay: GPU 1"* && ! -e ran ]]
}

@test "an epilog drains the node after its job" {
    install epilog n4 faulty --drain
    [[ $(timeout 30 srun -w n4 hostname) == n4 ]]
    eventually is_drained n4
    [[ $(state_of n4) == "drained: assay: GPU 1"* ]]
}

@test "a file system that is nearly full is a warning" {
    mkdir node/scratch
    mount -t tmpfs -o size=1m tmpfs node/scratch
    put proc/self/mounts "/dev/x /scratch ext4 rw 0 0"
    before=$(assay node health --style nagios)
    head -c 1040000 /dev/zero >node/scratch/filling
    run assay node health --style nagios
    umount node/scratch
    [[ $before == "ASSAY OK"* && $output == "ASSAY WARNING - The file system /scratch is nearly full"* ]]
}
