// Collective calls on any library. One process is one rank.
#pragma once

#include "base/error.h"
#include "device/kernels/exact.h"

enum { COLLECTIVE_INTERFACE = 1 }; // a module is built apart, so it says which it has

enum collective {
    COLLECTIVE_ALL_REDUCE,
    COLLECTIVE_REDUCE,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_BROADCAST,
    COLLECTIVE_ALL_GATHER,
    COLLECTIVE_GATHER,
    COLLECTIVE_SCATTER,
    COLLECTIVE_ALL_TO_ALL,
    COLLECTIVE_UNEVEN_ALL_TO_ALL,
    COLLECTIVE_EXCHANGE,
};

// In elements, by rank. `starts` ends with the total.
struct uneven_blocks {
    const int *counts, *starts;
};

// As in NCCL, a call is in place when the smaller buffer is the rank's own block of the larger.
struct collective_call {
    enum collective kind;
    void *send, *receive;
    size_t count; // of one block
    enum datum type;
    enum reduction reduction;
    int root;
    int to, from;                       // of an exchange
    const struct uneven_blocks *uneven; // sent, and received
};

struct collective_world {
    int rank, ranks, ranks_on_host;
    char library[100];
};

struct roll_answer {
    long step;   // from 1
    double idle; // seconds since it last made progress
};

// Only `call` is within a group. The rest span the world.
struct collective_backend {
    int interface;
    bool (*open)(struct collective_world *world, struct error *error);
    bool (*join_group)(int colour, struct error *error);
    bool (*call)(const struct collective_call *call, struct error *error);
    // Gives each rank every rank's bytes.
    bool (*share)(const void *own, void *all, size_t bytes, struct error *error);
    bool (*barrier)(struct error *error);
    // These two are for another thread. The first is true if anyone has asked. The second leaves
    // the answers of silent ranks as they were, and is false if the library allows no roll call.
    bool (*answer_roll)(struct roll_answer own);
    bool (*call_roll)(struct roll_answer *answers, double seconds);
    void (*close)(void);
};

// Loads the module for the MPI whose launcher started us.
const struct collective_backend *collective_load_mpi(struct error *error);
// Fails if the launcher has started more ranks than have found each other.
bool collective_check_world(const struct collective_world *world, struct error *error);
// As the launcher has it; 0 without one.
long collective_launched_rank(void);
