// Verdicts on fleets, and comparisons, for the terminal.
#pragma once

#include <stdio.h>

#include "judge/compare.h"

void print_fleet_counts(FILE *out, const struct fleet_verdict *verdict);
void print_fleet_verdict(struct arena *arena, FILE *out, const struct fleet_verdict *verdict);
void print_comparison(struct arena *arena, FILE *out, const struct comparison *comparison);

json_object *fleet_verdict_to_json(const struct fleet_verdict *verdict);
json_object *comparison_to_json(const struct comparison *comparison);
