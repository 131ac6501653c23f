// Judges the nodes of a fleet against each other, with no baseline and no rules.
#pragma once

#include "judge/findings.h"
#include "judge/survey.h"

struct fleet_verdict {
    struct node_verdict *nodes; // in the fleet's order
    size_t count;
    text_list notes;
};

// Adds each host's figure from the pairs that it was in to the fleet.
struct fleet_verdict judge_fleet(struct arena *arena, struct fleet *fleet);

// Only speeds and settings, of as few as two nodes: for nodes that have judged themselves.
struct fleet_verdict judge_against_peers(struct arena *arena, const struct fleet *fleet);

// For figures that do not depend on the hardware's model, such as changes.
struct fleet_verdict judge_as_one_cohort(struct arena *arena, const struct fleet *fleet);

// The parts of that. `dockets` has one for each of the cohort's members.
void judge_cohort_speeds(const struct survey *survey, const struct cohort *cohort,
                         struct docket *dockets);
void judge_cohort_failures(const struct survey *survey, const struct cohort *cohort,
                           struct docket *dockets);
void judge_cohort_settings(const struct survey *survey, const struct cohort *cohort,
                           struct docket *dockets);
