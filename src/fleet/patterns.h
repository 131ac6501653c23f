// Which hosts work together, round by round.
#pragma once

#include "fleet/fabric.h"
#include "run/config.h"

typedef LIST(index_list) group_list;

struct schedule {
    const struct traffic_pattern *pattern;
    size_t hosts;
    const struct fabric *fabric; // for topo-aware
    const text_list *guids;      // likewise: of each host's adapters
    size_t steps_taken;
};

// The next round's groups, which share no host; none when the schedule is over.
group_list schedule_next(struct arena *arena, struct schedule *schedule);
// As in SuperBench's mpi_pattern.txt: "a,b;c,d".
const char *round_text(struct arena *arena, const group_list *groups, const char *const *names);
