// What changed between two runs, beyond noise.
#pragma once

#include "judge/outliers.h"

struct change {
    const char *metric; // with enough nodes, its slots are pooled
    double speed;       // the change in speed, as a share
};

// Of one benchmark[:annotation].
struct entry_changes {
    const char *name;
    size_t compared, gone, new;
    size_t now_failing, no_longer_failing; // nodes
    LIST(struct change) changes;           // from the worst to the best
};

struct comparison {
    size_t nodes;
    bool paired; // each node is held against itself; else against the median of those before
    LIST(struct entry_changes) entries;
    text_list lost_nodes, new_nodes;
    struct fleet_verdict odd_nodes; // those that changed otherwise than the rest; may be empty
};

struct comparison compare_fleets(struct arena *arena, const struct fleet *before,
                                 const struct fleet *after);
bool comparison_is_worse(const struct comparison *comparison);
