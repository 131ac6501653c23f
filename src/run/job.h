// The controller's end of one worker: what it is told, and what its answers and its end mean.
#pragma once

#include "base/console.h"
#include "base/process.h"
#include "run/directory.h"

struct job {
    struct arena *arena;
    struct console *console;
    const struct directory *directory; // may be NULL
    const char *title;
    const char *part; // blamed when the worker names none
    struct result *result;
    // For the messages that only some jobs get; optional.
    void (*on_message)(struct job *job, const json_object *message);
    void (*on_end)(struct job *job);
    void *context;

    struct subject doing;
    bool done;
    char last_words[256];
};

// Sets `child` up to do the job. `script` may be NULL.
void job_prepare(struct job *job, struct child *child, const char *script, const char *kind,
                 json_object *request);
