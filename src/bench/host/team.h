// Threads pinned to cores, which do each task together.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "node/topology.h"

struct team;

// One member for each of `processors`.
struct team *team_start(struct arena *scope, const struct topology *topology,
                        const integer_list *processors, struct error *error);
size_t team_size(const struct team *team);
// Returns the seconds from the first member's start to the last one's end.
double team_run(struct team *team, void (*task)(void *state, size_t member), void *state);
