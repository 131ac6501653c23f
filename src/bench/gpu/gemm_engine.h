// Times and verifies matrix products. The GEMM benchmarks only describe problems.
#pragma once

#include "bench/run.h"
#include "device/gemm.h"

struct gemm_test {
    const char *what, *metric_name;
    const struct metric *metric;
    double scale;    // as for bench_reading
    double per_tera; // as for bench_set_math_ceiling; 0 for a time
    struct gemm_problem problem;
    struct loop_counts counts;
    bool autotunes;
    struct loop_counts autotune_counts;
};

bool gpu_has_math(const struct gpu *gpu, enum gpu_math math);
double gemm_operations(const struct gemm_problem *problem);
// Runs the test as one case on the benchmark's GPU, and reports its metric.
bool gemm_engine_run(struct bench_run *run, const struct gemm_test *test);
