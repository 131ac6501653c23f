// What one launch of one benchmark produced.
#pragma once

#include <time.h>

#include "base/json.h"

// The piece of hardware whose speed a metric shows.
enum resource {
    RESOURCE_CORES,        // a GPU's ordinary arithmetic
    RESOURCE_MATRIX,       // its tensor and FP64 units, on work whose healthy speed is well known
    RESOURCE_LIBRARY,      // its other work, whose speed also rests on the library's version
    RESOURCE_LIBRARY_CALL, // its small operations, which vary more from chip to chip
    RESOURCE_STACKED_MEMORY,
    RESOURCE_GRAPHICS_MEMORY,
    RESOURCE_SUSTAINED, // a GPU under its power cap, and hot
    RESOURCE_HOST_LINK,
    RESOURCE_SHARED_HOST_LINK, // with every GPU copying at once
    RESOURCE_PEER_LINK,
    RESOURCE_LINK_LATENCY,
    RESOURCE_LAUNCH,
    RESOURCE_HOST_MEMORY,
    RESOURCE_HOST_LATENCY,
    RESOURCE_PROCESSOR,
    RESOURCE_DISK,
    RESOURCE_NIC,
    RESOURCE_COLLECTIVE,
    RESOURCE_MODEL,
    RESOURCE_OTHER, // a speed, of we know not what
    RESOURCE_NONE,
};

// What was being done, and to which part: "gpu3", "numa0", or NULL for the node.
struct subject {
    const char *what, *part, *peer;
};

// In a reading, 0 and NULL stand for unknown.
struct reading {
    const char *metric, *unit;
    long run;
    double value;
    bool lower_is_better, reduces_to_max;

    struct subject subject; // `what` is the same for readings that can be compared
    enum resource resource;
    double low, high; // the median's 95% interval
    number_list samples;
    long sample_count; // `samples` may hold fewer
    bool settled;
    double ceiling, clock_mhz, rated_mhz;
    double least_ceiling;    // where the ceiling is in doubt, the lowest that it may be
    const char *remark;      // something seen that would explain a low value
    const char *filed_under; // in the summary, in place of its benchmark's name
    // Its course over time, at even steps; a step with no sample is NaN.
    number_list timeline;
    double timeline_seconds;
};

// From the mildest to the gravest.
enum outcome {
    OUTCOME_PASSED,
    OUTCOME_UNSUPPORTED, // the hardware has no such feature
    OUTCOME_NO_LIBRARY,
    OUTCOME_UNAVAILABLE,
    OUTCOME_INTERRUPTED,
    OUTCOME_REFUSED,
    OUTCOME_TIMED_OUT, // still working when the user's time limit came
    OUTCOME_FAILED,
    OUTCOME_NODE_SOFTWARE,
    OUTCOME_CRASHED,
    OUTCOME_HUNG, // from here on, one occurrence convicts
    OUTCOME_HARDWARE,
    OUTCOME_WRONG_DATA,
};

struct problem {
    enum outcome outcome;
    struct subject subject;
    const char *why;
};

struct result {
    const char *name;
    long run_count;
    time_t started, ended;
    LIST(struct reading) readings;
    LIST(struct problem) problems;
    text_list libraries;
};

enum outcome outcome_of_error(enum error_kind kind);
const char *outcome_name(enum outcome outcome);
// The gravest problem's. Features that the hardware lacks count only if nothing was measured.
enum outcome result_outcome(const struct result *result);
// SuperBench's code for the outcome.
int result_return_code(const struct result *result);
// "gpu1 and gpu2: <what>: <why>"
const char *problem_text(struct arena *arena, const struct problem *problem);

void subject_to_json(const struct subject *subject, json_object *json);
struct subject subject_from_json(struct arena *arena, const json_object *json);
json_object *reading_to_json(const struct reading *reading);
struct reading reading_from_json(struct arena *arena, const json_object *json);
json_object *problem_to_json(const struct problem *problem);
struct problem problem_from_json(struct arena *arena, const json_object *json);
