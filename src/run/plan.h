// The launches that a config makes on a node.
#pragma once

#include "node/inventory.h"
#include "results/result.h"
#include "run/config.h"
#include "run/observation.h"

struct launch {
    const struct step *step;
    struct invocation invocation;
    long rank;
    long suffix;        // of its keys in the summary, or NO_SUFFIX
    const char *part;   // the GPU or NUMA node that it is for, if any
    const char *script; // for bash, with the executable as $0; NULL when no shell is needed

    bool ended;
    bool held_back;   // its GPU was unfit to be tested, so it never started
    bool out_of_time; // the budget was spent before its step
    struct result result;
    bool doubted; // a judge wants it run again
    struct result *second_result;
};

// One mode of one entry.
struct step {
    const struct entry *entry;
    const struct mode *mode;
    LIST(struct launch) launches;
    struct observation seen;
};

struct plan {
    LIST(struct step) steps;
};

#define FOR_EACH_LAUNCH(launch, plan)                                                              \
    FOR_EACH (launch##_step, (plan)->steps)                                                        \
        FOR_EACH (launch, launch##_step->launches)

bool config_needs_inventory(const struct config *config);
bool plan_make(struct arena *arena, const struct config *config, const struct inventory *inventory,
               struct plan *plan, struct error *error);
// "<key>", "<key> on gpu3" or "<key> rank 2".
const char *launch_title(struct arena *arena, const struct launch *launch);
