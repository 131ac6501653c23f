// Results that were measured between hosts count for each of them.
#pragma once

#include "judge/meaning.h"

struct slow_pair {
    size_t metric, hosts[2];
    double value, usual;
};

typedef LIST(struct slow_pair) slow_pair_list;

struct host_pairs {
    slow_pair_list slow; // under half of the usual bandwidth, or failed
    text_list unplaced;  // benchmarks whose hosts are no nodes of the fleet
};

// Adds `benchmark:pairs/metric`: for each host, the median over the pairs that it was in.
struct host_pairs host_pairs_spread(struct arena *arena, struct fleet *fleet);
