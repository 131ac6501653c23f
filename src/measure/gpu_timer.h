// Times queued work on the device, with the clock that the device ran at.
#pragma once

#include "device/gpu.h"
#include "measure/harness.h"

// Lanes start together. A window lasts until the slowest of the timed ones ends.
struct lane {
    struct gpu_queue *queue;
    struct gpu_work work;
    bool background; // it only competes, and outlasts the others
    bool blocks;     // queueing it makes the host wait, so its queue cannot be held
    // For a lone lane of short work. Queued call by call, the gaps between kernels differ by
    // a microsecond from one process to the next; replayed from a recording, they do not.
    bool replays;
};

// The first lane must be a timed one; the clock is its GPU's.
bool gpu_measure(struct arena *scope, const struct harness *harness, const struct lane *lanes,
                 size_t count, struct measurement *measurement, struct error *error);
