// Times a library's operation on random inputs and verifies what it wrote.
#pragma once

#include "bench/run.h"

enum { MOST_CHECKED_SAMPLES = 16384 };

struct verified_work {
    struct gpu *gpu;
    algorithm_list algorithms;
    // The first algorithm is used, unless a call takes longer than this; then the fastest.
    double slow_seconds;
    bool always_search;
    struct loop_counts counts, search_counts;

    struct gpu_work check_samples; // recomputes some of the output, into the GPU's tally
    void *out;
    size_t out_bytes;
    bool accumulates; // it adds to its output

    // After a change of work the GPU takes up to a quarter of a second to settle on a clock, which
    // moves a short call by 2%.
    double least_warmup;

    // What came of it.
    const struct gpu_algorithm *chosen;
    struct measurement measurement;
    unsigned long long wrong_samples;
};

// Bytes for `count` elements, in whole words.
double element_array_bytes(enum element type, double count);
// Random when `seed` is not 0.
void *element_array(struct bench_run *run, struct arena *scope, struct gpu *gpu, enum element type,
                    double count, uint64_t seed);
// How far a sum of `terms` products may stray.
struct tolerance tolerance_for(enum gpu_math math, enum element out_type, long terms);

bool verified_work_measure(struct bench_run *run, struct arena *scope,
                           struct verified_work *verified);
