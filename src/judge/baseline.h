// Baselines: reading one, and making one from a fleet.
#pragma once

#include "base/json.h"
#include "judge/rules.h"

json_object *baseline_read(struct arena *arena, const char *path, struct error *error);
// The number that serves the metric, which must be positive. `baseline` may be NULL.
bool baseline_find(const json_object *baseline, const char *metric, double *value,
                   struct error *error);

struct baseline_request {
    const struct fleet *fleet;
    const rule_list *summary_rules;
    rule_list *diagnosis_rules; // may be empty
    json_object *old;           // may be NULL
    long digits;                // OPTION_UNSET when not given
};

json_object *baseline_make(struct arena *arena, const struct baseline_request *request,
                           text_list *warnings, struct error *error);
