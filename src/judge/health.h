// Judges a health snapshot.
#pragma once

#include "judge/findings.h"
#include "run/plan.h"

struct health_case {
    json_object *now;
    const json_object *earlier; // of the same boot, or NULL
    const char *why_no_earlier;
    const json_object *before_tests; // NULL when none ran
    text_list treatments; // "<name>=defect", "warning" or "ignore"; the last that fits holds
    long expected_ports;  // 0 or less when not stated
};

bool health_check_treatment(const char *treatment, struct error *error);
// `plan` holds the tests that ran, if any. What was seen under them is added to the snapshot.
void judge_health(struct docket *docket, const struct health_case *health, const struct plan *plan);
// What would explain a slow reading of a GPU in that step: "; ..." for each cause.
const char *health_causes(const struct docket *docket, const struct step *step,
                          const struct reading *reading);

// One part, as it is judged.
struct hearing {
    struct docket *docket;
    const struct health_case *health;
    const struct plan *plan;
    const char *name;
    json_object *facts;
};

// Files the charge against the hearing's part as the treatments say; with no severity, as a note.
void hearing_charge(const struct hearing *hearing, const char *check, struct charge charge);
void judge_xids(const struct hearing *hearing);
