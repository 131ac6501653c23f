// A matrix product as a back end is asked for it: out = op(a) x op(b), column-major.
#pragma once

#include "device/gpu.h"

// The classic BLAS functions choose their own algorithm.
enum gemm_call {
    GEMM_BY_HEURISTIC,
    GEMM_SINGLE,
    GEMM_SINGLE_BATCHED,
    GEMM_COMPLEX,
    GEMM_COMPLEX_3M_BATCHED,
    GEMM_MIXED,
    GEMM_MIXED_BATCHED,
};

struct gemm_problem {
    enum gpu_math math;
    enum element a_type, b_type, out_type;
    long m, n, k;
    long batch; // at least 1
    bool transpose_a, transpose_b;
    enum gemm_call call;
    bool accumulates;     // adds to the output; for the classic functions
    bool asks_for_tensor; // for the mixed ones
};

static inline bool gemm_is_complex(const struct gemm_problem *problem) {
    return problem->call == GEMM_COMPLEX || problem->call == GEMM_COMPLEX_3M_BATCHED;
}

struct gemm {
    struct gemm_problem problem;
    struct gpu *gpu;
    void *a, *b, *out;

    algorithm_list algorithms; // the back end fills it
};

// The libraries have long stopped tuning FP64 and FP16 for the ordinary cores, so assay has kernels
// of its own. Returns whether one of them fits the problem.
bool plain_gemm_prepare(struct arena *scope, struct gemm *gemm);
