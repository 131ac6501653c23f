// The criteria of rule files: a small part of Python's expressions, parsed and never executed.
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { CRITERIA_MAX_BYTES = 4096, CRITERIA_MAX_DEPTH = 64 };

// What an earlier rule stores for one node: its count of violations, or its metrics' values.
struct stored {
    const char *rule;
    bool holds_values;
    text_list metrics;
    double *values; // NaN where missing
    double count;
};

typedef LIST(struct stored) stored_list;

struct criteria;

// With `stored`, the lambda's parameter is the map of those rules; without, a number.
// The rules are read again at each evaluation, so they must stay where they are.
const struct criteria *criteria_parse(struct arena *arena, const char *text,
                                      const stored_list *stored, struct error *error);
// False if it needs a missing value; true if it divides by zero.
bool criteria_violated(const struct criteria *criteria, double argument);
