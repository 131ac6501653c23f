// Samples a node's load, heat and errors, under SuperBench's names.
#pragma once

#include "node/inventory.h"

struct monitor;

// Error counters are slow to read, so they are read only once in `counter_seconds`.
struct monitor *monitor_open(struct arena *arena, const struct inventory *inventory,
                             double counter_seconds);
// One flat object. Rates are those since the last sample. A GPU that does not answer within
// `patience` seconds has only `gpu_stalled`.
json_object *monitor_sample(struct monitor *monitor, double patience);
