// The run directory, in SuperBench's layout.
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "run/node_files.h"
#include "run/plan.h"
#include "run/uplink.h"

enum log { LOG_RUN, LOG_LAUNCHES, LOG_WORKERS, LOG_COUNT };

struct directory {
    const char *path, *node_path, *node;
    const char *gpu_name; // for the summary, so that fleets can be sorted by model; may be NULL
    const json_object *settings; // likewise, so that an odd one shows
    bool flat;                   // as `exec` writes it: no nodes/ level and no summary
    FILE *logs[LOG_COUNT];
    struct uplink *uplink; // an agent writes nothing, and sends its files here
    struct text_stream unsent[LOG_COUNT];
};

// A NULL path means outputs/<date and time>.
const char *directory_make(struct arena *arena, const char *path, struct error *error);

struct directory *directory_open(struct arena *arena, const char *path, const struct config *config,
                                 bool flat, struct error *error);

struct directory *directory_open_uplink(struct arena *arena, struct uplink *uplink);
// The files at the top, for a run of any number of nodes. An earlier run's are moved aside.
bool directory_begin_run(struct arena *arena, const char *path, const struct node *config,
                         struct error *error);
// `path` is under the node's folder.
bool directory_put(const struct directory *directory, const char *path, const char *text,
                   enum placing placing, struct error *error);
void directory_send_logs(struct directory *directory);

// Does nothing when `directory` is NULL.
#define DIRECTORY_LOG(directory, log, level, ...)                                                  \
    directory_log(directory, log, __FILE_NAME__, __LINE__, level, __VA_ARGS__)
void directory_log(const struct directory *directory, enum log log, const char *file, int line,
                   const char *level, const char *format, ...)
    __attribute__((format(printf, 6, 7)));

// Writes the launch's results.json, and moves aside what its folder held.
bool directory_save_result(const struct directory *directory, const struct launch *launch,
                           struct error *error);
bool directory_save_second_result(const struct directory *directory, const struct launch *launch,
                                  struct error *error);
// Writes monitor.jsonl beside the first launch's results.
bool directory_save_observation(const struct directory *directory, const struct step *step,
                                struct error *error);
// Of the launches that have ended.
bool directory_save_summary(const struct directory *directory, const struct plan *plan,
                            struct error *error);
