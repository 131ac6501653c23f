// The time that one GPU thread waits for a load from the host's memory or another GPU's.
#pragma once

#include "bench/gpu/copy_engine.h"

struct latency_test {
    const char *metric_name;
    const struct metric *metric;
    struct bench_gpu *reader;
    struct copy_place memory;
    struct loop_counts counts;
};

// Runs the test as one case and reports its metric, in nanoseconds.
void gpu_latency_run(struct bench_run *run, struct latency_test *test);
