// Work that may never return, such as a question to a driver, on a thread of its own.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct errand;

// The work gets a copy of `state`, which outlives the caller if the work does.
struct errand *errand_start(void (*work)(void *state), const void *state, size_t size);
// Waits until `deadline`, by clock_seconds. If the work has ended, copies its state back and frees
// the errand. If not, the errand may be asked again, or left.
bool errand_collect(struct errand *errand, double deadline, void *state);
// The copy, while the work goes on.
const void *errand_state(const struct errand *errand);
