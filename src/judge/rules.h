// SuperBench's rule files, for diagnosis and for summaries, and the metrics that each rule selects.
#pragma once

#include "base/document.h"
#include "base/pattern.h"
#include "judge/criteria.h"
#include "results/fleet.h"

enum rule_function { RULE_VARIANCE, RULE_VALUE, RULE_FAILURE_CHECK, RULE_MULTI, RULE_ONLY_STORES };

struct selector {
    const struct node *text;
    struct pattern *pattern;
    bool selects_any;
};

struct rule {
    const struct node *key;
    const char *category;
    LIST(struct selector) selectors;
    index_list metrics; // set by rules_select, in the fleet's order

    enum rule_function function;
    const char *criteria_text;
    const struct criteria *criteria;
    struct stored *stored; // NULL unless it stores

    text_list statistics;
    bool aggregates;
    struct pattern *aggregation; // NULL to drop only the suffix
};

typedef LIST(struct rule) rule_list;

enum rule_use { RULES_FOR_DIAGNOSIS, RULES_FOR_SUMMARY };

bool rules_read(struct arena *arena, const char *path, enum rule_use use, rule_list *rules,
                struct error *error);
bool rule_selects(struct rule *rule, const char *name, bool *selected, struct error *error);
// Refuses a selected metric that holds a text.
bool rules_select(struct arena *arena, rule_list *rules, const struct fleet *fleet,
                  struct error *error);
// One for each pattern that has selected nothing.
void rules_add_warnings(struct arena *arena, const rule_list *rules, text_list *warnings);

// Puts the rule's file, line and name in front of the error.
void rule_locate_error(const struct rule *rule, struct error *error);
#define FAIL_IN_RULE(rule, error) (rule_locate_error(rule, error), error_result())
