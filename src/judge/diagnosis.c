#include "judge/diagnosis.h"

#include <stdlib.h>

#include "base/text.h"

enum { SEEN_SUCCESS = 1, SEEN_MORE = 2 };

struct examiner {
    struct arena *arena;
    struct diagnosis *diagnosis;
    size_t *entry_of; // by metric: its benchmark[:annotation]
    uint8_t *seen;    // by entry and node

    size_t node;
    struct arena scope;
    text_list categories, details;
    index_list violations;
};

static bool has_figures(const struct fleet *fleet, const char *pattern) {
    size_t length = metric_benchmark_length(pattern);
    FOR_EACH (name, fleet->metrics.list)
        if (length && metric_benchmark_length(*name) == length &&
            strncmp(*name, pattern, length) == 0 && !metric_is_return_code(*name))
            return true;
    return false;
}

bool diagnosis_require_matches(const struct fleet *fleet, const rule_list *rules,
                               struct error *error) {
    static const char way_out[] = "correct it, or pass --allow-unmatched";
    bool checks_anything = false;
    FOR_EACH (rule, *rules) {
        checks_anything |= rule->metrics.count || rule->function == RULE_FAILURE_CHECK;
        if (rule->metrics.count || rule->function == RULE_FAILURE_CHECK)
            continue;
        FOR_EACH (selector, rule->selectors)
            if (has_figures(fleet, selector->text->text))
                return REFUSE(error, "%.300s selects no metric, though its benchmark ran; %s",
                              selector->text->text, way_out) ||
                       FAIL_IN_RULE(rule, error);
    }
    return checks_anything ||
           REFUSE(error, "%s: no rule selects any metric; %s", rules->items->key->source, way_out);
}

static void survey_entries(struct examiner *examiner) {
    const struct fleet *fleet = examiner->diagnosis->fleet;
    struct names entries = {examiner->arena};
    examiner->entry_of = NEW_ARRAY(examiner->arena, size_t, fleet->columns.count);
    for (size_t metric = 0; metric < fleet->columns.count; metric++) {
        const char *name = fleet->metrics.list.items[metric];
        examiner->entry_of[metric] = names_add(
            &entries, arena_printf(&examiner->scope, "%.*s", (int)metric_entry_length(name), name));
    }
    examiner->seen = NEW_ARRAY(examiner->arena, uint8_t, entries.list.count * fleet->nodes.count);
    for (size_t metric = 0; metric < fleet->columns.count; metric++) {
        const struct column *column = &fleet->columns.items[metric];
        bool is_code = metric_is_return_code(fleet->metrics.list.items[metric]);
        uint8_t *seen = examiner->seen + examiner->entry_of[metric] * fleet->nodes.count;
        for (size_t i = 0; i < column->count; i++)
            seen[column->nodes[i]] |= is_code && column->values[i] == 0 ? SEEN_SUCCESS : SEEN_MORE;
    }
    arena_release(&examiner->scope);
}

static bool prepare_rule(struct examiner *examiner, const struct rule *rule,
                         const json_object *baseline, struct error *error) {
    const struct fleet *fleet = examiner->diagnosis->fleet;
    FOR_EACH (metric, rule->metrics) {
        struct metric_use *use = &examiner->diagnosis->metrics[*metric];
        const struct column *column = &fleet->columns.items[*metric];
        const char *name = fleet->metrics.list.items[*metric];
        use->selected = true;
        if (rule->function == RULE_ONLY_STORES)
            LIST_ADD(examiner->arena, rule->stored->metrics, name);
        else
            use->tested_by = rule;
        size_t first_value = 0;
        while (first_value < column->count && isnan(column->values[first_value]))
            first_value++;
        if (rule->function == RULE_VARIANCE && first_value < column->count &&
            !baseline_find(baseline, name, &use->baseline, error))
            return FAIL_IN_RULE(rule, error);
    }
    if (rule->function == RULE_ONLY_STORES)
        rule->stored->values = NEW_ARRAY(examiner->arena, double, rule->metrics.count);
    return true;
}

// Without a category, the detail is listed only if the node fails for another reason.
static void note(struct examiner *examiner, const char *category, const char *detail) {
    LIST_ADD(&examiner->scope, examiner->details, detail);
    if (category)
        LIST_ADD(&examiner->scope, examiner->categories, category);
}

static void note_missing(struct examiner *examiner, const struct rule *rule, size_t metric) {
    const struct fleet *fleet = examiner->diagnosis->fleet;
    // Only the first node of a run that spans several reports its figures.
    bool only_took_part =
        examiner->seen[examiner->entry_of[metric] * fleet->nodes.count + examiner->node] ==
        SEEN_SUCCESS;
    if (!only_took_part || rule->function == RULE_FAILURE_CHECK)
        note(examiner, "FailedTest",
             arena_printf(&examiner->scope, "%s_miss", fleet->metrics.list.items[metric]));
}

static bool test_value(struct examiner *examiner, const struct rule *rule, size_t metric,
                       double value) {
    const char *name = examiner->diagnosis->fleet->metrics.list.items[metric];
    double baseline = examiner->diagnosis->metrics[metric].baseline;
    bool relative = rule->function == RULE_VARIANCE;
    double argument = relative ? (value - baseline) / baseline : value;
    if (!criteria_violated(rule->criteria, argument))
        return false;
    note(examiner, rule->stored ? NULL : rule->category,
         relative ? arena_printf(&examiner->scope, "%s(B/L: %.4f VAL: %.4f VAR: %.2f%% Rule:%s)",
                                 name, baseline, value, argument * 100, rule->criteria_text)
                  : arena_printf(&examiner->scope, "%s(VAL: %.4f Rule:%s)", name, value,
                                 rule->criteria_text));
    LIST_ADD(&examiner->scope, examiner->violations, metric);
    return true;
}

static void apply_rule(struct examiner *examiner, const struct rule *rule) {
    const char *category = rule->stored ? NULL : rule->category;
    double violations = 0;
    FOR_EACH (metric, rule->metrics) {
        double value = fleet_value(examiner->diagnosis->fleet, *metric, examiner->node);
        if (rule->stored && rule->stored->holds_values)
            rule->stored->values[metric - rule->metrics.items] = value;
        if (isnan(value))
            note_missing(examiner, rule, *metric);
        else if (rule->criteria)
            violations += test_value(examiner, rule, *metric, value);
    }
    FOR_EACH (selector, rule->selectors) {
        if (rule->function == RULE_FAILURE_CHECK && !selector->selects_any) {
            note(examiner, category,
                 arena_printf(&examiner->scope, "%s_miss", selector->text->text));
            violations++;
        }
    }
    if (rule->function == RULE_MULTI && criteria_violated(rule->criteria, 0)) {
        note(examiner, category,
             arena_printf(&examiner->scope, "%s:%s", rule->key->text, rule->criteria_text));
        violations++;
    }
    if (rule->stored)
        rule->stored->count = violations;
}

static int rising(const void *a, const void *b) {
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    return (first > second) - (first < second);
}

static struct node_diagnosis conclude(struct examiner *examiner) {
    if (!examiner->categories.count)
        return (struct node_diagnosis){0};
    text_list_sort_distinct(&examiner->categories);
    text_list_sort_distinct(&examiner->details);
    index_list violations = examiner->violations;
    if (violations.count) {
        violations.items =
            arena_copy(examiner->arena, violations.items, violations.count * sizeof(size_t));
        qsort(violations.items, violations.count, sizeof(size_t), rising);
    }
    return (struct node_diagnosis){true, text_join(examiner->arena, &examiner->categories, ","),
                                   text_join(examiner->arena, &examiner->details, ","),
                                   examiner->details.count, violations};
}

bool diagnose_fleet(struct arena *arena, const struct fleet *fleet, const rule_list *rules,
                    const json_object *baseline, struct diagnosis *diagnosis, struct error *error) {
    *diagnosis =
        (struct diagnosis){fleet, NEW_ARRAY(arena, struct node_diagnosis, fleet->nodes.count),
                           NEW_ARRAY(arena, struct metric_use, fleet->columns.count)};
    struct examiner examiner = {arena, diagnosis};
    FOR_EACH (rule, *rules)
        if (!prepare_rule(&examiner, rule, baseline, error))
            return false;
    survey_entries(&examiner);
    for (size_t node = 0; node < fleet->nodes.count; node++) {
        examiner = (struct examiner){arena, diagnosis, examiner.entry_of, examiner.seen, node};
        FOR_EACH (rule, *rules)
            apply_rule(&examiner, rule);
        diagnosis->nodes[node] = conclude(&examiner);
        diagnosis->defective_count += diagnosis->nodes[node].defective;
        arena_release(&examiner.scope);
    }
    return true;
}

double diagnosis_argument(const struct diagnosis *diagnosis, size_t metric, size_t node) {
    const struct metric_use *use = &diagnosis->metrics[metric];
    double value = use->tested_by ? fleet_value(diagnosis->fleet, metric, node) : (double)NAN;
    return use->tested_by && use->tested_by->function == RULE_VARIANCE
               ? (value - use->baseline) / use->baseline
               : value;
}

bool diagnosis_violates(const struct diagnosis *diagnosis, size_t metric, size_t node) {
    const index_list *violations = &diagnosis->nodes[node].violations;
    return violations->count &&
           bsearch(&metric, violations->items, violations->count, sizeof metric, rising);
}
