#include "judge/series.h"

#include <stdlib.h>

#include "base/text.h"
#include "measure/statistics.h"

void series_add(struct series_set *set, const char *name, size_t metric) {
    struct arena *arena = set->names.arena;
    size_t index = names_add(&set->names, name);
    if (index == set->series.count)
        LIST_ADD(arena, set->series, (struct series){set->names.list.items[index]});
    index_list *metrics = &set->series.items[index].metrics;
    if (metrics->count && metric <= metrics->items[metrics->count - 1])
        FOR_EACH (known, *metrics)
            if (*known == metric)
                return;
    LIST_ADD(arena, *metrics, metric);
}

static const char *with_groups_starred(struct arena *arena, const struct pattern *matched,
                                       const char *name) {
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    for (size_t i = 1; i <= pattern_group_count(matched); i++) {
        struct span group = pattern_group(matched, i);
        if (group.start && group.start >= name) { // else it lies within an earlier one
            fprintf(out, "%.*s*", (int)(group.start - name), name);
            name = group.start + group.length;
        }
    }
    fputs(name, out);
    return text_stream_close(&stream, arena);
}

bool series_add_rule(struct series_set *set, const struct fleet *fleet, const struct rule *rule,
                     struct error *error) {
    struct arena *arena = set->names.arena;
    FOR_EACH (metric, rule->metrics) {
        const char *name = fleet->metrics.list.items[*metric];
        bool matched = false;
        if (rule->aggregation && !pattern_search(rule->aggregation, name, &matched, error))
            return FAIL_IN_RULE(rule, error);
        if (matched)
            name = with_groups_starred(arena, rule->aggregation, name);
        else if (rule->aggregates)
            name = arena_printf(arena, "%.*s", (int)metric_stem_length(name), name);
        series_add(set, name, *metric);
    }
    return true;
}

number_list series_values(struct arena *arena, const struct fleet *fleet,
                          const struct series *series) {
    number_list values = {0};
    FOR_EACH (metric, series->metrics)
        values.capacity += fleet->columns.items[*metric].count;
    values.items = NEW_ARRAY(arena, double, values.capacity);
    FOR_EACH (metric, series->metrics) {
        const struct column *column = &fleet->columns.items[*metric];
        for (size_t i = 0; i < column->count; i++)
            if (!isnan(column->values[i]))
                values.items[values.count++] = column->values[i];
    }
    return values;
}

double round_to_show(double value, long digits) {
    char text[400];
    snprintf(text, sizeof text, fabs(value) < 1 ? "%.*g" : "%.*f", (int)digits, value);
    return strtod(text, NULL);
}

static double statistic_of(const char *name, const number_list *values) {
    if (strcmp(name, "count") == 0)
        return (double)values->count;
    if (values->count < (text_equal(name, "std") ? 2 : 1))
        return NAN;
    if (text_equal(name, "std"))
        return deviation_of(values->items, values->count);
    if (text_equal(name, "mean"))
        return mean_of(values->items, values->count);
    return quantile_of(values->items, values->count,
                       *name == 'p' ? strtod(name + 1, NULL) / 100 : text_equal(name, "max"));
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const struct series *)a)->name, ((const struct series *)b)->name);
}

static bool add_rows(struct arena *arena, const struct fleet *fleet, const struct rule *rule,
                     summary_rows *rows, struct error *error) {
    struct series_set set = {{arena}};
    if (!series_add_rule(&set, fleet, rule, error))
        return false;
    if (!set.series.count)
        LIST_ADD(arena, set.series, (struct series){0});
    qsort(set.series.items, set.series.count, sizeof *set.series.items, by_name);
    FOR_EACH (series, set.series) {
        struct arena scope = {0};
        number_list values = series_values(&scope, fleet, series);
        FOR_EACH (statistic, rule->statistics)
            LIST_ADD(arena, *rows,
                     (struct summary_row){rule->category, series->name, *statistic,
                                          statistic_of(*statistic, &values)});
        arena_release(&scope);
    }
    return true;
}

bool summarise_fleet(struct arena *arena, const struct fleet *fleet, const rule_list *rules,
                     summary_rows *rows, struct error *error) {
    struct names categories = {arena};
    FOR_EACH (rule, *rules)
        names_add(&categories, rule->category);
    FOR_EACH (category, categories.list)
        FOR_EACH (rule, *rules)
            if (text_equal(rule->category, *category) && !add_rows(arena, fleet, rule, rows, error))
                return false;
    return true;
}
