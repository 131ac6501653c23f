// Sizes given as `start[:stop[:step]]`, where a step is F or xF to multiply and +D to add.
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { MOST_SHAPES = 100000 };

struct shape {
    long m, n, k;
};

typedef LIST(struct shape) shape_list;

bool range_expand(struct arena *arena, const char *range, long least, integer_list *values,
                  struct error *error);
// Adds each combination of `m,n,k`, with k changing fastest.
bool shapes_expand(struct arena *arena, const char *text, shape_list *shapes, struct error *error);
