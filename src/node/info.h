// SuperBench's sys_info.json, from what any user may read, with a map of GPUs, NICs and NUMA nodes.
#pragma once

#include "node/health.h"

json_object *node_info(struct arena *arena, const struct inventory *inventory,
                       const json_object *snapshot);

// {"gpus": [...], "nics": [...]}, each with its address, NUMA node and processors. A GPU also has
// its nearest NICs, and what lies between it and them.
json_object *device_map(struct arena *arena, const struct inventory *inventory,
                        const json_object *snapshot);
// lscpu's counts.
void describe_processors(struct arena *arena, json_object *cpu);
