// Fills a call's buffers, checks every element afterwards, and traces what is wrong.
#pragma once

#include "bench/comm/programs.h"

struct mistakes {
    size_t count, first;
    uint64_t found, expected; // at the first
    int source;               // a rank of the group, or -1 when none can be told
    bool is_missing;          // the source's part of a reduction
};

// No element of the output is right beforehand, unless it is also an input.
void verify_prepare(const struct row *row, const struct collective_call *call);
struct mistakes verify_result(const struct row *row, const void *received);
