#!/usr/bin/env bash
# usage: tests/rigs/cluster.sh COMMAND...
# Runs the command on the head of a cluster of four nodes, n1 to n4, with real Slurm and sshd. It needs
# root. All of it lies in namespaces of its own, so nothing is reachable from outside and all ends with it.
#
# RIG names its folder, which the nodes share; each has its own /tmp, /var/tmp and /dev/shm. The health
# check, prolog and epilog run $RIG/<hook>.<node>, and a login sources $RIG/login.<node>, if that exists.
# Root logs in by key; the user `second` also with the password in $RIG/password.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

start_node() {
    hostname "$1"
    ip link set lo up
    ip address add "10.77.0.${1#n}/24" dev eth0
    ip link set eth0 up
    cd /
    for folder in "$RIG/spool" /tmp /var/tmp /dev/shm; do mount -t tmpfs tmpfs "$folder"; done
    echo $$ >"$RIG/pid.$1"
    /usr/sbin/sshd -D -e &
    exec slurmd -D
}

set_up_ssh() {
    mount -t tmpfs tmpfs /etc/ssh
    ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/host_key
    ssh-keygen -q -t ed25519 -N '' -f "$RIG/root_key"
    echo "* $(</etc/ssh/host_key.pub)" >/etc/ssh/ssh_known_hosts
    echo "IdentityFile $RIG/root_key" >/etc/ssh/ssh_config
    echo "KexAlgorithms curve25519-sha256" >>/etc/ssh/ssh_config
    printf '%s\n' "HostKey /etc/ssh/host_key" "AuthorizedKeysFile $RIG/%u_key.pub" "StrictModes no" \
        "PidFile none" "MaxStartups 1000" "ForceCommand $RIG/login" >/etc/ssh/sshd_config
    cat >"$RIG/login" <<'END'
#!/bin/sh
export HOME=/var/tmp/home-$USER
[ ! -e "$0.$(hostname)" ] || . "$0.$(hostname)"
eval "$SSH_ORIGINAL_COMMAND"
END
    chmod +x "$RIG/login"
    head -c 9 /dev/urandom | base64 >"$RIG/password"
    { sed '/^root:/s|[^:]*:[^:]*$|/:/bin/sh|' /etc/passwd && echo "second:x:4321:4321::/:/bin/sh"; } >"$RIG/passwd"
    printf '%s:%s:19000::::::\n' root '*' second "$(openssl passwd -6 -stdin <"$RIG/password")" >"$RIG/shadow"
    mount --bind "$RIG/passwd" /etc/passwd
    mount --bind "$RIG/shadow" /etc/shadow
    /usr/sbin/sshd -D -e &>"$RIG/sshd.log" &
}

set_up_slurm() {
    local hook
    for hook in health prolog epilog; do
        # shellcheck disable=SC2016 # for the hook's own shell
        printf '#!/bin/sh\n[ -x "$0.$SLURMD_NODENAME" ] || exit 0\nexec "$0.$SLURMD_NODENAME"\n' >"$RIG/$hook"
        chmod +x "$RIG/$hook"
    done
    cat >"$SLURM_CONF" <<END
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
    (umask 077 && head -c 128 /dev/urandom >"$RIG/key")
    munged -F -f --key-file "$RIG/key" --seed-file "$RIG/seed" &>"$RIG/munge.log" &
    until munge -n &>/dev/null; do sleep 0.1; done
    slurmctld -D &>"$RIG/head.log" &
}

start_head() {
    mount -t tmpfs -o mode=755 tmpfs /run
    export RIG=/run/rig SLURM_CONF=/run/rig/slurm.conf TMPDIR=/run/rig/tmp
    mkdir -p /run/{munge,netns,sshd} $RIG/{state,spool,tmp,build}
    mount --bind "${BUILD:-$(dirname "$0")/../../build}" $RIG/build
    export BUILD=$RIG/build
    hostname head
    ip link set lo up
    ip link add bridge0 type bridge
    ip address add 10.77.0.100/24 dev bridge0
    ip link set bridge0 up
    printf '%s\n' "127.0.0.1 localhost" "10.77.0.100 head" 10.77.0.{1\ n1,2\ n2,3\ n3,4\ n4} >$RIG/hosts
    mount --bind $RIG/hosts /etc/hosts
    set_up_ssh
    set_up_slurm
    local node
    cp "$0" $RIG/cluster.sh
    for node in n{1..4}; do
        ip netns add "$node"
        ip link add "to-$node" master bridge0 up type veth peer name eth0 netns "$node"
        nsenter --net="/run/netns/$node" unshare --uts --mount --ipc $RIG/cluster.sh --node "$node" &>"$RIG/$node.log" &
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
