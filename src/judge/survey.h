// Pools the metrics that rest on one part into one score for each node, and learns from the nodes
// how much healthy scores differ. Speeds are logarithms throughout, and higher is better.
#pragma once

#include "judge/meaning.h"

enum { LEAST_PEERS = 5 };

// The speeds of one part in one aspect.
struct pool {
    enum resource resource;
    const char *part, *peer;
    index_list metrics;
};

struct survey {
    const struct fleet *fleet;
    const struct meaning *meanings;
    LIST(struct pool) pools;
    size_t least_peers; // that have a speed, for it to be judged
};

struct survey survey_fleet(struct arena *arena, const struct fleet *fleet, size_t least_peers);

struct score {
    float speed; // against the other nodes; NaN when it has no reading
    uint32_t readings;
    // Readings that lie far behind the rest of the part's.
    uint32_t stragglers;
    float worst_straggler;
};

struct pool_scores {
    struct score *of; // for each member
    double noise;     // the standard deviation of healthy scores, widened if few nodes taught it
    double grain;     // the step to which its readings were rounded
};

// Nodes that are compared with each other.
struct cohort {
    index_list members;
    const char *title;
    struct pool_scores *pools;
    double *usual; // each metric's median; NaN where too few have it
    // If its nodes may as well be faulty ones of a larger cohort: that one's title.
    const char *may_be_faulty;
    bool is_rare, is_named;
};

void cohort_score(struct arena *arena, const struct survey *survey, struct cohort *cohort);

// The step to which a file rounded the metric's values; 0 if it did not.
double rounding_step(const struct column *column);

struct cohort cohort_of_all(struct arena *arena, const struct survey *survey);

typedef LIST(struct cohort) cohort_list;

// Sorts the nodes by their hardware, and scores each cohort. The largest comes first.
cohort_list cohorts_find(struct arena *arena, const struct survey *survey);
