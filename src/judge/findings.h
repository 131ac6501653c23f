// Gathers what the judges hold against a node into one finding for each part and topic.
#pragma once

#include "node/inventory.h"
#include "results/result.h"
#include "results/verdict.h"

struct charge {
    enum severity severity;
    struct subject subject; // with a peer, the blame is still to be placed
    const char *topic;      // completes "GPU 3 ...", such as "computes slowly"
    const char *detail;
    const char *remedy;          // completes "Drain the node and ...", with %s for the part
    double weight;               // of those on one topic, the heaviest speaks
    struct evidence evidence[3]; // up to the first without a metric
};

struct docket {
    struct arena *arena;
    const struct inventory *inventory;
    LIST(struct charge) charges;
    struct node_verdict *verdict;
    text_list paired;            // the GPUs that were tested with a peer
    const json_object *snapshot; // of the node's health, or NULL
};

// "GPU 3 (0000:5d:00.0)", "NUMA node 1" or "the node".
const char *part_title(const struct docket *docket, const char *part);
void docket_omit(struct docket *docket, const char *what, const char *why, bool planned);
// For what would be a charge, if it were a fault.
void docket_note(struct docket *docket, const struct charge *charge);
// Keeps the worst of a part's standings in each aspect.
void docket_rank(struct docket *docket, struct standing standing);
// Turns the charges into the verdict's findings, defects first.
void docket_close(struct docket *docket);
