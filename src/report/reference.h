// Help and reference pages, made from the option and metric tables.
#pragma once

#include <stdio.h>

#include "bench/benchmark.h"

void print_options(struct arena *arena, FILE *out, const struct option_spec *specs, bool markdown);
void print_benchmark(struct arena *arena, FILE *out, const struct benchmark *benchmark,
                     bool markdown);
