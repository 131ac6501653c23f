#include "judge/rules.h"

#include <ctype.h>

#include "base/options.h"
#include "base/text.h"

enum { MOST_RULES = 10000 };

void rule_locate_error(const struct rule *rule, struct error *error) {
    error_add_context(error, "rule %.200s", rule->key->text);
    node_locate_error(rule->key, error);
}

// Errors of the document have a place already; this adds the rule to it.
static bool fail_within(const struct rule *rule, struct error *error) {
    size_t length = strlen(error->message);
    snprintf(error->message + length, sizeof error->message - length, " (rule %.200s)",
             rule->key->text);
    return false;
}

static const char *require_text(const struct rule *rule, const struct node *body, const char *key,
                                struct error *error) {
    const struct node *value = node_get(body, key);
    if (!value)
        REFUSE_AT(rule->key, error, "%s is missing", key);
    return value && node_expect(value, NODE_TEXT, key, error) ? value->text : NULL;
}

static bool read_selectors(struct arena *arena, struct rule *rule, const struct node *body,
                           struct error *error) {
    struct node patterns = {0};
    if (!node_scalars(arena, node_get(body, "metrics"), "metrics", &patterns, error))
        return false;
    FOR_EACH (item, patterns.entries) {
        if (!node_expect(item->value, NODE_TEXT, "a pattern", error))
            return false;
        struct selector selector = {item->value, pattern_compile(arena, item->value->text, error)};
        if (!selector.pattern)
            return FAIL_AT(item->value, error);
        LIST_ADD(arena, rule->selectors, selector);
    }
    return rule->selectors.count || REFUSE_AT(rule->key, error, "metrics is missing");
}

static bool read_test(struct arena *arena, struct rule *rule, const struct node *body,
                      const stored_list *stored, struct error *error) {
    static const char *const functions[] = {"variance", "value", "failure_check", "multi_rules",
                                            NULL};
    const char *function = require_text(rule, body, "function", error);
    if (!function)
        return false;
    int choice = option_choice(functions, function);
    text_list known = text_list_of(functions);
    if (choice < 0)
        return REFUSE_UNKNOWN(error, "function", function, &known) ||
               FAIL_AT(node_get(body, "function"), error);
    rule->function = (enum rule_function)choice;
    rule->criteria_text = require_text(rule, body, "criteria", error);
    if (!rule->criteria_text)
        return false;
    rule->criteria = criteria_parse(arena, rule->criteria_text,
                                    rule->function == RULE_MULTI ? stored : NULL, error);
    return rule->criteria || FAIL_WITHIN(error, "criteria") ||
           FAIL_AT(node_get(body, "criteria"), error);
}

static bool read_diagnosis_keys(struct arena *arena, struct rule *rule, const struct node *body,
                                stored_list *stored, struct error *error) {
    const struct node *store = node_get(body, "store");
    if (!node_expect(store, NODE_BOOLEAN, "store", error))
        return false;
    bool stores = store && store->number != 0;
    if (stores && !node_get(body, "criteria"))
        rule->function = RULE_ONLY_STORES;
    else if (!read_test(arena, rule, body, stored, error))
        return false;
    if (stores) {
        rule->stored = &stored->items[stored->count++];
        *rule->stored = (struct stored){rule->key->text, rule->function == RULE_ONLY_STORES};
    }
    return rule->function == RULE_MULTI || read_selectors(arena, rule, body, error);
}

static bool is_statistic(const char *name) {
    text_list plain = text_list_of(CHOICES("count", "mean", "min", "max", "std"));
    long percent = 0;
    return text_list_has(&plain, name) ||
           (*name == 'p' && isdigit((unsigned char)name[1]) && strlen(name) <= 3 &&
            text_to_integer(name + 1, &percent) && percent > 0);
}

static bool read_summary_keys(struct arena *arena, struct rule *rule, const struct node *body,
                              struct error *error) {
    struct node statistics = {0};
    if (!node_scalars(arena, node_get(body, "statistics"), "statistics", &statistics, error))
        return false;
    FOR_EACH (item, statistics.entries) {
        if (!is_statistic(item->value->text))
            return REFUSE_AT(
                item->value, error,
                "unknown statistic '%.200s'; there are count, mean, min, max, std and p1 to p99",
                item->value->text);
        LIST_ADD(arena, rule->statistics, item->value->text);
    }
    if (!rule->statistics.count)
        return REFUSE_AT(rule->key, error, "statistics is missing");
    const struct node *aggregate = node_get(body, "aggregate");
    rule->aggregates = aggregate && (aggregate->kind != NODE_BOOLEAN || aggregate->number != 0);
    if (aggregate && aggregate->kind != NODE_BOOLEAN) {
        if (!node_expect(aggregate, NODE_TEXT, "aggregate", error))
            return false;
        rule->aggregation = pattern_compile(arena, aggregate->text, error);
        if (!rule->aggregation)
            return FAIL_AT(aggregate, error);
        if (!pattern_group_count(rule->aggregation))
            return REFUSE_AT(aggregate, error,
                             "aggregate must be true, false, or a regular expression with a group");
    }
    return read_selectors(arena, rule, body, error);
}

bool rules_read(struct arena *arena, const char *path, enum rule_use use, rule_list *rules,
                struct error *error) {
    static const char *const keys[] = {"categories", "metrics",    "function",  "criteria",
                                       "store",      "statistics", "aggregate", NULL};
    const struct node *document = document_read(arena, path, error);
    if (!document)
        return false;
    const struct node *all = node_get(node_get(document, "superbench"), "rules");
    if (!all || all->kind != NODE_MAP || !all->entries.count || all->entries.count > MOST_RULES)
        return REFUSE_AT(all ? all : document, error,
                         "superbench.rules must be a mapping of 1 to %d rules", MOST_RULES);
    stored_list stored = {NEW_ARRAY(arena, struct stored, all->entries.count)};
    FOR_EACH (entry, all->entries) {
        struct rule rule = {entry->key};
        const struct node *body = entry->value;
        rule.category = node_expect_keys(body, "a rule", keys, error)
                            ? require_text(&rule, body, "categories", error)
                            : NULL;
        if (!rule.category ||
            !(use == RULES_FOR_SUMMARY ? read_summary_keys(arena, &rule, body, error)
                                       : read_diagnosis_keys(arena, &rule, body, &stored, error)))
            return fail_within(&rule, error);
        LIST_ADD(arena, *rules, rule);
    }
    return true;
}

bool rule_selects(struct rule *rule, const char *name, bool *selected, struct error *error) {
    size_t length = metric_benchmark_length(name);
    *selected = false;
    FOR_EACH (selector, rule->selectors) {
        const char *text = selector->text->text;
        if (!length || strncmp(text, name, length) != 0 || metric_benchmark_length(text) != length)
            continue;
        bool found = text_equal(text, name);
        if (!found && !pattern_search(selector->pattern, name, &found, error))
            return FAIL_IN_RULE(rule, error);
        selector->selects_any |= found;
        *selected |= found;
    }
    return true;
}

static bool require_numbers(const struct fleet *fleet, size_t metric, struct error *error) {
    const struct column *column = &fleet->columns.items[metric];
    for (size_t i = 0; column->texts && i < column->count; i++)
        if (column->texts[i])
            return REFUSE(error, "%.300s is '%.100s' on %.200s, not a number",
                          fleet->metrics.list.items[metric], column->texts[i],
                          fleet->nodes.items[column->nodes[i]]);
    return true;
}

bool rules_select(struct arena *arena, rule_list *rules, const struct fleet *fleet,
                  struct error *error) {
    FOR_EACH (rule, *rules) {
        for (size_t metric = 0; metric < fleet->columns.count; metric++) {
            bool selected = false;
            if (!rule_selects(rule, fleet->metrics.list.items[metric], &selected, error))
                return false;
            if (selected && !require_numbers(fleet, metric, error))
                return FAIL_IN_RULE(rule, error);
            if (selected)
                LIST_ADD(arena, rule->metrics, metric);
        }
    }
    return true;
}

void rules_add_warnings(struct arena *arena, const rule_list *rules, text_list *warnings) {
    FOR_EACH (rule, *rules)
        FOR_EACH (selector, rule->selectors)
            if (!selector->selects_any)
                LIST_ADD(arena, *warnings,
                         arena_printf(arena, "%s:%d: rule %s: %s selects no metric",
                                      selector->text->source, selector->text->line, rule->key->text,
                                      selector->text->text));
}
