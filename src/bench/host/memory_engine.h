// Times and verifies passes of a team of threads over three arrays in host memory.
#pragma once

#include "bench/host/sweep.h"
#include "bench/host/team.h"
#include "bench/run.h"

extern const struct pace host_memory_pace;

struct memory_arrays {
    struct team *team;
    size_t share;           // elements of each array for each member
    double **a, **b, **out; // each member's part
};

// Bytes in an array that the caches of `processors` cannot hold, as far as memory allows.
size_t memory_default_bytes(const struct bench_run *run, const integer_list *processors);
integer_list memory_all_cores(struct arena *arena, const struct topology *topology);
// The one NUMA node that the process keeps to, as a part; NULL when it spans several.
const char *host_part(struct arena *arena, const struct topology *topology);

// The members' parts are dealt over `nodes`; with none, each lies beside its member.
// With `only_a`, for reading, the other two arrays are not made.
bool memory_arrays_make(struct bench_run *run, struct arena *scope, const integer_list *processors,
                        const integer_list *nodes, size_t bytes, bool only_a,
                        struct memory_arrays *arrays);
double memory_array_bytes(const struct memory_arrays *arrays);
bool memory_measure(struct bench_run *run, struct arena *scope, const struct memory_arrays *arrays,
                    enum sweep_kind kind, enum stream_operation operation,
                    struct loop_counts counts, struct measurement *measurement);
