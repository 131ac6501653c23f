#pragma once

#include "device/kernels/arguments.h"

#define FOR_EACH_INDEX(i, count)                                                                   \
    for (uint64_t i = thread_in_grid(); i < (count); i += threads_in_grid())

// A block takes a tile of neighbouring items, TILE_ITEMS to a thread, so that each thread has
// several loads in flight. Item `j` is at `first + j x threads_in_block()`.
#define FOR_EACH_TILE(first, count)                                                                \
    for (uint64_t first = (thread_in_grid() - thread_in_block()) * TILE_ITEMS + thread_in_block(); \
         first < (count); first += threads_in_grid() * TILE_ITEMS)

// Sixteen bytes, the widest access that a thread can make.
struct __attribute__((aligned(16))) word_pair {
    uint64_t first, second;
};

struct __attribute__((aligned(16))) double_pair {
    double first, second;
};

// A thread gathers its own findings and touches the shared tally once.
DEVICE void hand_in(struct tally *shared, const struct tally *own) {
    if (own->wrong) {
        atomic_add(&shared->wrong, own->wrong);
        atomic_max(&shared->first_inverted, own->first_inverted);
        atomic_or(&shared->bits, own->bits);
    }
    if (own->digest)
        atomic_add(&shared->digest, own->digest);
}
