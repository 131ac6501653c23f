#!/usr/bin/env bats
# Collectives on real ranks of Open MPI and MPICH.
load ../e2e/helpers

setup_file() {
    mpicc.openmpi -shared -fPIC "$BATS_TEST_DIRNAME/faults.c" -o "$BATS_FILE_TMPDIR/faults.so"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$BUILD:$PATH
}

# on RANKS ARGUMENT...
on() {
    timeout 120 mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader \
        -x "LD_PRELOAD=$BATS_FILE_TMPDIR/faults.so" -np "$1" assay coll "${@:2}" --backend mpi
}

rows() {
    awk '$1 ~ /^[0-9]+$/' <<<"$output"
}

@test "every collective, type, reduction and root verifies on 1 to 4 ranks" {
    for ranks in 1 2 3 4; do
        run "-$((ranks > 1 ? 0 : 3))" on $ranks all -b 8 -e 300K -f 181 -d all -o all -r all -n 1 -u 1
        [[ $(rows | awk '($NF != 0 && $NF != "N/A") || $(NF - 4) != 0' | wc -l) == 0 ]]
        [[ $(rows | wc -l) == $((3 * 12 * (6 * (2 + ranks) + 4 + 3 * ranks + (ranks != 3)))) ]]
    done
}

@test "alltoallv follows the distance between ranks, or a matrix" {
    run -0 on 4 alltoallv -b 1K -e 1K
    [[ $(rows | awk '{print $1, $2, $9}') == "1008 64 0" ]]
    printf '\xef\xbb\xbf0, 100, 0\r\n\r\n64, 0, 0\r\n1000, 0, 16\r\n' >matrix
    export NCCL_TESTS_ALLTOALLV_MATRIX_FILE=matrix NCCL_TESTS_ALLTOALLV_MATRIX_SCALE=2
    run -0 on 3 alltoallv -b 4K -e 4K
    [[ $(rows | awk '{print $1, $2, $9}') == "2128 0 0" ]]
    FAULT=flip:2 run -1 on 3 alltoallv -b 4K -e 4K
    printed "rank 0 on" "at byte 128" "sent by rank 2"
    run -2 on 3 alltoallv -b 2K -e 2K
    run -2 on 4 alltoallv -b 4K -e 4K
    echo 1 2 >matrix
    run -2 on 1 alltoallv
}

@test "MPICH serves too" {
    run -0 timeout 120 mpirun.mpich -np 2 assay coll all --backend mpi -b 64K -e 64K -d all -o all -n 1
    printed "MPICH" "# Verdict: ok"
}

@test "a flipped bit is found, with its place and any source" {
    FAULT=flip:2 run -1 on 4 all_reduce -b 4K -e 4K
    printed "rank 2 on" "1 wrong element of 1024" "at byte 100" "Out of bounds values : 2 FAILED"
    FAULT=flip:2 run -1 on 4 all -b 4K -e 4K
    printed "rank 0 on" "at byte 2048" "sent by rank 2" "# Verdict: defective: all_reduce, alltoall"
}

@test "a rank whose part is missing is named" {
    FAULT=absent:1 run -1 on 3 all_reduce -b 4K -e 4K
    printed "the part of rank 1 on" "Out of bounds values : 6 FAILED"
}

@test "a rank that is stopped, stuck or killed is named" {
    FAULT='stop:0 stop:3' run -1 on 4 all_reduce -b 4K -e 4K -T 2
    printed "no progress for 2 s in all_reduce of 4096 bytes" "no answer (2 of 4): rank 0 on" ", rank 3 on"
    FAULT=stall:1 run -1 on 3 all_reduce -b 4K -e 4K -T 2
    printed "furthest behind (1 of 3): rank 1 on"
    FAULT=kill:2 run ! on 3 all_reduce -b 4K -e 4K
    printed "rank 2"
}

@test "ranks that wait for a slow group do not call it hung" {
    FAULT=slow:3 NCCL_TESTS_SPLIT='DIV 2' run -0 on 4 all_reduce -b 4K -e 4K -O 0 -n 30 -T 2
}

@test "set-up has a deadline too" {
    run -1 timeout 60 mpirun.openmpi --allow-run-as-root --oversubscribe -np 1 assay coll all --backend mpi -T 1 : -np 1 sleep 50
    printed "no progress for 1 s in set-up"
}

@test "a world of one under a launcher of many is refused" {
    RANK=0 WORLD_SIZE=4 run -2 assay coll all_reduce --backend mpi
    printed "WORLD_SIZE says that there are 4 ranks"
}

@test "groups, the least bandwidth and JSON without secrets" {
    TOKEN=sesame NCCL_TESTS_SPLIT='MOD 2' run -0 on 4 all_gather -b1K -e4K -f4 -g 1 -J out.json
    holds out.json '[.results[] | .size, .count, .in_place.nwrong] == [1024, 128, 0, 4096, 512, 0]
        and [.config.devices[].group] == [0, 1, 0, 1] and .env == ["NCCL_TESTS_SPLIT=MOD 2"]
        and (.results[0].in_place | (.bus_bw / .alg_bw - 0.5 | fabs) < 0.001)'
    NCCL_TESTS_MIN_BW=1e9 run -1 on 2 sendrecv -b 1K -e 1K -J out.json
    holds out.json.0 '.average_bus_bandwidth.okay == "false" and .out_of_bounds.okay == "true"'
    NCCL_TESTS_SPLIT='MOD 2' run -2 on 3 all_reduce
    run -3 on 2 all -e 64 -c 0
    run -3 on 3 all -e 32 --datatype=fp8_e4m3
    printed "checked in reduce_scatter, all_gather"
}

@test "junk is refused, not defaulted" {
    for words in '-d flaot' '-o add' '-n x' '-b 1T' '-b 8x' '-b 2K -e 1K' '-i 0' '-r 1' '-r x' '-g 8' '-G 1' '-Q 1' '-n'; do
        read -ra flags <<<"$words"
        run -2 assay coll reduce --backend mpi "${flags[@]}"
    done
    run -2 assay coll all_reduce
    run -2 assay coll allreduce --backend mpi
    printed "all_reduce"
}
