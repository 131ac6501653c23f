#include "results/files.h"
#include "base/text.h"

json_object *result_file_json(const struct result *result, json_object *raw_log) {
    json_object *file = json_object_new_array();
    json_object *json = json_append(file, json_object_new_object());
    int code = result_return_code(result);
    json_put_text(json, "name", result->name);
    json_put_text(json, "type", "micro");
    json_put_integer(json, "run_count", result->run_count);
    json_put_integer(json, "return_code", code);
    json_put_time(json, "start_time", result->started);
    json_put_time(json, "end_time", result->ended);
    json_object *raw = json_put(json, "raw_data", json_object_new_object());
    json_object *values = json_put(json, "result", json_object_new_object());
    json_object *reductions = json_put(json, "reduce_op", json_object_new_object());
    json_append(json_member(values, "return_code", json_object_new_array),
                json_object_new_int(code));
    json_put(reductions, "return_code", NULL);

    json_put_integer(json, "format", RESULTS_FORMAT);
    json_put_text(json, "outcome", outcome_name(result_outcome(result)));
    json_object *problems = json_put(json, "problems", json_object_new_array());
    FOR_EACH (problem, result->problems)
        json_append(problems, problem_to_json(problem));
    json_put(json, "libraries", json_texts(&result->libraries));
    json_object *readings = json_put(json, "readings", json_object_new_array());
    FOR_EACH (reading, result->readings) {
        json_object *details = json_append(readings, reading_to_json(reading));
        json_append(json_member(values, reading->metric, json_object_new_array),
                    json_number(reading->value));
        json_put(reductions, reading->metric,
                 reading->reduces_to_max ? json_object_new_string("max") : NULL);
        json_object *samples = json_object_get(json_object_object_get(details, "samples"));
        json_object_object_del(details, "samples");
        if (samples)
            json_append(
                json_member(raw_log ? raw_log : raw, reading->metric, json_object_new_array),
                samples);
    }
    return file;
}

static const char *key_of(struct arena *arena, const char *name, const char *metric, long suffix) {
    const char *key = name ? arena_printf(arena, "%s/%s", name, metric) : metric;
    return suffix == NO_SUFFIX ? key : arena_printf(arena, "%s:%ld", key, suffix);
}

const char *summary_key(struct arena *arena, const char *name, const struct result *result,
                        const struct reading *reading, long suffix) {
    const char *metric = result->run_count > 1
                             ? arena_printf(arena, "%ld/%s", reading->run, reading->metric)
                             : reading->metric;
    if (name && reading->filed_under)
        name = arena_printf(arena, "%s%s", reading->filed_under, name + strcspn(name, ":"));
    return key_of(arena, name, metric, reading->reduces_to_max ? NO_SUFFIX : suffix);
}

void summary_add(json_object *summary, const char *name, const struct result *result, long suffix) {
    struct arena scope = {0};
    json_put_integer(summary, key_of(&scope, name, "return_code", suffix),
                     result_return_code(result));
    FOR_EACH (reading, result->readings) {
        const char *key = summary_key(&scope, name, result, reading, suffix);
        if (!reading->reduces_to_max || reading->value > json_number_at(summary, key))
            json_put_number(summary, key, reading->value);
    }
    arena_release(&scope);
}

void result_from_file(struct arena *arena, const json_object *json, struct result *result) {
    FOR_EACH_ITEM (item, json_object_object_get(json, "readings")) {
        struct reading reading = reading_from_json(arena, item);
        if (reading.metric && reading.unit)
            LIST_ADD(arena, result->readings, reading);
    }
    FOR_EACH_ITEM (item, json_object_object_get(json, "problems"))
        LIST_ADD(arena, result->problems, problem_from_json(arena, item));
}

bool result_file_is_whole(const json_object *json) {
    struct arena scope = {0};
    bool whole = json_integer_at(json, "format") == RESULTS_FORMAT;
    FOR_EACH_ITEM (item, json_object_object_get(json, "problems")) {
        enum outcome outcome = problem_from_json(&scope, item).outcome;
        whole &= outcome != OUTCOME_INTERRUPTED && outcome != OUTCOME_UNAVAILABLE;
    }
    arena_release(&scope);
    return whole;
}
