// A verdict in the forms that monitoring systems read.
#pragma once

#include "results/verdict.h"

// The gravest thing that the verdict says, cause first, on one line of at most `width` bytes.
const char *verdict_headline(struct arena *arena, const struct node_verdict *verdict, size_t width);
// For node_exporter's text file collector. `snapshot` may be NULL.
bool prometheus_write(const char *path, const char *command, const struct node_verdict *verdict,
                      const json_object *snapshot, struct error *error);
