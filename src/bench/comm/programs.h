// nccl-tests' programs: their sizes, their buffers, and where each received element comes from.
#pragma once

#include "device/collective.h"

struct program {
    const char *name;
    enum collective kind;
    bool sends_blocks, receives_blocks; // one for each rank, or a single one
    bool has_root, shows_reduction;
    enum { BUS_ONCE, BUS_TO_OTHERS, BUS_THERE_AND_BACK } bus;
    bool is_hypercube;
};

extern const struct program programs[];                           // up to one without a name
extern const char *const datum_names[], *const reduction_names[]; // each ends in "all" and NULL

// One row of a table, as one rank of a group has it.
struct row {
    const struct program *program;
    struct exact_case data;
    int rank, root;
    size_t count; // of one block

    // Of alltoallv.
    struct uneven_blocks uneven[2];
    size_t busiest_bytes;
};

static inline bool program_reduces(const struct program *program) {
    return program->kind <= COLLECTIVE_REDUCE_SCATTER;
}

// It has no form in place.
static inline bool program_is_uneven(const struct program *program) {
    return program->kind == COLLECTIVE_UNEVEN_ALL_TO_ALL;
}

size_t row_count_for(const struct row *row, size_t requested_bytes);
size_t row_bytes(const struct row *row);
size_t row_sent(const struct row *row);
// 0 on a rank that is to receive nothing.
size_t row_received(const struct row *row);
// In GB/s.
double row_algorithm_bandwidth(const struct row *row, double seconds);
double row_bus_bandwidth(const struct row *row, double seconds);

// In place when the buffers are the same.
struct collective_call row_call(const struct row *row, char *send, char *receive);
bool row_perform(const struct row *row, const struct collective_backend *backend,
                 const struct collective_call *call, struct error *error);

struct origin {
    int rank; // -1 for a reduction
    size_t index;
};

struct origin row_origin(const struct row *row, size_t index);
// The `index` of the origin that an element of this rank's input is.
size_t row_own_index(const struct row *row, size_t index);
