// A value's course over any length of time, in a fixed space.
#pragma once

#include "base/arena.h"

enum { TIMELINE_STEPS = 128 };

// Starts as {0}. When it is full, its steps double in length.
struct timeline {
    double step_seconds;
    size_t count;
    double sums[TIMELINE_STEPS], weights[TIMELINE_STEPS];
};

void timeline_add(struct timeline *timeline, double seconds, double value);
// Each step's mean; NaN where it has no sample.
number_list timeline_means(struct arena *arena, const struct timeline *timeline);
// Those of the last third, by when a load has brought the heat that it will, that have a sample.
number_list timeline_late_means(struct arena *arena, const struct timeline *timeline);
