// A node's part in the modes whose ranks work together.
#pragma once

#include "run/runner.h"

// Waits for the other nodes where the step spans them. NULL when the step has no more for this
// node.
const struct group *group_next(struct runner *runner, const struct step *step, long taken);
// SuperBench's and the launchers' variables, for any mode.
void launch_add_variables(const struct runner *runner, const struct launch *launch,
                          text_list *environment);
// Where mpirun starts the ranks, turns `child` into the seat that its rank takes.
void launch_seat(const struct runner *runner, const struct launch *launch, struct child *child);

// Call it with the runner, now and then, while a step runs.
void group_tend(void *context);

// {"ranks": [...], "hosts": [...], ...}: the order that starts a group, less this node's place.
json_object *group_to_json(const struct group *group, const integer_list *ranks);
// Has the same text for the same hosts.
const char *group_signature(struct arena *arena, const text_list *names);
