// The config that `check` writes for a node.
#pragma once

#include "node/inventory.h"

enum level { LEVEL_QUICK, LEVEL_STANDARD, LEVEL_DEEP };
extern const char *const level_names[];

struct check_config {
    const char *text;             // YAML, which `assay run` takes too
    text_list wanted, affordable; // keys: of the level, and of those the ones within the budget
    double least_budget;
};

// A budget of 0 seconds is none. `duration` is that of the burn; 0 leaves it to the level.
struct check_config check_config_make(struct arena *arena, const struct inventory *inventory,
                                      enum level level, double budget, double duration);
