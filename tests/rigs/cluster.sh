#!/usr/bin/env bash
# usage: tests/rigs/cluster.sh COMMAND...
# Runs the command on the head of a real Slurm cluster of four nodes, n1 to n4. It needs root. All of
# it lies in namespaces of its own, so nothing is reachable from outside and all ends with it.
# RIG names its folder. Its health check, prolog and epilog run $RIG/<hook>.<node>, if that exists.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

start_node() {
    hostname "$1"
    ip link set lo up
    ip address add "10.77.0.${1#n}/24" dev eth0
    ip link set eth0 up
    mount -t tmpfs tmpfs "$RIG/spool"
    exec slurmd -D
}

start_head() {
    mount -t tmpfs tmpfs /run
    export RIG=/run/rig SLURM_CONF=/run/rig/slurm.conf
    mkdir -p /run/{munge,netns} $RIG/{state,spool}
    hostname head
    ip link set lo up
    ip link add bridge0 type bridge
    ip address add 10.77.0.100/24 dev bridge0
    ip link set bridge0 up
    printf '%s\n' "127.0.0.1 localhost" "10.77.0.100 head" 10.77.0.{1\ n1,2\ n2,3\ n3,4\ n4} >$RIG/hosts
    mount --bind $RIG/hosts /etc/hosts

    local hook node
    for hook in health prolog epilog; do
        # shellcheck disable=SC2016 # for the hook's own shell
        printf '#!/bin/sh\n[ -x "$0.$SLURMD_NODENAME" ] || exit 0\nexec "$0.$SLURMD_NODENAME"\n' >$RIG/$hook
        chmod +x $RIG/$hook
    done
    cat >$SLURM_CONF <<END
ClusterName=rig
SlurmctldHost=head
SlurmUser=root
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation=$RIG/state
SlurmdSpoolDir=$RIG/spool
SlurmdPidFile=$RIG/spool/pid
HealthCheckInterval=2
HealthCheckProgram=$RIG/health
Prolog=$RIG/prolog
Epilog=$RIG/epilog
NodeName=n[1-4] CPUs=8
PartitionName=all Nodes=ALL Default=YES State=UP
PartitionName=also Nodes=ALL State=UP
END
    (umask 077 && head -c 128 /dev/urandom >$RIG/key)
    munged -F -f --key-file $RIG/key --seed-file $RIG/seed &>$RIG/munge.log &
    until munge -n &>/dev/null; do sleep 0.1; done
    slurmctld -D &>$RIG/head.log &
    for node in n{1..4}; do
        ip netns add "$node"
        ip link add "to-$node" master bridge0 up type veth peer name eth0 netns "$node"
        nsenter --net="/run/netns/$node" unshare --uts --mount --ipc "$0" --node "$node" &>"$RIG/$node.log" &
    done
    until (($(sinfo -h -N -p all -t idle -o %t 2>/dev/null | grep -cx idle) == 4)); do
        ((SECONDS < 60)) || { tail $RIG/*.log && exit 1; }
        sleep 0.2
    done
    "$@"
}

case ${1:-} in
--node) start_node "$2" ;;
--head) start_head "${@:2}" ;;
*) exec unshare --net --uts --mount --pid --fork --mount-proc --kill-child "$(realpath "$0")" --head "$@" ;;
esac
