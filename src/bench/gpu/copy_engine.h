// Times and verifies copies between hosts and GPUs. The copy benchmarks only describe flows.
#pragma once

#include "bench/run.h"

enum copy_method { COPY_BY_DMA, COPY_BY_KERNEL };

struct copy_place {
    struct bench_gpu *gpu; // NULL for host memory
    long numa_node;
    bool pageable;
};

static inline struct copy_place on_gpu(struct bench_gpu *gpu) {
    return (struct copy_place){.gpu = gpu};
}

static inline struct copy_place on_host(long numa_node) {
    return (struct copy_place){.numa_node = numa_node};
}

struct copy_flow {
    struct copy_place from, to;
    struct bench_gpu *by; // the GPU that does the work
    bool background;      // it only competes with the others
};

// All flows run at once. The first is never a background one.
struct copy_test {
    const char *what, *metric_name;
    const struct metric *metric;
    LIST(struct copy_flow) flows;
    enum copy_method method;
    size_t bytes;            // of each flow
    double counted_bytes;    // what one round of all flows counts as
    struct launch_size size; // of a kernel between devices; 0 for the usual
    struct loop_counts counts;
    // A kernel that copies to and from the host at once moves each element this many times more,
    // which spares the host's memory.
    unsigned extra_repeats;
    bool unchecked, uses_mean;
};

// Keeps buffers from one test to the next.
struct copy_engine *copy_engine_new(struct bench_run *run);
// Runs the test as one case and reports its metric. Returns GB/s, or 0 if it failed.
double copy_engine_run(struct copy_engine *engine, const struct copy_test *test);
// Whether the two can reach each other's memory. If not, that is recorded, once.
bool copy_engine_connect(struct copy_engine *engine, struct bench_gpu *gpu, struct bench_gpu *peer);
