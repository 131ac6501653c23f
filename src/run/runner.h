// Carries out a plan on this machine.
#pragma once

#include "base/console.h"
#include "base/process.h"
#include "bench/plant.h"
#include "run/directory.h"

// This node's place among the hosts of a run. All zeros when it is alone.
struct place {
    struct uplink *uplink;
    long rank, nodes;
    const char *first_host;
    const char *finder; // as for mpirun_command
    bool contained;
};

struct runner {
    struct arena *arena;
    struct console *console;
    struct supervisor *supervisor;
    struct directory *directory; // NULL to write no files
    double stall_timeout;
    double last_start; // by clock_seconds: no step starts later; 0 for no limit
    bool force;        // load busy GPUs too
    struct place place;
    const char *run;            // names the run, across resumptions
    const json_object *earlier; // its results so far, by their launches' identities
    enum plant plant;
    const char *planted_part;
    struct inventory inventory;
    struct plan plan;

    double last_summary;
    double monitor_interval;
    struct step *current;
    const struct group *abandoned; // by its mpirun
    text_list withdrawn;           // GPUs that hung or gave wrong data; later tests leave them out
    struct error first_error;      // of the files; the run goes on without them
};

// The monitor watches each step until `scope` is released. An interval of 0 starts none.
void runner_start_monitor(struct runner *runner, struct arena *scope, double interval);
// Gives every launch a result, whatever happens.
void runner_run(struct runner *runner);
// Runs each doubted launch again, with those that ran beside it, unless another job has since come
// to its GPU. Returns whether any was waiting for that.
bool runner_repeat_doubted(struct runner *runner);
