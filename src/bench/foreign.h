// The metrics of SuperBench's benchmarks that assay does not run, so that their results can be
// judged.
#pragma once

#include "bench/benchmark.h"

// Each has only a name, needs and metrics. The last has no name, and describes every model.
extern const struct benchmark foreign_benchmarks[];
