// The ranks of a run, under a deadline from set-up to close. When no step ends in time, the ranks
// that hold up the rest are named, and the process exits with status 1.
#pragma once

#include <pthread.h>

#include "base/arena.h"
#include "device/collective.h"

struct member {
    char host[64];
    int process, colour;
    size_t spare_bytes; // of the host's memory, for this rank
};

struct world {
    const struct collective_backend *backend;
    struct collective_world place;
    double timeout;
    struct member *members;
    index_list group; // this rank's, as ranks of the world
    int group_rank;

    // For the watching thread.
    pthread_t watcher;
    _Atomic long step;
    pthread_mutex_t may_ask;
    _Atomic bool is_known, has_ended;
    const char *_Atomic doing;
};

// Long work between two steps raises this, to show that it is no hang.
extern _Atomic long world_pulse;

// Reads NCCL_TESTS_SPLIT and NCCL_TESTS_SPLIT_MASK.
bool world_colour(int rank, int *colour, struct error *error);
// `world` has its backend and timeout.
bool world_open(struct arena *arena, struct world *world, struct error *error);
// Only when all ranks do: one that fails alone just exits, and its launcher ends the rest.
void world_close(struct world *world);
// Every rank takes the same steps.
static inline void world_step(struct world *world) {
    world->step++;
}
// "rank 3 on n2"
const char *world_title(struct arena *arena, const struct world *world, size_t rank);
