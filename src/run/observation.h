// What the monitor saw during one step.
#pragma once

#include "base/json.h"

// Starts as {0}. The objects have the samples' keys, and are NULL until one comes.
struct observation {
    json_object *most, *least, *sums, *last;
    text_list lines; // of monitor.jsonl
    double next_line;
};

// Every sample counts towards the figures; one in each `interval` seconds becomes a line.
void observation_add(struct arena *arena, struct observation *observation, json_object *sample,
                     double interval);
// Folds the step into SuperBench's monitor/ keys.
void observation_summarise(const struct observation *observation, json_object *summary);
