// Reads one entry of a benchmark's `modes`, and the kinds of value that the rest of a config
// shares.
#pragma once

#include "run/config.h"

bool read_mode(const struct node *node, struct mode *mode, struct error *error);
// A NULL node leaves the number as it is.
bool read_number(const struct node *node, const char *key, enum node_kind kind, double least,
                 double most, double *number, struct error *error);
bool check_environment(const struct node *env, struct error *error);
