// Times and verifies matrix products. The GEMM benchmarks only describe problems.
#pragma once

#include "bench/gpu/verified_work.h"
#include "bench/run.h"
#include "device/gemm.h"

struct gemm_test {
    const char *what, *metric_name;
    const struct metric *metric;
    double scale;    // as for bench_reading
    double per_tera; // as for bench_set_math_ceiling; 0 for a time
    struct gemm_problem problem;
    struct loop_counts counts;
    bool always_search;
    struct loop_counts search_counts;
    uint64_t seed;
    double extra_tolerance; // relative

    // What came of it.
    double wrong_share; // of the elements recomputed
    struct measurement measurement;
    struct gpu_work work; // the algorithm that ran
};

// Halves `side` until three such matrices of doubles take at most half of `memory_bytes`.
long gemm_side_within(long side, size_t memory_bytes);
// "4096^3" or "64 x 32 x 3".
const char *gemm_size_text(struct arena *arena, long m, long n, long k);

bool gpu_has_math(const struct gpu *gpu, enum gpu_math math);
double gemm_operations(const struct gemm_problem *problem);
// Times and verifies the product, and leaves its matrices in `scope`.
struct gemm *gemm_engine_try(struct bench_run *run, struct arena *scope, struct gpu *gpu,
                             struct gemm_test *test);
// Runs the test as one case on the benchmark's GPU, and reports its metric.
bool gemm_engine_run(struct bench_run *run, struct gemm_test *test);
