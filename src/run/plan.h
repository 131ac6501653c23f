// The launches that a config makes on a node.
#pragma once

#include "node/inventory.h"
#include "results/result.h"
#include "run/config.h"
#include "run/observation.h"

// The nodes that run one launch of a mode other than local together.
struct group {
    long round, index;     // in its pattern
    long place;            // of this node
    text_list hosts;       // as they reach each other
    const char *signature; // the same for the same hosts
    const char *token;     // for this occasion alone

    bool by_mpirun, is_held; // held: all have its results from before a resumption
    const char *trouble;     // why it cannot run, or NULL
};

struct launch {
    const struct step *step;
    struct invocation invocation;
    long rank;
    long suffix;         // of its keys in the summary, or NO_SUFFIX
    const char *part;    // the GPU or NUMA node that it is for, if any
    const char *script;  // for bash, with the executable as $0; NULL when no shell is needed
    const char *exports; // to run before it, or NULL

    const struct group *group; // NULL in the local mode
    const char *identity;      // names it in a resumed run too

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
// Adds another launch for each rank of the step, and returns the first.
struct launch *plan_add_round(struct arena *arena, struct step *step);
const char *step_name(struct arena *arena, const struct entry *entry, const struct mode *mode);
// "<key>", "<key> on gpu3" or "<key> rank 2".
const char *launch_title(struct arena *arena, const struct launch *launch);
