// Decides how often to repeat a piece of work, and turns the repeats into one number.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// Some iterations, timed as a whole.
struct window {
    double seconds;
    double clock_mhz; // 0 when unknown
    double lasted;    // where `seconds` is that of a sample from a longer stretch
};

struct sampler {
    bool (*take)(void *state, long iterations, struct window *window, struct error *error);
    void *state;
};

// Counts that the user set are obeyed. A negative count leaves the choice to the harness.
struct loop_counts {
    long warmup, timed; // iterations
    long per_window;
    long windows; // timed ones, in place of `timed`; 0 too leaves the choice
};

#define FREE_LOOP_COUNTS ((struct loop_counts){-1, -1, -1})

struct pace {
    double window_seconds;
    long most_per_window; // 0 for no limit
    double rest_ratio;    // idle time before a window, over the window's length
    double precision;     // wanted half-width of the median's interval, as a share of it
    double time_cap;      // seconds
    size_t least_windows;
    double least_warmup;     // seconds, on top of the time cap
    size_t least_when_noisy; // windows, even past the time cap
    // Where other users can only slow the work: windows far slower than the fastest run of this
    // many are left out. 0 takes them all.
    size_t quiet_stretch;
};

struct harness {
    struct loop_counts counts;
    struct pace pace;
    long effort; // take this many times the windows that would have sufficed
    void (*before_window)(void *context, double expected_seconds); // each but the first
    void *context;
    double doubtful_seconds; // an iteration slower than this lengthens the time cap by half; 0 for
                             // never
};

// All in seconds for one iteration.
struct measurement {
    double median, low, high;
    double spread;       // of the middle three fifths, as a share of the median
    number_list samples; // in the order taken
    double clock_mhz;    // 0 when unknown
    bool settled;        // whether the interval reached the wanted precision
};

// Runs one iteration first, which is never timed and counts towards the warm-up.
bool measure(struct arena *arena, const struct harness *harness, struct sampler sampler,
             struct measurement *measurement, struct error *error);

// For work that is long enough to be its own average, and that the caller has timed itself.
struct measurement measurement_of_runs(struct arena *arena, number_list seconds);
