// The files under nodes/<node>, whoever writes them: the node itself, or a controller for it.
#pragma once

#include "base/json.h"

enum placing {
    PLACE_OVER,   // replaces the file
    PLACE_AFTER,  // is added to its end
    PLACE_AFRESH, // is the first in a folder whose earlier contents are moved aside
};

// Refuses a path that could lead out of the node's folder.
bool node_file_store(const char *node_path, const char *path, const char *text,
                     enum placing placing, struct error *error);
// Renames what is at `path` to <path>.bak<N>.
bool directory_move_aside(struct arena *arena, const char *path, struct error *error);
// Calls `take` with each result that the run left in the node's folder, the older of a launch
// first.
void node_files_visit(const char *node_path, const char *run,
                      void (*take)(void *context, json_object *result), void *context);
// The newest of them that are whole: {launch: result}.
json_object *node_files_of_run(struct arena *arena, const char *node_path, const char *run);
