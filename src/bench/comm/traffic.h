// How much each rank sends to each other in alltoallv.
#pragma once

#include "base/arena.h"
#include "device/collective.h"

struct traffic {
    double spread;      // 0 even; 1 in proportion to the distance between ranks
    size_t dimension;   // of the matrix, or 0
    number_list matrix; // bytes; a row sends to a column
};

// From the variables NCCL_TESTS_ALLTOALLV_*.
bool traffic_read(struct arena *arena, struct traffic *traffic, struct error *error);
// The most bytes that a rank sends or receives, when `total` is asked for.
size_t traffic_busiest(const struct traffic *traffic, size_t ranks, size_t total);
// One rank's blocks, sent and received.
void traffic_lay_out(struct arena *arena, const struct traffic *traffic, size_t rank, size_t ranks,
                     size_t total, size_t element_bytes, struct uneven_blocks blocks[2]);
