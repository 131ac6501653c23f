// Verdicts, results and plans, for people.
#pragma once

#include <stdio.h>

#include "base/console.h"
#include "results/verdict.h"
#include "run/plan.h"

void print_labelled(FILE *out, enum colour colour, const char *label, const char *text);
void print_status(struct arena *arena, FILE *out, const struct node_verdict *verdict);
// With the notes, and what was not checked.
void print_findings(struct arena *arena, FILE *out, const struct node_verdict *verdict,
                    const char *indent);
void print_verdict(struct arena *arena, FILE *out, const struct node_verdict *verdict);
void print_readings(struct arena *arena, FILE *out, const struct result *result);
void print_plan(struct arena *arena, FILE *out, const struct plan *plan);
