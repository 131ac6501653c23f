// Times and verifies passes of a team of threads over three arrays in host memory.
#pragma once

#include "bench/host/sweep.h"
#include "bench/host/team.h"
#include "bench/run.h"

struct memory_arrays {
    struct team *team;
    size_t share;           // elements of each array for each member
    double **a, **b, **out; // each member's part
};

// Bytes in an array that the caches of `processors` cannot hold, as far as memory allows.
size_t memory_default_bytes(const struct topology *topology, const integer_list *processors);
integer_list memory_all_cores(struct arena *arena, const struct topology *topology);

// The members' parts are dealt over `nodes`; with none, each lies beside its member.
bool memory_arrays_make(struct bench_run *run, struct arena *scope, const integer_list *processors,
                        const integer_list *nodes, size_t bytes, struct memory_arrays *arrays);
double memory_array_bytes(const struct memory_arrays *arrays);
bool memory_measure(struct bench_run *run, struct arena *scope, const struct memory_arrays *arrays,
                    enum sweep_kind kind, enum stream_operation operation,
                    struct loop_counts counts, struct measurement *measurement);
