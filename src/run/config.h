// SuperBench's config, checked whole before anything runs.
#pragma once

#include "base/document.h"
#include "bench/benchmark.h"

enum { MOST_RANKS = 1024, DEFAULT_STALL_SECONDS = 30 };

// assay's own key `for_each` takes the ranks from the node's hardware.
enum for_each { FOR_EACH_RANK, FOR_EACH_GPU, FOR_EACH_NUMA_NODE, FOR_EACH_GPU_SET };

enum mode_kind { MODE_LOCAL, MODE_MPI, MODE_TORCH };
enum pattern_kind { PATTERN_ALL_NODES, PATTERN_PAIR_WISE, PATTERN_K_BATCH, PATTERN_TOPO_AWARE };
extern const char *const mode_names[], *const pattern_names[];

struct traffic_pattern {
    enum pattern_kind kind;
    bool is_given;
    long batch, min_dist, max_dist;
    const char *ibstat, *ibnetdiscover;
};

struct mode {
    long proc_num;
    bool parallel;
    enum for_each for_each;
    const struct node *prefix, *env, *mca; // any may be NULL
    enum mode_kind kind;
    bool spans_nodes;
    struct traffic_pattern pattern;
};

struct entry {
    const char *key;
    struct invocation *invocation;
    double timeout; // 0 for none
    LIST(struct mode) modes;
};

struct config {
    const struct node *document; // with its references unresolved
    const struct node *env;
    double stall_timeout;
    double monitor_interval;    // seconds; 0 when the monitor is off
    LIST(struct entry) entries; // the enabled ones, in order
    text_list notes;            // what the user might expect to happen, and will not
};

// Applies the overrides to `document` first. `exec` uses no modes.
bool config_read(struct arena *arena, const struct node *document, const text_list *overrides,
                 bool uses_modes, struct config *config, struct error *error);
// The stall timeout that the overrides set, or the default, for use before there is a config.
double config_stall_timeout_in(struct arena *arena, const text_list *overrides);
