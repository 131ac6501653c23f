#include "judge/baseline.h"

#include "base/file.h"
#include "base/options.h"
#include "base/text.h"
#include "judge/series.h"
#include "measure/statistics.h"

json_object *baseline_read(struct arena *arena, const char *path, struct error *error) {
    size_t size = 0;
    const char *text = file_read(arena, path, 64 << 20, &size, error);
    if (!text)
        return NULL;
    json_object *baseline = json_parse_flat(text, size, error);
    if (!baseline)
        error_add_context(error, "%s", path);
    return baseline ? json_owned(arena, baseline) : NULL;
}

// NaN for what is no number.
static double number_of(json_object *value) {
    double number = NAN;
    if (json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double))
        return json_object_get_double(value);
    return json_object_is_type(value, json_type_string) &&
                   text_to_number(json_object_get_string(value), &number)
               ? number
               : (double)NAN;
}

bool baseline_find(const json_object *baseline, const char *metric, double *value,
                   struct error *error) {
    if (!baseline)
        return REFUSE(error, "%.300s needs a baseline; give one with --baseline-file", metric);
    struct arena scope = {0};
    const char *colon = strrchr(metric, ':');
    const char *shorter =
        arena_printf(&scope, "%.*s",
                     (int)(colon ? (size_t)(colon - metric) : metric_entry_length(metric)), metric);
    json_object *found = NULL;
    bool known = json_object_object_get_ex(baseline, metric, &found) ||
                 json_object_object_get_ex(baseline, shorter, &found);
    arena_release(&scope);
    *value = number_of(found);
    if (!known)
        return REFUSE(error, "the baseline has no value for %.300s", metric);
    return (*value > 0 && isfinite(*value)) ||
           REFUSE(error, "the baseline of %.300s is %.40s; it must be a positive number", metric,
                  json_line(found));
}

// Moves those that violate nothing to the front, and returns their count.
static size_t keep_fitting(const struct rule *rule, double *values, size_t count,
                           double reference) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (!criteria_violated(rule->criteria, rule->function == RULE_VARIANCE
                                                   ? (value - reference) / reference
                                                   : value)) {
            values[i] = values[kept];
            values[kept++] = value;
        }
    }
    return kept;
}

// Returns the mean of what the rule leaves in `values`.
static double clean(const struct rule *rule, number_list *values, bool *restarted) {
    size_t kept = values->count, before = 0;
    double mean = 0;
    do {
        before = kept;
        mean = mean_of(values->items, kept);
        if (mean != 0)
            kept = keep_fitting(rule, values->items, kept, mean);
    } while (kept < before && 2 * kept >= values->count);
    *restarted = 2 * kept < values->count;
    if (*restarted) { // outliers pulled the mean so far that the healthy values were dropped
        double median = quantile_of(values->items, values->count, 0.5);
        kept = median != 0 || rule->function != RULE_VARIANCE
                   ? keep_fitting(rule, values->items, values->count, median)
                   : 0;
        if (!kept)
            values->items[kept++] = median;
        mean = mean_of(values->items, kept);
    }
    values->count = kept;
    return mean;
}

struct maker {
    struct arena *arena;
    const struct baseline_request *request;
    json_object *entries;
    text_list *warnings;
    struct error *error;
};

static bool selects_series(struct maker *maker, struct rule *rule, const struct series *series,
                           bool *selected) {
    if (!rule_selects(rule, series->name, selected, maker->error))
        return false;
    FOR_EACH (metric, series->metrics)
        if (!*selected && !rule_selects(rule, maker->request->fleet->metrics.list.items[*metric],
                                        selected, maker->error))
            return false;
    return true;
}

// Leaves `value` NaN for a series that gets no entry.
static bool value_of(struct maker *maker, struct arena *scope, const struct series *series,
                     double *value) {
    const rule_list *rules = maker->request->diagnosis_rules;
    number_list values = series_values(scope, maker->request->fleet, series);
    *value = values.count && !rules->count ? mean_of(values.items, values.count) : (double)NAN;
    FOR_EACH (rule, *rules) {
        bool selected = false, restarted = false;
        if (rule->function < RULE_MULTI && !selects_series(maker, rule, series, &selected))
            return false;
        if (selected && values.count)
            *value = clean(rule, &values, &restarted);
        if (restarted)
            LIST_ADD(maker->arena, *maker->warnings,
                     arena_printf(maker->arena,
                                  "rule %s would drop most values of %s, so it was applied once, "
                                  "against their median",
                                  rule->key->text, series->name));
    }
    return true;
}

static void add_entry(struct maker *maker, const char *name, double value) {
    long digits = maker->request->digits;
    double rounded = round_to_show(value, digits == OPTION_UNSET ? 2 : digits);
    if (digits == OPTION_UNSET && fabs(rounded - value) > 0.001 * fabs(value))
        rounded = round_figure(value);
    json_put_number(maker->entries, name, strstr(name, "deterministic") ? value : rounded);
}

static bool add_series(struct maker *maker, const struct series *series, bool by_own_names) {
    struct arena scope = {0};
    double value = NAN;
    bool fine = value_of(maker, &scope, series, &value);
    arena_release(&scope);
    if (fine && !isnan(value)) {
        if (!by_own_names)
            add_entry(maker, series->name, value);
        else
            FOR_EACH (metric, series->metrics)
                add_entry(maker, maker->request->fleet->metrics.list.items[*metric], value);
    }
    return fine;
}

static json_object *sorted_by_key(struct arena *arena, json_object *entries) {
    text_list keys = {0};
    json_object_object_foreach (entries, key, value) {
        (void)value;
        LIST_ADD(arena, keys, key);
    }
    text_list_sort_distinct(&keys);
    json_object *sorted = json_owned(arena, json_object_new_object());
    FOR_EACH (name, keys)
        json_put(sorted, *name, json_object_get(json_object_object_get(entries, *name)));
    return sorted;
}

json_object *baseline_make(struct arena *arena, const struct baseline_request *request,
                           text_list *warnings, struct error *error) {
    struct maker maker = {arena, request, json_owned(arena, json_object_new_object()), warnings,
                          error};
    // Rules that pool the same name share one series; those with a regular expression do not.
    struct series_set plain = {{arena}};
    FOR_EACH (rule, *request->summary_rules) {
        struct series_set own = {{arena}};
        if (!series_add_rule(rule->aggregation ? &own : &plain, request->fleet, rule, error))
            return NULL;
        FOR_EACH (series, own.series)
            if (!add_series(&maker, series, true))
                return NULL;
    }
    FOR_EACH (series, plain.series)
        if (!add_series(&maker, series, false))
            return NULL;
    if (request->old) {
        json_object_object_foreach (request->old, key, value)
            if (number_of(value) != -1 || !json_object_object_get(maker.entries, key))
                json_put(maker.entries, key, json_object_get(value));
    }
    if (!json_object_object_length(maker.entries)) {
        REFUSE(error, "the rules select no metric with a value, so the baseline would be empty");
        return NULL;
    }
    return sorted_by_key(arena, maker.entries);
}
