// The config that `check` writes for a node.
#pragma once

#include "node/inventory.h"

enum level { LEVEL_QUICK, LEVEL_STANDARD, LEVEL_DEEP };
extern const char *const level_names[];

// As YAML, which `assay run` takes too.
const char *check_config_text(struct arena *arena, const struct inventory *inventory,
                              enum level level);
