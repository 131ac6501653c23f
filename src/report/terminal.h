// Verdicts, results and plans, for people.
#pragma once

#include <stdio.h>

#include "results/verdict.h"
#include "run/plan.h"

void print_verdict(struct arena *arena, FILE *out, const struct node_verdict *verdict);
void print_readings(struct arena *arena, FILE *out, const struct result *result);
void print_plan(struct arena *arena, FILE *out, const struct plan *plan);
