// Regular expressions, with a bound on the work that one match may take.
#pragma once

#include "base/arena.h"
#include "base/error.h"

struct pattern;

struct pattern *pattern_compile(struct arena *arena, const char *expression, struct error *error);
// Whether the pattern matches from the first character on.
bool pattern_matches_start(struct pattern *pattern, const char *text);
