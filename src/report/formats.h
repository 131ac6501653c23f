// The values of -o.
#pragma once

#include <stdio.h>

#include "base/json.h"

extern const char *const format_names[];

void print_formatted(struct arena *arena, FILE *out, json_object *value, const char *format);
