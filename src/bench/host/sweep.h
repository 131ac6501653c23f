// Passes over arrays of doubles, in the widest vectors that the processor has.
#pragma once

#include "device/kernels/data.h"

enum { SWEEP_STEP = 32 }; // elements; counts are multiples of it, and arrays start on a cache line

enum sweep_kind {
    SWEEP_STREAMED, // out = operation(a, b), written past the caches
    SWEEP_CACHED,   // the same with ordinary stores, which first read the line
    SWEEP_FILL,     // out = a[0], with ordinary stores
    SWEEP_READ,     // only reads a
};

struct sweep {
    enum sweep_kind kind;
    enum stream_operation operation;
    double *out;
    const double *a, *b;
    size_t count;
};

// For SWEEP_READ, returns the sum of the elements' bit patterns.
uint64_t sweep_run(const struct sweep *sweep);
