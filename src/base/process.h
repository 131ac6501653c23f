// Runs children, each in its own process group and under deadlines, and leaves none behind.
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum child_ending {
    CHILD_EXITED,
    CHILD_SIGNALLED,
    CHILD_TIMED_OUT,
    CHILD_STALLED,
    CHILD_INTERRUPTED,
    CHILD_NOT_STARTED,
};

struct child {
    text_list arguments;
    text_list environment; // NAME=value, over our own
    // Written to its standard input, which then stays open: end of file tells it that we died.
    const char *input;
    double timeout;       // seconds in all; 0 for no limit
    double stall_timeout; // seconds between two calls of child_made_progress
    void (*on_line)(struct child *child, const char *line, bool from_stderr);
    void (*on_end)(struct child *child);
    void *context;
    bool ends_with_input; // closing its input stops it more cleanly than a signal does

    enum child_ending ending;
    int status; // the exit status, the signal, or errno
    double started, stall_deadline, stall_allowance;
    struct watch *watch;
};

// Gives the child `patience` times its stall timeout from now.
void child_made_progress(struct child *child, double patience);

struct supervisor;

// From here until the arena's release, SIGINT, SIGTERM and SIGHUP end the children, not us.
struct supervisor *supervisor_open(struct arena *arena, struct error *error);
// Runs one child to its end.
void supervisor_run(struct supervisor *supervisor, struct child *child);
// For children that come and go. `arena` must last until supervisor_wait has returned.
void supervisor_start(struct supervisor *supervisor, struct arena *arena, struct child *child);
// Returns when no child is left. Calls `tick` ten times a second meanwhile.
void supervisor_wait(struct supervisor *supervisor, void (*tick)(void *context), void *context);
// Queues more input. With `lasting` it is not copied.
void child_send(struct child *child, const char *data, size_t size, bool lasting);
void child_stop(struct child *child);

// Runs one program to its end, and gives the lines that it printed. Fails with its last complaint.
bool supervisor_ask(struct supervisor *supervisor, struct arena *arena, text_list arguments,
                    const char *input, double timeout, text_list *lines, struct error *error);

// Runs the child until `scope` is released. It is heard while other children run.
void supervisor_keep_beside(struct supervisor *supervisor, struct arena *scope,
                            struct child *child);
// The signal that interrupted us, or 0.
int supervisor_interruption(struct supervisor *supervisor);
// The same as far as is known, for use while children are being waited for.
bool supervisor_was_interrupted(const struct supervisor *supervisor);

// Rises while the main thread waits for children, or for orders.
extern _Atomic long process_pulse;
