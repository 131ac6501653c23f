// Workers and their controller speak JSON Lines: {"assay": <version>, "<kind>": <body>}.
#pragma once

#include <stdio.h>

#include "base/json.h"

// These two take over `body`.
const char *message_line(struct arena *arena, const char *kind, json_object *body);
void message_send(FILE *channel, const char *kind, json_object *body);

// NULL when the line is no message of this version.
json_object *message_parse(struct arena *arena, const char *line);
