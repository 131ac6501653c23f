// Gives each distinct name a number, in order of first sight.
#pragma once

#include "base/arena.h"

enum { NO_NAME = -1 };

// Starts as {arena}.
struct names {
    struct arena *arena;
    text_list list;
    struct lh_table *numbers;
};

long names_find(const struct names *names, const char *name);
// Keeps a copy of a new name.
size_t names_add(struct names *names, const char *name);
