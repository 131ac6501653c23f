// A result as SuperBench's files hold it.
#pragma once

#include "results/result.h"

enum { RESULTS_FORMAT = 1, NO_SUFFIX = -1 };

// The array of results.json. Samples go into it, or into `raw_log` when that is not NULL.
json_object *result_file_json(const struct result *result, json_object *raw_log);

// Adds the keys <name>[/<run>]/<metric>[:<suffix>] to a node's summary. A NULL name is left out.
void summary_add(json_object *summary, const char *name, const struct result *result, long suffix);
const char *summary_key(struct arena *arena, const char *name, const struct result *result,
                        const struct reading *reading, long suffix);

// These take the one object of a results.json. A result is not whole if it was cut short, or
// something stood in its way.
bool result_file_is_whole(const json_object *json);
void result_from_file(struct arena *arena, const json_object *json, struct result *result);
