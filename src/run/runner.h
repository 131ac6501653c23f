// Carries out a plan on this machine.
#pragma once

#include "base/console.h"
#include "base/process.h"
#include "run/directory.h"

struct runner {
    struct arena *arena;
    struct console *console;
    struct supervisor *supervisor;
    struct directory *directory; // NULL to write no files
    double stall_timeout;
    double last_start; // by clock_seconds: no step starts later; 0 for no limit
    bool force;        // load busy GPUs too
    struct inventory inventory;
    struct plan plan;

    text_list withdrawn;      // GPUs that hung or gave wrong data; later tests leave them out
    struct error first_error; // of the files; the run goes on without them
};

// A driver that hangs or crashes leaves its GPUs listed as faulty.
bool runner_take_inventory(struct runner *runner, struct inventory *inventory, struct error *error);
// Gives every launch a result, whatever happens.
void runner_run(struct runner *runner);
// Runs each doubted launch again, with those that ran beside it, unless another job has since come
// to its GPU. Returns whether any was waiting for that.
bool runner_repeat_doubted(struct runner *runner);
