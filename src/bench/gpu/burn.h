// One GPU's part in a burn: rounds of products, each of them checked.
#pragma once

#include "bench/gpu/gemm_engine.h"

extern const struct metric gpu_burn_metrics[];

// The two take turns, into one output, so a product that wrote nothing is a wrong one too.
struct burn_input {
    void *a, *b, *expected;
    size_t expected_bytes; // it repeats
};

struct burner {
    struct bench_gpu *gpu;
    struct gemm *gemm;
    struct gpu_work product;
    struct burn_input inputs[2]; // with a known answer; random
    struct stamp *stamps;        // at the round's start and end
    long in_round, checked;      // products
};

struct burn_round {
    double product_seconds; // with its check
    double clock_mhz;       // 0 when unknown
};

bool burner_prepare(struct bench_run *run, struct arena *scope, struct burner *burner,
                    struct gemm_problem problem);
bool burner_start_round(struct burner *burner, long pairs, struct error *error);
// Call it once the GPU's queue is idle. Fails on wrong data.
bool burner_end_round(struct burner *burner, struct burn_round *round, struct error *error);
