// The summaries of many nodes, held metric by metric.
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/error.h"
#include "base/names.h"

// A metric's entries, in order of node. Only what a file holds takes memory: metrics of host pairs
// are many, and each lies on one node.
struct column {
    size_t count, capacity;
    uint32_t *nodes;
    double *values;     // NaN for null, for what is not finite, and for a text
    const char **texts; // NULL until one comes. A boolean is one of the two below.
};

extern const char fleet_true[], fleet_false[];

struct fleet {
    struct arena *arena;
    text_list nodes;
    struct names metrics;
    LIST(struct column) columns;
    const char *repeated_node; // a message about the first one, or NULL
};

struct fleet *fleet_new(struct arena *arena);
// Adds a results-summary.jsonl, or that of a run directory.
bool fleet_read(struct fleet *fleet, const char *path, struct error *error);
size_t fleet_add_metric(struct fleet *fleet, const char *name);
// Nodes must come in rising order.
void fleet_add_entry(struct fleet *fleet, size_t metric, size_t node, double value,
                     const char *text);

// The node's place among the column's entries, or -1.
long column_find(const struct column *column, size_t node, size_t node_count);

// NaN when missing.
static inline double fleet_value(const struct fleet *fleet, size_t metric, size_t node) {
    const struct column *column = &fleet->columns.items[metric];
    long place = column->count == fleet->nodes.count
                     ? (long)node
                     : column_find(column, node, fleet->nodes.count);
    return place < 0 ? (double)NAN : column->values[place];
}

const char *fleet_text(const struct fleet *fleet, size_t metric, size_t node);

// A name is benchmark[:annotation]/[model/][run/]metric[:suffix]. These give lengths from its
// start.
size_t metric_benchmark_length(const char *name); // 0 without a '/'
size_t metric_entry_length(const char *name);     // with the annotation
size_t metric_stem_length(const char *name);      // all but the suffix
bool metric_is_return_code(const char *name);
