// How the kinds of GPU work are sampled.
#pragma once

#include "measure/harness.h"

// Short windows with rests between them keep arithmetic at its burst speed: the power cap, which
// acts after some tens of milliseconds of load, never sets in.
static const struct pace burst_pace = {.window_seconds = 0.004,
                                       .rest_ratio = 2.5,
                                       .precision = 0.003,
                                       .time_cap = 0.25,
                                       .least_windows = 6,
                                       .least_when_noisy = 7};

// Just enough to tell algorithms apart.
static const struct pace trial_pace = {
    .window_seconds = 0.002, .rest_ratio = 2.5, .precision = 0.01, .time_cap = 0.05};

static const struct pace memory_pace = {
    .window_seconds = 0.002, .precision = 0.002, .time_cap = 0.2, .least_windows = 6};

// Whatever else uses the host slows its link, by half at times and for a tenth of a second or more.
static const struct pace host_link_pace = {.window_seconds = 0.005,
                                           .precision = 0.003,
                                           .time_cap = 0.55,
                                           .least_windows = 24,
                                           .quiet_stretch = 8};
