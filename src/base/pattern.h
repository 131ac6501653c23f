// Regular expressions, with a bound on the work that one match may take.
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { PATTERN_MAX_STEPS = 200000 };

struct pattern;

struct span {
    const char *start; // NULL for a group that took no part
    size_t length;
};

struct pattern *pattern_compile(struct arena *arena, const char *expression, struct error *error);
// Whether the pattern matches from the first character on.
bool pattern_matches_start(struct pattern *pattern, const char *text);
// Looks anywhere in the text. Fails if that takes too many steps.
bool pattern_search(struct pattern *pattern, const char *text, bool *found, struct error *error);

size_t pattern_group_count(const struct pattern *pattern);
// Of the last match, by number from 1 or by name.
struct span pattern_group(const struct pattern *pattern, size_t number);
struct span pattern_named_group(const struct pattern *pattern, const char *name);
