#include "judge/compare.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "judge/series.h"
#include "judge/standards.h"
#include "measure/statistics.h"

struct comparer {
    struct arena *arena;
    const struct fleet *before, *after;
    const struct meaning *meanings; // of the metrics after
    long *earlier_self;             // for each node after, or NO_NAME
    struct fleet *ratios;           // after over before
    struct names entry_names;
    struct comparison result;
};

static struct entry_changes *entry_of(struct comparer *comparer, const char *metric) {
    struct arena *arena = comparer->arena;
    size_t index = names_add(&comparer->entry_names,
                             arena_printf(arena, "%.*s", (int)metric_entry_length(metric), metric));
    if (index == comparer->result.entries.count)
        LIST_ADD(arena, comparer->result.entries,
                 (struct entry_changes){comparer->entry_names.list.items[index]});
    return &comparer->result.entries.items[index];
}

static void pair_nodes(struct comparer *comparer) {
    const struct fleet *before = comparer->before, *after = comparer->after;
    struct names earlier = {comparer->arena}, later = {comparer->arena};
    FOR_EACH (node, before->nodes)
        names_add(&earlier, *node);
    for (size_t node = 0; node < after->nodes.count; node++) {
        names_add(&later, after->nodes.items[node]);
        comparer->earlier_self[node] = names_find(&earlier, after->nodes.items[node]);
        comparer->result.paired |= comparer->earlier_self[node] != NO_NAME;
    }
    for (size_t node = 0; node < after->nodes.count; node++)
        if (!comparer->result.paired || comparer->earlier_self[node] != NO_NAME)
            LIST_ADD(comparer->arena, comparer->ratios->nodes, after->nodes.items[node]);
        else
            LIST_ADD(comparer->arena, comparer->result.new_nodes, after->nodes.items[node]);
    comparer->result.nodes = comparer->ratios->nodes.count;
    FOR_EACH (node, before->nodes)
        if (comparer->result.paired && names_find(&later, *node) == NO_NAME)
            LIST_ADD(comparer->arena, comparer->result.lost_nodes, *node);
}

static double median_before(const struct comparer *comparer, size_t metric) {
    struct arena scope = {0};
    number_list values =
        series_values(&scope, comparer->before, &(struct series){.metrics = {&metric, 1}});
    double median = values.count ? quantile_of(values.items, values.count, 0.5) : (double)NAN;
    arena_release(&scope);
    return median;
}

// Sets a node's turn to 1 if the metric now fails or is missing there, or -1 if it no longer fails.
static void add_ratios(struct comparer *comparer, size_t metric, size_t earlier_metric,
                       signed char *turns) {
    bool paired = comparer->result.paired,
         is_code = comparer->meanings[metric].role == METRIC_RETURN_CODE;
    size_t own = fleet_add_metric(comparer->ratios, comparer->after->metrics.list.items[metric]),
           row = 0;
    double usual = paired ? 0 : median_before(comparer, earlier_metric);
    for (size_t node = 0; node < comparer->after->nodes.count; node++) {
        if (paired && comparer->earlier_self[node] == NO_NAME)
            continue;
        double earlier = paired ? fleet_value(comparer->before, earlier_metric,
                                              (size_t)comparer->earlier_self[node])
                                : usual;
        double later = fleet_value(comparer->after, metric, node);
        bool was_fine = is_code ? earlier == 0 : earlier > 0,
             is_fine = is_code ? later == 0 : later > 0;
        if (was_fine && is_fine && !is_code)
            fleet_add_entry(comparer->ratios, own, row, later / earlier, NULL);
        if (was_fine != is_fine && turns[row] <= 0 && (was_fine || (is_code && !isnan(earlier))))
            turns[row] = was_fine ? 1 : -1;
        row++;
    }
}

// Failures that no earlier value stands against: more errors, or a new benchmark that fails.
static void add_new_failures(const struct comparer *comparer, size_t metric, long earlier_metric,
                             signed char *turns) {
    enum metric_role role = comparer->meanings[metric].role;
    for (size_t node = 0, row = 0; node < comparer->after->nodes.count; node++) {
        long self = comparer->earlier_self[node];
        if (comparer->result.paired && self == NO_NAME)
            continue;
        double later = fleet_value(comparer->after, metric, node),
               earlier = earlier_metric == NO_NAME || self == NO_NAME
                             ? 0
                             : fleet_value(comparer->before, (size_t)earlier_metric, (size_t)self);
        if (role == METRIC_ERROR_COUNT   ? later > fmax(earlier, 0)
            : role == METRIC_RETURN_CODE ? later > 0
            : role == METRIC_PASS_FLAG   ? later == 0
                                         : later < 0)
            turns[row] = 1;
        row++;
    }
}

static void compare_entry(struct comparer *comparer, const struct series *entry) {
    signed char *turns = NEW_ARRAY(comparer->arena, signed char, comparer->result.nodes);
    struct entry_changes *changes = entry_of(comparer, entry->name);
    FOR_EACH (metric, entry->metrics) {
        long earlier =
            names_find(&comparer->before->metrics, comparer->after->metrics.list.items[*metric]);
        enum metric_role role = comparer->meanings[*metric].role;
        changes->new += earlier == NO_NAME;
        if (role <= METRIC_UNKNOWN)
            continue;
        if (earlier == NO_NAME || role == METRIC_ERROR_COUNT)
            add_new_failures(comparer, *metric, earlier, turns);
        else
            add_ratios(comparer, *metric, (size_t)earlier, turns);
    }
    for (size_t row = 0; row < comparer->result.nodes; row++) {
        changes->now_failing += turns[row] > 0;
        changes->no_longer_failing += turns[row] < 0;
    }
}

// Without the suffix, and with * for the number of each GPU.
static const char *pooled_name(struct arena *arena, const char *name) {
    size_t length = metric_stem_length(name), end = 0;
    char *pooled = NEW_ARRAY(arena, char, length + 1);
    for (size_t i = 0; i < length; i++) {
        bool after_gpu = (end >= 3 && text_equal(pooled + end - 3, "gpu")) ||
                         (end >= 4 && text_equal(pooled + end - 4, "gpu_"));
        if (!isdigit((unsigned char)name[i]))
            pooled[end++] = name[i];
        else if (!end || pooled[end - 1] != '*')
            pooled[end++] = (char)(after_gpu ? '*' : name[i]);
    }
    return pooled;
}

// One value for each node: its slots move together, so they are no separate evidence.
static size_t changes_by_node(const struct fleet *ratios, const struct series *series,
                              double *changes, double *scratch) {
    size_t count = 0;
    for (size_t node = 0; node < ratios->nodes.count; node++) {
        size_t present = 0;
        FOR_EACH (metric, series->metrics) {
            scratch[present] = fleet_value(ratios, *metric, node);
            present += (size_t)!isnan(scratch[present]);
        }
        if (present)
            changes[count++] = log(quantile_of(scratch, present, 0.5));
    }
    return count;
}

// Under these a change is never reported. With few nodes, they are all that is known of the noise.
static double least_change(const struct meaning *meaning, size_t nodes) {
    bool unsteady = standard_for(meaning->resource)->rests_on_host ||
                    meaning->role == METRIC_TAIL || meaning->resource >= RESOURCE_COLLECTIVE;
    if (nodes >= LEAST_PEERS)
        return unsteady ? 0.02 : 0.01;
    return unsteady ? 0.1 : 0.025;
}

// The change in speed, or 0 if it is noise. `strictness` raises the floor.
static double change_of(const struct comparer *comparer, const struct series *series,
                        const struct meaning *meaning, double strictness) {
    struct arena scope = {0};
    double *changes = NEW_ARRAY(&scope, double, comparer->result.nodes), change = NAN;
    size_t count = changes_by_node(comparer->ratios, series, changes,
                                   NEW_ARRAY(&scope, double, series->metrics.count));
    for (size_t i = 0; meaning->lower_is_better && i < count; i++)
        changes[i] = -changes[i];
    if (count) {
        double middle = quantile_of(changes, count, 0.5), n = (double)count;
        // A loss on a part of the nodes leaves the median alone, or swells the noise.
        double worse = nth_smallest(changes, count, (count - 1) / 4);
        double samples =
            comparer->result.paired ? n : 1 / (1 / n + 1 / (double)comparer->before->nodes.count);
        double error =
            1.2533 * robust_deviation(changes, count, middle) / sqrt(samples) * (1 + 8 / n);
        change = fabs(middle) > fmax(4.5 * error, strictness * least_change(meaning, count)) ||
                         (count < LEAST_PEERS && fabs(middle) > 0.3)
                     ? middle
                     : 0;
        if (change >= 0 && worse < -4 * least_change(meaning, 1))
            change = worse;
    }
    arena_release(&scope);
    return expm1(change);
}

static void compare_series(struct comparer *comparer, const struct series *series,
                           const struct meaning *meaning) {
    double change = change_of(comparer, series, meaning, 1);
    if (isnan(change))
        return;
    struct entry_changes *entry = entry_of(comparer, series->name);
    entry->compared++;
    struct change found = {series->name, change};
    // One slot may have changed on every node.
    for (size_t i = 0; change >= 0 && series->metrics.count > 1 && i < series->metrics.count; i++) {
        size_t *metric = &series->metrics.items[i];
        double own = change_of(comparer, &(struct series){.metrics = {metric, 1}}, meaning, 4);
        if (own < fmin(found.speed, 0))
            found = (struct change){comparer->ratios->metrics.list.items[*metric], own};
    }
    if (found.speed != 0)
        LIST_ADD(comparer->arena, entry->changes, found);
}

// A node that only gained less than the rest is no worse than it was.
static void drop_mere_laggards(struct comparer *comparer) {
    const struct fleet_verdict *odd = &comparer->result.odd_nodes;
    for (size_t i = 0; i < odd->count; i++) {
        FOR_EACH (finding, odd->nodes[i].findings) {
            bool worse = false;
            FOR_EACH (evidence, finding->evidence) {
                long metric = names_find(&comparer->after->metrics, evidence->metric);
                worse |= comparer->meanings[metric].lower_is_better ? evidence->value > 1.025
                                                                    : evidence->value < 0.975;
            }
            finding->severity = worse ? finding->severity : SEVERITY_WARNING;
        }
    }
}

static int from_worst(const void *a, const void *b) {
    const struct change *first = a, *second = b;
    return first->speed != second->speed ? (first->speed > second->speed) * 2 - 1
                                         : strcmp(first->metric, second->metric);
}

static void compare_speeds(struct comparer *comparer) {
    const struct meaning *meanings = fleet_meanings(comparer->arena, comparer->ratios);
    struct series_set all = {{comparer->arena}};
    for (size_t metric = 0; metric < comparer->ratios->columns.count; metric++) {
        const char *name = comparer->ratios->metrics.list.items[metric];
        if (meanings[metric].role == METRIC_SPEED || meanings[metric].role == METRIC_TAIL)
            series_add(&all,
                       comparer->result.nodes >= LEAST_PEERS ? pooled_name(comparer->arena, name)
                                                             : name,
                       metric);
    }
    FOR_EACH (series, all.series)
        compare_series(comparer, series, &meanings[series->metrics.items[0]]);
    FOR_EACH (entry, comparer->result.entries)
        if (entry->changes.count)
            qsort(entry->changes.items, entry->changes.count, sizeof(struct change), from_worst);
}

struct comparison compare_fleets(struct arena *arena, const struct fleet *before,
                                 const struct fleet *after) {
    struct comparer comparer = {arena,
                                before,
                                after,
                                fleet_meanings(arena, after),
                                NEW_ARRAY(arena, long, after->nodes.count),
                                fleet_new(arena),
                                {arena}};
    pair_nodes(&comparer);
    struct series_set entries = {{arena}};
    for (size_t metric = 0; metric < after->columns.count; metric++)
        series_add(&entries, entry_of(&comparer, after->metrics.list.items[metric])->name, metric);
    FOR_EACH (entry, entries.series)
        compare_entry(&comparer, entry);
    FOR_EACH (name, before->metrics.list)
        if (names_find(&after->metrics, *name) == NO_NAME)
            entry_of(&comparer, *name)->gone++;
    compare_speeds(&comparer);
    if (comparer.result.paired && comparer.result.nodes >= LEAST_PEERS)
        comparer.result.odd_nodes = judge_as_one_cohort(arena, comparer.ratios);
    drop_mere_laggards(&comparer);
    return comparer.result;
}

bool comparison_is_worse(const struct comparison *comparison) {
    bool worse = false;
    FOR_EACH (entry, comparison->entries)
        worse |= entry->now_failing || (entry->changes.count && entry->changes.items->speed < 0);
    for (size_t i = 0; i < comparison->odd_nodes.count; i++)
        worse |= node_verdict_status(&comparison->odd_nodes.nodes[i]) == STATUS_DEFECTIVE;
    return worse;
}
