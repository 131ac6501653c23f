// What a metric of a summary says, and of which part. It comes from the benchmarks' descriptions.
#pragma once

#include "base/pattern.h"
#include "results/fleet.h"
#include "results/result.h"

enum metric_role {
    METRIC_IGNORED,
    METRIC_UNKNOWN,
    METRIC_SPEED,
    METRIC_TAIL, // a high percentile or a maximum, which one stall moves
    METRIC_RETURN_CODE,
    METRIC_PASS_FLAG,
    METRIC_ERROR_COUNT,
};

struct meaning {
    enum metric_role role;
    bool lower_is_better;
    enum resource resource;  // one for each aspect
    const char *part, *peer; // NULL for the node as a whole
    const char *unit;
    bool of_hosts; // measured between the hosts that its suffix names
};

// The part of a name's suffix that lists hosts, as `a_b`; no start if it has none.
struct span metric_hosts(const char *name);

// One for each of the fleet's metrics.
const struct meaning *fleet_meanings(struct arena *arena, const struct fleet *fleet);
