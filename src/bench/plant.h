// The faults that `assay selftest` plants in a benchmark's own code path. No config can ask for
// one.
#pragma once

#include "device/gpu.h"

enum plant {
    PLANT_NONE,
    PLANT_FLIPPED_BIT,
    PLANT_WRONG_UNIT,
    PLANT_SLOW_UNIT,
    PLANT_SLOWDOWN,
    PLANT_STALL,
};

enum { PLANTED_UNIT = 1, PLANTED_BIT = 5, PLANTED_STALL_SECONDS = 3 };

// Queues the flip of one bit in the middle of the data.
bool plant_flipped_bit(struct gpu *gpu, void *data, size_t bytes, struct error *error);
// Queues a kernel that does nothing for a while, and then ends by itself.
bool plant_pause(struct gpu *gpu, double seconds, struct error *error);
