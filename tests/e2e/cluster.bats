#!/usr/bin/env bats
# Runs on several stand-in nodes, behind a stand-in ssh. tests/rigs has the real one.
# shellcheck disable=SC2016 # the variables are for the nodes' shells
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    make_node "$PWD/node" 1
    export HOSTS=$PWD/hosts
    mkdir "$HOSTS"
    PATH=$BATS_TEST_DIRNAME/../doubles/bin:$BUILD:$PATH
    write_config 'kernel-launch: {enable: true, parameters: {num_steps: 5}}'
}

# in_mode MODE TEXT: each rank logs the text.
in_mode() {
    write_config "kernel-launch: {enable: true, parameters: {num_steps: 5}, modes: [{$1, prefix: 'echo said $2 >&2;'}]}"
}

said() {
    grep -Ho 'said .*' out/nodes/*/sb-bench.log | sed 's|out/nodes/||; s|/sb-bench.log:said||' | sort | paste -sd,
}

# plays HOST MESSAGE...: the host greets, and then sends these in place of results.
plays() {
    { echo "cat <<'END'" && printf '{"assay":1,%s}\n' "\"hello\":{\"node\":\"$1\"}" "${@:2}" && echo $'END\ncat >/dev/null; exit'; } >"$HOSTS/$1"
}

@test "check joins each node's own verdict with what its peers show, once a second reading confirms it" {
    echo "export STAND_IN_FAULTS=corrupt:0" >"$HOSTS/n1"
    echo "export STAND_IN_FAULTS=slowish:0" >"$HOSTS/n2"
    echo "[ -e $HOSTS/once ] || export STAND_IN_FAULTS=slowish:0; touch $HOSTS/once" >"$HOSTS/n3"
    echo "export STAND_IN_FAULTS=slow:0" >"$HOSTS/n4"
    run -1 assay check -l 'n[1-12]' --level quick -C 'superbench.enable=[gpu-cores, gpu-stream]' --output-dir out
    holds out/verdict.json '[.nodes[] | select(.status != "ok") | .node, (.findings | length)] == ["n1", 1, "n2", 1, "n4", 1]'
    printed "2 nodes are behind the others; reading gpu-cores again" "slower than the fleet" "12 nodes: 3 defective"
    [[ $(echo out/nodes/*/second) == "out/nodes/n2/second out/nodes/n3/second" && -s out/report.html ]]
    run -1 assay result outliers -d out --output-dir judged
    holds judged/verdict.json '[.nodes[] | select(.status != "ok").node] == ["n1", "n2", "n4"]'
    rm "$HOSTS/n2"
    run -1 assay check --resume out
    printed "12 nodes: 3 defective"
}

@test "two nodes are enough for a check, and an odd setting shows among three" {
    run -0 assay check -l a,b --level quick --output-dir out
    holds out/verdict.json '.status == "ok"'
    cp -a node other
    ASSAY_SYSTEM_ROOT=other put sys/module/nvidia/version 570
    put sys/module/nvidia/version 580
    echo "export ASSAY_SYSTEM_ROOT=$PWD/other" >"$HOSTS/c"
    run -0 assay check -l a,b,c --level quick
    printed "c: warn" "odd gpu_driver: 570, where 2 of 3"
}

@test "hosts that report one name keep the names that they were given" {
    rm node/proc/sys/kernel/random/boot_id
    echo "export ASSAY_NODE_NAME=ubuntu" | tee "$HOSTS"/{a,b}
    echo "export ASSAY_NODE_NAME=real" >"$HOSTS/c"
    echo "export ASSAY_NODE_NAME=c" >"$HOSTS/d"
    run -0 assay run -c c.yaml -l a,b,c,d --fan-out 1 --output-dir out
    [[ $(cd out/nodes && echo */benchmarks) == "a/benchmarks b/benchmarks d/benchmarks real/benchmarks" ]]
}

@test "nothing that a node sends leads outside the run directory" {
    mkdir -p deep/er
    number=0
    for path in ../../../escape "$PWD/escape" a/../../../../escape .. "" a/b/c/d/e/f; do
        plays "p$((++number))" "\"file\":{\"path\":\"$path\",\"placing\":0,\"text\":\"x\"}"
    done
    plays p7 '"file":{"path":"results.json","placing":2,"text":"x"}'
    plays p8 '"file":{"path":"results-summary.json","text":"{\"node\":\"good\"}"}' '"end":{}'
    plays p9 '"file":{"path":"verdict.json","text":"{\"nodes\":7}"}' '"end":{}'
    plays p10 '"arrival":{"step":"none"}'
    plays p11 '"file":{"path":"x","text":'
    echo "export ASSAY_NODE_NAME=.." >"$HOSTS/dots"
    plays slash '"file":{"path":"x","text":"x"}' '"end":{}'
    sed -i 's|"node":"slash"|"node":"../../escape"|' "$HOSTS/slash"
    run -3 assay run -c c.yaml -l 'p[1-11],slash,dots,good' --host-timeout 5 --output-dir deep/er/out
    holds deep/er/out/verdict.json '[.nodes[] | select(.status == "ok").node] == ["localhost", "good"]'
    [[ -z $(find . -name 'escape*') && $(ls deep/er) == out && -e deep/er/out/nodes/slash/x ]]
    run jq -s . deep/er/out/results-summary.jsonl
    holds - 'length == 14'
}

@test "a host's name is never an option or shell text" {
    for name in -oProxyCommand=x 'a$(id)' 'a`id`' 'a|b' ../a 'a@-b' -a@b a:0 'n[3-1]' 'n[1-' 'n[0-999999999]'; do
        run -2 assay run -c c.yaml "--host-list=$name"
    done
    echo 'a ansible_host=-oProxyCommand=x' >inventory
    run -2 assay run -c c.yaml -f inventory
    printed "cannot be a host's address"
}

@test "ranks of the distributed modes know their places, and each takes its own GPU" {
    make_node "$PWD/pair" 2
    in_mode 'name: torch.distributed, proc_num: 2' '$RANK/$WORLD_SIZE $LOCAL_RANK $MASTER_ADDR'
    run -0 assay run -c c.yaml -l n2,n10 --output-dir out
    [[ $(said) == "n10 0/4 0 n10,n10 1/4 1 n10,n2 2/4 0 n10,n2 3/4 1 n10" ]]
    holds out/nodes/n2/benchmarks/kernel-launch/rank1/results.json '.[0].readings[0].part == "gpu1"'
    in_mode 'name: torch.distributed, proc_num: 1, node_num: 1' '$RANK/$WORLD_SIZE'
    run -0 assay run -c c.yaml -l n2,n10 --output-dir out
    [[ $(said) == "n10 0/1,n2 0/1" ]]
}

@test "without mpirun the mpi mode still runs" {
    mkdir bin
    ln -s "$(command -v bash)" bin
    in_mode 'name: mpi, proc_num: 2' '$OMPI_COMM_WORLD_RANK/$OMPI_COMM_WORLD_SIZE'
    PATH=$PWD/bin run -0 "$BUILD/assay" run -c c.yaml --output-dir out
    [[ $(said) == *" 0/2,"*" 1/2" ]]
}

@test "a host that a pattern leaves out, or whose partner is lost, is not passed" {
    in_mode 'name: torch.distributed, proc_num: 1, pattern: {type: k-batch, batch: 2}' '$MASTER_ADDR'
    run -3 assay run -c c.yaml -l 'n[1-5]' --output-dir out
    [[ $(said) == "n1 n1,n2 n1,n3 n3,n4 n3" ]]
    printed "puts this node in no group"

    in_mode 'name: torch.distributed, proc_num: 1, pattern: {type: pair-wise}' '$SB_MODE_SERIAL_INDEX $(eval $TROUBLE)'
    echo "export TROUBLE='kill -9 \$PPID'" >"$HOSTS/n3"
    run -3 assay run -c c.yaml -l 'n[1-3]' --output-dir out
    printed "n3: it dropped out" "its partner n3 was lost"
    rm "$HOSTS/n3" out/nodes/*/sb-bench.log
    run -0 assay run --resume out
    [[ $(said) == "n1 2,n2 0,n3 0,n3 2" ]]
}

@test "hosts beyond the limit on open files do not stall a mode that spans them" {
    mkdir bin
    printf '%s\n' '#!/bin/sh' 'for word; do case $word in --bcast*) exit 1 ;; --nodelist=*) host=${word#*=} ;; esac; done' \
        "exec ssh -- \$host \"exec sh -c '\$word'\"" >bin/srun
    chmod +x bin/srun
    in_mode 'name: torch.distributed, proc_num: 1' '$WORLD_SIZE'
    PATH=$PWD/bin:$PATH run -3 prlimit --nofile=73 assay run -c c.yaml -l 'n[1-4]' --launcher slurm
    printed "n4: the limit on open files"
}

@test "nodes wait for each other only where a benchmark spans them" {
    write_config "kernel-launch: {enable: true, parameters: {num_steps: 5},
        modes: [{name: local, prefix: 'eval \$FIRST;'}, {name: local, prefix: 'touch $PWD/passed.\$ASSAY_NODE_NAME;'}]}"
    echo "export FIRST='until [ -e $PWD/passed.b ]; do sleep 0.05; done'" >"$HOSTS/a"
    run -0 assay run -c c.yaml -l a,b
}

@test "--resume on one node runs only what is missing, and refuses other flags" {
    STAND_IN_FAULTS=busy:0 run -3 assay check --level quick --output-dir out
    run -0 assay check --resume out
    rm -r out/nodes/*/benchmarks/gpu-stream
    STAND_IN_FAULTS=wrong-fp32:0 run -0 assay check --resume out
    holds out/results-summary.jsonl 'has("gpu-cores/fp32_flops:0") and has("gpu-stream/return_code:0")'
    run -2 assay check --resume out --level deep
    run -2 assay run --resume out
    run -2 assay check --resume nowhere
}

@test "an earlier run in the same directory is kept, and never counted" {
    run -0 assay run -c c.yaml -l a,b --output-dir out
    echo "exit 255" >"$HOSTS/b"
    run -3 assay run -c c.yaml -l a,b --output-dir out
    [[ $(tail -1 out/results-summary.jsonl) == '{"node":"b"}' && -e out/nodes.bak1/b/verdict.json ]]
}

@test "a container is used only when an image is named" {
    in_mode 'name: local' '$(printenv IN_CONTAINER || echo no)'
    run -0 assay run -c c.yaml -l a --output-dir out
    run -0 assay run -c c.yaml -l a -i some/image --no-docker --output-dir out
    [[ $(said) == "a no" && ! -e $HOSTS/docker.log ]]
    run -0 assay deploy -l a -i example.test/image --docker-username me --docker-password sesame
    run -0 assay run -c c.yaml -l a,localhost -i example.test/image --output-dir out
    [[ $(said) == "a yes,"*" yes" ]]
    run cat "$HOSTS/docker.log"
    printed "a login --username me --password-stdin example.test" "a pull" "a run --rm"
    [[ $output != *sesame* && $output != *privileged* && $(grep -c pull <<<"$output") == 1 ]]
    run -3 assay deploy -l a -i absent
    printed "manifest unknown"
    run -3 assay run -c c.yaml -l a -i broken
    printed "its container failed" "no runtime"
}

@test "Kubernetes gets a Job for each node, whose pods print what the result commands read" {
    run -0 --separate-stderr assay run -c c.yaml -l 'n[1-3]' --launcher kubernetes -i some/image -o json
    holds - '.items | (.[0].data["config.yaml"] | contains("kernel-launch"))
        and [.[1:][].spec.template.spec.affinity | .. | .values? // empty] == [["n1"], ["n2"], ["n3"]]
        and .[1].spec.template.spec.containers[0].args == ["run", "--pod=/config/nodes", "--config-file=/config/config.yaml"]'
    run -0 --separate-stderr assay check --level quick --treat 'a$(B)1=ignore' -l 'n[1-4]' --launcher kubernetes -i some/image -o json
    printed '--treat=a$$(B)1=ignore' "kubectl logs"
    jq -r '.items[0].data.nodes' <<<"$output" >nodes
    mapfile -t arguments < <(jq -r '.items[1].spec.template.spec.containers[0].args[] | sub("/config/"; "")' <<<"$output")
    ASSAY_NODE_NAME=n1 assay "${arguments[@]}" &>logs
    ASSAY_NODE_NAME=n2 STAND_IN_FAULTS=wrong-fp32:0 assay "${arguments[@]}" &>>logs
    ASSAY_NODE_NAME=n3 assay "${arguments[@]}" --output-dir nodes/x &>>logs || true
    run -1 --separate-stderr assay result outliers -d logs -o json
    holds - '[.nodes[] | .node, .status] == ["n1", "ok", "n2", "defective", "n3", "incomplete", "n4", "incomplete"]'
    printed "on multiprocessor 1" "nodes/x" "its pod gave no result"
    run -1 assay result report -d logs
}

@test "secrets in env are on no command line" {
    write_config "kernel-launch: {enable: true, parameters: {num_steps: 5}, modes: [{name: local,
        env: {TOKEN: sesame}, prefix: 'echo said \$TOKEN \$(grep -c se.[a]me /proc/\$\$/cmdline) >&2;'}]}"
    run -0 assay run -c c.yaml -l a --output-dir out
    [[ $(said) == "a sesame 0" ]]
}

@test "two names of one machine do not both pass" {
    put proc/sys/kernel/random/boot_id 1
    printf 'a ansible_host=m\nb ansible_host=m\nc\n' >inventory
    run -3 assay run -c c.yaml -f inventory --fan-out 1
    printed "b: it leads to the same machine as a: m" "2 ok"
}

@test "a host that is stuck, or says that it has not done all, is incomplete" {
    mkfifo stuck
    run -3 assay check -l a --level quick --state stuck --host-timeout 1
    printed "it hangs"
    echo "$BUILD/assay agent | sed -u '/\"end\"/s/\"status\":0/\"status\":3/'; exit" >"$HOSTS/a"
    run -3 assay run -c c.yaml -l a
    printed "did not do all that was asked"
}

@test "wrong data stands when its host then drops out, and when the controller is killed" {
    write_config "gpu-cores: {enable: true}
    kernel-launch: {enable: true, parameters: {num_steps: 5}, modes: [{name: local, prefix: 'eval \$TROUBLE;'}]}"
    echo "export STAND_IN_FAULTS=wrong-fp32:0 TROUBLE='kill -9 \$PPID'" >"$HOSTS/a"
    echo "export TROUBLE='kill -9 \$PPID'" >"$HOSTS/b"
    run -1 assay run -c c.yaml -l a,b,c --output-dir out
    holds out/verdict.json '[.nodes[].status] == ["defective", "incomplete", "ok"]'
    rm out/verdict.json
    run -1 assay result outliers -d out --output-dir judged
    holds judged/verdict.json '[.nodes[].status][:2] == ["defective", "incomplete"]'
    printed "gives wrong data" "its run did not end"
}

@test "a resumption never clears a fault that the run has seen" {
    make_node "$PWD/pair" 2
    STAND_IN_FAULTS=busy:1 run -3 assay check --level quick --output-dir alone
    STAND_IN_FAULTS=wrong-fp32:0 run -1 assay check --resume alone
    run -1 assay check --resume alone

    echo "export STAND_IN_FAULTS='wrong-fp32:0 busy:1'" >"$HOSTS/a"
    run -1 assay check -l a,b --level quick --output-dir out
    echo "exit 255" >"$HOSTS/a"
    run -1 assay check --resume out
    rm "$HOSTS/a"
    run -1 assay check --resume out
    holds out/verdict.json '.nodes[0] | (.findings | length) == 1 and all(.not_checked[]; .planned | not)'
}

@test "a resumption keeps the flags, and trusts no results of another machine" {
    printf 'a ansible_host=m1\nb\nc\n' >inventory
    make_node "$PWD/pair" 2
    echo "export STAND_IN_FAULTS=busy:1" >"$HOSTS/c"
    run -3 assay check -f inventory --level quick --host-username me --at-once 2 --output-dir out
    run -0 assay check --resume out -f inventory --host-timeout 7 --dry-run
    printed "-l me" "ConnectTimeout=4"
    sed -i s/m1/m2/ inventory
    echo "export STAND_IN_FAULTS=wrong-fp32:0" >"$HOSTS/m2"
    echo "export STAND_IN_FAULTS=wrong-fp32:0 ASSAY_NODE_NAME=other" >"$HOSTS/c"
    run -1 assay check --resume out
    holds out/verdict.json '[.nodes[] | .node, .status] == ["m2", "defective", "b", "ok", "other", "defective"]'
    holds out/run.json '.reach["at-once"] == 2'
    run -0 assay run -c c.yaml --output-dir alone
    ASSAY_NODE_NAME=elsewhere run -2 assay run --resume alone
}
