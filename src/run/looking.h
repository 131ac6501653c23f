// The jobs that only look at the node.
#pragma once

#include "node/health.h"
#include "run/job.h"
#include "run/runner.h"

struct look {
    struct inventory *inventory; // taken, unless `has_inventory`
    bool has_inventory;
    bool passive;                     // no test will follow, so no GPU counts as hidden
    const struct health_query *query; // NULL for no snapshot

    json_object *snapshot; // NULL if it could not be taken
    const char *why_not;
};

// A driver that hangs or crashes leaves its GPUs listed as faulty. Fails only with no inventory.
bool runner_look(struct runner *runner, struct look *look, struct error *error);
bool runner_take_inventory(struct runner *runner, struct inventory *inventory, struct error *error);

// Sets `child` up to send a sample every `interval` seconds. `job` needs only its `on_message`.
void monitor_prepare(struct runner *runner, struct job *job, struct child *child, double interval,
                     double counter_seconds);
