// What one health check leaves for the next, so that a counter's rise can be seen.
#pragma once

#include "node/health.h"

enum { HEALTH_STATE_FORMAT = 1 };

struct health_state {
    const char *path;           // NULL when there is no place for it
    json_object *older, *newer; // snapshots of this boot, or NULL
    long acknowledged_sequence; // the kernel log up to here has been dealt with
    bool is_foreign;            // the user has named a file that is something else
};

// A NULL path means the usual one. A file of an earlier boot counts as none, and so does a
// damaged one.
void health_state_read(struct arena *arena, const char *path, struct health_state *state);
// The snapshot to hold `now` against: so old that a rise stays in view for an hour or two.
const json_object *health_state_earlier(const struct health_state *state, const json_object *now);
// With `acknowledge`, all that has happened so far is forgotten.
bool health_state_write(struct arena *arena, const struct health_state *state, json_object *now,
                        bool acknowledge, struct error *error);
