// The metrics of a summary rule, pooled as it asks, and their statistics.
#pragma once

#include "judge/rules.h"

struct series {
    const char *name;
    index_list metrics;
};

// Starts as {{arena}}.
struct series_set {
    struct names names;
    LIST(struct series) series;
};

void series_add(struct series_set *set, const char *name, size_t metric);
bool series_add_rule(struct series_set *set, const struct fleet *fleet, const struct rule *rule,
                     struct error *error);
// Less the missing ones.
number_list series_values(struct arena *arena, const struct fleet *fleet,
                          const struct series *series);

// To `digits` decimals, or to that many significant digits under 1.
double round_to_show(double value, long digits);

// A rule that selects nothing gives rows without a metric.
struct summary_row {
    const char *category, *metric, *statistic;
    double value; // NaN when undefined
};

typedef LIST(struct summary_row) summary_rows;

// Rows of one category come together.
bool summarise_fleet(struct arena *arena, const struct fleet *fleet, const rule_list *rules,
                     summary_rows *rows, struct error *error);
