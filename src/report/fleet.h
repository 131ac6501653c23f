// Verdicts on fleets, and comparisons, for the terminal.
#pragma once

#include <stdio.h>

#include "judge/compare.h"

void print_fleet_counts(FILE *out, const struct fleet_verdict *verdict);
void print_fleet_verdict(struct arena *arena, FILE *out, const struct fleet_verdict *verdict);
void print_comparison(struct arena *arena, FILE *out, const struct comparison *comparison);

json_object *fleet_verdict_to_json(const struct fleet_verdict *verdict);
// The same, a node at a time. `write` takes over each value.
void fleet_verdict_write(FILE *out, const struct fleet_verdict *verdict,
                         void (*write)(FILE *out, json_object *value));
bool fleet_verdict_save(const char *path, const struct fleet_verdict *verdict, struct error *error);
json_object *comparison_to_json(const struct comparison *comparison);
