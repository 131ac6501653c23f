#!/usr/bin/env bats
# Against tables that nccl-tests has printed. SHARED names the folder that holds them.
load ../e2e/helpers

labels() {
    awk '$1 ~ /^[0-9]+$/ {print substr($0, 1, 52)}'
}

@test "for the same flags, the rows are nccl-tests' own" {
    for name in all_reduce all_gather alltoall; do
        table=$SHARED/corpus/nccl-tests-output/${name}_4_ranks.txt
        read -ra flags < <(sed -nE 's/.*minBytes ([0-9]+) maxBytes ([0-9]+) step: ([0-9]+)\(factor.*/-b \1 -e \2 -f \3/p' "$table")
        ASSAY_SYSTEM_ROOT='' mpirun.openmpi --allow-run-as-root --oversubscribe --mca btl self,vader -np 4 \
            assay coll $name --backend mpi -n 1 "${flags[@]}" | labels | diff - <(labels <"$table")
    done
}
