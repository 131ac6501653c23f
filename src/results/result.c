#include "results/result.h"

#include <sys/param.h>

static const char *const outcome_names[] = {
    "passed",  "unsupported",    "no library", "unavailable",    "interrupted",
    "refused", "timed out",      "failed",     "driver trouble", "crashed",
    "hung",    "hardware error", "wrong data"};
static const char *const resource_names[] = {"cores",
                                             "matrix",
                                             "library",
                                             "library call",
                                             "stacked memory",
                                             "graphics memory",
                                             "sustained",
                                             "host link",
                                             "shared host link",
                                             "peer link",
                                             "link latency",
                                             "launch",
                                             "host memory",
                                             "host latency",
                                             "processor",
                                             "disk",
                                             "nic",
                                             "collective",
                                             "model",
                                             "other",
                                             "none"};
_Static_assert(COUNT_OF(resource_names) == RESOURCE_NONE + 1, "a name for each resource");

enum outcome outcome_of_error(enum error_kind kind) {
    static const enum outcome outcomes[] = {
        [ERROR_FAILED] = OUTCOME_FAILED,
        [ERROR_REFUSED] = OUTCOME_REFUSED,
        [ERROR_UNSUPPORTED] = OUTCOME_UNSUPPORTED,
        [ERROR_UNAVAILABLE] = OUTCOME_UNAVAILABLE,
        [ERROR_NO_LIBRARY] = OUTCOME_NO_LIBRARY,
        [ERROR_WRONG_DATA] = OUTCOME_WRONG_DATA,
        [ERROR_NODE_SOFTWARE] = OUTCOME_NODE_SOFTWARE,
        [ERROR_HARDWARE] = OUTCOME_HARDWARE,
        [ERROR_FROZEN] = OUTCOME_HUNG,
    };
    return outcomes[kind];
}

const char *outcome_name(enum outcome outcome) {
    return outcome_names[outcome];
}

enum outcome result_outcome(const struct result *result) {
    enum outcome gravest = OUTCOME_UNSUPPORTED;
    FOR_EACH (problem, result->problems)
        gravest = MAX(gravest, problem->outcome);
    return gravest == OUTCOME_UNSUPPORTED && result->readings.count ? OUTCOME_PASSED : gravest;
}

int result_return_code(const struct result *result) {
    static const int codes[] = {
        [OUTCOME_PASSED] = 0,       [OUTCOME_UNSUPPORTED] = 34,  [OUTCOME_NO_LIBRARY] = 31,
        [OUTCOME_UNAVAILABLE] = 35, [OUTCOME_INTERRUPTED] = 124, [OUTCOME_REFUSED] = 1,
        [OUTCOME_TIMED_OUT] = 124,  [OUTCOME_FAILED] = 32,       [OUTCOME_CRASHED] = 4,
        [OUTCOME_HUNG] = 124,       [OUTCOME_WRONG_DATA] = 3,    [OUTCOME_NODE_SOFTWARE] = 35,
        [OUTCOME_HARDWARE] = 32,
    };
    return codes[result_outcome(result)];
}

const char *problem_text(struct arena *arena, const struct problem *problem) {
    const struct subject *subject = &problem->subject;
    const char *text = problem->why;
    if (subject->what)
        text = arena_printf(arena, "%s: %s", subject->what, text);
    if (subject->peer)
        return arena_printf(arena, "%s and %s: %s", subject->part, subject->peer, text);
    return subject->part ? arena_printf(arena, "%s: %s", subject->part, text) : text;
}

void subject_to_json(const struct subject *subject, json_object *json) {
    json_put_text(json, "what", subject->what);
    json_put_text(json, "part", subject->part);
    json_put_text(json, "peer", subject->peer);
}

struct subject subject_from_json(struct arena *arena, const json_object *json) {
    return (struct subject){json_text_at(arena, json, "what"), json_text_at(arena, json, "part"),
                            json_text_at(arena, json, "peer")};
}

json_object *reading_to_json(const struct reading *reading) {
    json_object *json = json_object_new_object();
    json_put_text(json, "metric", reading->metric);
    json_put_integer(json, "run", reading->run);
    json_put_number(json, "value", reading->value);
    json_put_text(json, "unit", reading->unit);
    json_put_text(json, "better", reading->lower_is_better ? "lower" : "higher");
    if (reading->reduces_to_max)
        json_put_text(json, "reduce", "max");
    subject_to_json(&reading->subject, json);
    json_put_text(json, "resource", resource_names[reading->resource]);
    json_put_known(json, "ceiling", reading->ceiling);
    json_put_known(json, "least_ceiling", reading->least_ceiling);
    json_put_known(json, "clock_mhz", reading->clock_mhz);
    json_put_known(json, "rated_mhz", reading->rated_mhz);
    json_put_text(json, "remark", reading->remark);
    json_put_text(json, "filed_under", reading->filed_under);
    if (reading->sample_count) {
        json_put_number(json, "low", reading->low);
        json_put_number(json, "high", reading->high);
        json_put_flag(json, "settled", reading->settled);
        json_put_integer(json, "sample_count", reading->sample_count);
        json_put(json, "samples", json_numbers(&reading->samples));
    }
    if (reading->timeline.count) {
        json_put(json, "timeline", json_numbers(&reading->timeline));
        json_put_number(json, "timeline_seconds", reading->timeline_seconds);
    }
    return json;
}

struct reading reading_from_json(struct arena *arena, const json_object *json) {
    return (struct reading){
        .metric = json_text_at(arena, json, "metric"),
        .unit = json_text_at(arena, json, "unit"),
        .run = json_integer_at(json, "run"),
        .value = json_number_at(json, "value"),
        .lower_is_better = json_choice_at(json, "better", (const char *[]){"higher", "lower"}, 2),
        .reduces_to_max = json_flag_at(json, "reduce"),
        .subject = subject_from_json(arena, json),
        .resource = json_choice_at(json, "resource", resource_names, COUNT_OF(resource_names)),
        .low = json_number_at(json, "low"),
        .high = json_number_at(json, "high"),
        .sample_count = json_integer_at(json, "sample_count"),
        .settled = json_flag_at(json, "settled"),
        .ceiling = json_number_at(json, "ceiling"),
        .least_ceiling = json_number_at(json, "least_ceiling"),
        .clock_mhz = json_number_at(json, "clock_mhz"),
        .rated_mhz = json_number_at(json, "rated_mhz"),
        .remark = json_text_at(arena, json, "remark"),
        .filed_under = json_text_at(arena, json, "filed_under"),
        .samples = json_numbers_at(arena, json, "samples"),
        .timeline = json_numbers_at(arena, json, "timeline"),
        .timeline_seconds = json_number_at(json, "timeline_seconds"),
    };
}

json_object *problem_to_json(const struct problem *problem) {
    json_object *json = json_object_new_object();
    json_put_text(json, "outcome", outcome_names[problem->outcome]);
    subject_to_json(&problem->subject, json);
    json_put_text(json, "why", problem->why);
    return json;
}

struct problem problem_from_json(struct arena *arena, const json_object *json) {
    const char *why = json_text_at(arena, json, "why");
    return (struct problem){json_choice_at(json, "outcome", outcome_names, COUNT_OF(outcome_names)),
                            subject_from_json(arena, json), why ? why : "no reason given"};
}
