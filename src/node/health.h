// Everything that can be read of a node's state without loading it, as one JSON snapshot:
//
//   {"boot": id, "seconds": since then, "log_sequence": the kernel log's last, "settings": {...},
//    "parts": {name: {"part": "gpu3", "title": ..., "like": ..., "unread": {what: why}, fact:
//    ...}}}
//
// A name stays the same from one snapshot to the next. Parts with equal `like` can be compared.
#pragma once

#include "node/inventory.h"

struct health_query {
    double timeout;     // for each GPU and file system
    double log_seconds; // how far back the kernel log counts
    long log_sequence;  // and after which of its records
};

// Calls the drivers for the GPUs that they list and that are not faulty: do that in a child.
json_object *health_take(struct arena *arena, const struct inventory *inventory,
                         struct health_query query);
const char *health_boot(struct arena *arena);
// The facts of "gpu3", or NULL.
json_object *health_facts_of(const json_object *snapshot, const char *part);
