// Counts of whole numbers in buckets that are at most 1.6% wide, for percentiles of long streams.
#pragma once

#include <stdint.h>

enum { HISTOGRAM_STEP_BITS = 6, HISTOGRAM_BUCKETS = 64 << HISTOGRAM_STEP_BITS };

struct histogram {
    uint64_t total, counts[HISTOGRAM_BUCKETS];
};

static inline void histogram_add(struct histogram *histogram, uint64_t value) {
    int shift = 63 - __builtin_clzll(value | 1U << HISTOGRAM_STEP_BITS) - HISTOGRAM_STEP_BITS;
    histogram->counts[((uint64_t)shift << HISTOGRAM_STEP_BITS) + (value >> shift)]++;
    histogram->total++;
}

void histogram_merge(struct histogram *into, const struct histogram *from);
// The middle of the bucket in which that share of the values is reached.
double histogram_quantile(const struct histogram *histogram, double share);
