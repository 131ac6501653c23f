// Joins what each node found of itself to what only its peers can show.
#pragma once

#include "judge/outliers.h"

// What must be read again before peers can convict a node.
struct doubts {
    index_list nodes;
    text_list entries;
    bool rest_on_host; // other work on a node would explain some
};

// `own` has a verdict for each of the fleet's nodes.
struct doubts cluster_doubts(struct arena *arena, const struct fleet *fleet,
                             const struct fleet_verdict *own);
// Keeps the better of the node's two readings of each speed.
void cluster_take_second(struct arena *arena, struct fleet *fleet, const index_list *nodes,
                         json_object *const *summaries);
// `why_unconfirmed` has NULL for each node whose speeds were read twice.
void cluster_judge(struct arena *arena, const struct fleet *fleet,
                   const char *const *why_unconfirmed, struct fleet_verdict *own);
