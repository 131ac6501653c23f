// Holds each node of a fleet to SuperBench's diagnosis rules.
#pragma once

#include "judge/baseline.h"

struct node_diagnosis {
    bool defective;
    const char *category, *details; // NULL unless defective
    size_t issue_count;
    index_list violations; // metrics, rising
};

// How the rules treat one metric.
struct metric_use {
    bool selected;
    const struct rule *tested_by; // the last such rule; NULL if it is only stored
    double baseline;
};

struct diagnosis {
    const struct fleet *fleet;
    struct node_diagnosis *nodes;
    struct metric_use *metrics;
    size_t defective_count;
};

// The rules must have selected their metrics. `baseline` may be NULL.
bool diagnose_fleet(struct arena *arena, const struct fleet *fleet, const rule_list *rules,
                    const json_object *baseline, struct diagnosis *diagnosis, struct error *error);
// Refuses rules that would check nothing in silence.
bool diagnosis_require_matches(const struct fleet *fleet, const rule_list *rules,
                               struct error *error);
// What the last rule that tested the metric gave its criteria; NaN if there is none.
double diagnosis_argument(const struct diagnosis *diagnosis, size_t metric, size_t node);
bool diagnosis_violates(const struct diagnosis *diagnosis, size_t metric, size_t node);
