// Times and verifies the rows of one program, as nccl-tests does.
#pragma once

#include "bench/comm/programs.h"
#include "bench/comm/traffic.h"
#include "bench/comm/world.h"

struct trial_settings {
    size_t least_bytes, most_bytes, step_bytes;
    long step_factor, iterations, aggregated, warm_ups, cycles, checks, blocking, average,
        misalignment;
    enum datum type;          // DATA for all
    enum reduction reduction; // REDUCTIONS for all
    long root;                // -1 for all
    bool only_in_place;
    struct traffic traffic;
};

struct half {
    double seconds; // of one call; NaN when it was left out
    double failed;  // checks, over all ranks
    double wrong;   // elements, over all ranks; NaN when unchecked
};

struct trial {
    struct arena *arena;
    struct world *world;
    struct trial_settings settings;
    // Gets each row, out of place and in place, on every rank.
    void (*take_row)(void *context, const struct row *row, const struct half halves[2]);
    void *context;

    char *buffers[2];

    struct half *shared;
    uint64_t seed;
    int complaints;
};

// Lowers most_bytes to what fits, and takes the memory.
bool trial_open(struct trial *trial, struct error *error);
bool trial_can_run(const struct trial *trial, const struct program *program, struct error *error);
bool trial_run(struct trial *trial, const struct program *program, struct error *error);
