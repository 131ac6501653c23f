// Judges one node from its inventory and its launches, with no baseline.
#pragma once

#include "judge/health.h"

// What the operator asked for.
struct terms {
    bool forced;
    long expected_gpus; // 0 or less when not stated
    omission_list left_out;
    bool is_second_reading;    // of some tests only, so not every GPU need be measured
    bool only_visible;         // hidden GPUs are another job's, and not planned
    struct health_case health; // with no snapshot, health is not judged
};

// Marks as doubted the launches that must be run again before they can convict. Until then, and if
// they cannot be, they leave the verdict incomplete.
void judge_node(struct arena *arena, const struct inventory *inventory, struct plan *plan,
                const struct terms *terms, struct node_verdict *verdict);

// From the inventory and the health snapshot alone.
void judge_at_rest(struct arena *arena, const struct inventory *inventory,
                   const struct terms *terms, struct node_verdict *verdict);

// For a config of the user's own, whose sizes may rightly be slow: only what failed is judged.
void judge_outcomes(struct arena *arena, const struct inventory *inventory, const struct plan *plan,
                    struct node_verdict *verdict);

// Charges what convicts at first sight, such as wrong data.
void judge_grave_problems(struct docket *docket, const struct result *result);

// Holds readings against their ceilings and their siblings.
void judge_speeds(struct docket *docket, struct plan *plan);
