// A matrix product as a back end is asked for it: out = op(a) x op(b), column-major.
#pragma once

#include "device/gpu.h"

enum { GEMM_MAX_ALGORITHMS = 8 };

struct gemm_problem {
    enum gpu_math math;
    enum element a_type, b_type, out_type;
    long m, n, k;
    long batch; // at least 1
    bool transpose_a, transpose_b;
};

struct gemm {
    struct gemm_problem problem;
    struct gpu *gpu;
    void *a, *b, *out;
    size_t algorithms_wanted;
    // The back end fills these in, the most promising first.
    struct gpu_work algorithms[GEMM_MAX_ALGORITHMS];
    size_t algorithm_count;
};
