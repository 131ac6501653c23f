// The `result` commands that need no rules.
#include <unistd.h>

#include "base/text.h"
#include "cli/result.h"
#include "report/fleet.h"
#include "report/page.h"
#include "run/directory.h"

// A run's own verdict holds what no speed shows, such as wrong answers and the kernel's log.
static bool add_own_verdict(struct call *call, const char *directory, const struct names *nodes,
                            struct fleet_verdict *verdict) {
    const char *path = arena_printf(call->arena, "%s/verdict.json", directory);
    if (access(path, F_OK) != 0)
        return true;
    json_object *json = json_object_from_file(path);
    long format = json_integer_at(json, "format");
    FOR_EACH_ITEM (node, json_object_object_get(json, "nodes")) {
        const char *name = json_text_at(call->arena, node, "node");
        long index = name ? names_find(nodes, name) : NO_NAME;
        if (index != NO_NAME)
            node_verdict_add_json(call->arena, &verdict->nodes[index], node);
    }
    json_object_put(json);
    return format == VERDICT_FORMAT ||
           REFUSE(&call->error, "%s is no verdict of format %d", path, VERDICT_FORMAT);
}

// A pod's line holds its own verdict, and says how many pods there were.
static void add_pods_verdicts(struct arena *arena, const struct fleet *fleet,
                              struct fleet_verdict *verdict) {
    long own = names_find(&fleet->metrics, "verdict"), pods = names_find(&fleet->metrics, "pods");
    double expected = 0;
    for (size_t node = 0; own != NO_NAME && pods != NO_NAME && node < fleet->nodes.count; node++) {
        const char *text = fleet_text(fleet, (size_t)own, node);
        json_object *json = text ? json_tokener_parse(text) : NULL;
        FOR_EACH (omission, verdict->nodes[node].not_checked) // it has judged its own speeds
            omission->planned &= !json || !text_equal(omission->what, "speeds");
        node_verdict_add_json(arena, &verdict->nodes[node],
                              json_item(json_object_object_get(json, "nodes"), 0));
        json_object_put(json);
        expected = fmax(expected, fleet_value(fleet, (size_t)pods, node));
    }
    if (expected <= (double)verdict->count)
        return;
    struct node_verdict absent = {"(the other pods)"};
    LIST_ADD(arena, absent.not_checked,
             (struct omission){"their hosts",
                               arena_printf(arena, "only %zu of %.0f pods gave a result",
                                            verdict->count, expected),
                               true});
    verdict->nodes = arena_grow_list(arena, verdict->nodes, verdict->count,
                                     &(size_t){verdict->count}, sizeof absent);
    verdict->nodes[verdict->count++] = absent;
}

// Returns the path to write to; a verdict of `check` that lies there is kept beside it.
static const char *judge_data(struct call *call, const char *name, struct fleet **fleet,
                              struct fleet_verdict *verdict) {
    const text_list *sources = &((const struct result_flags *)call->flags)->data_files;
    if (!(*fleet = read_fleet(call, sources, NULL)))
        return NULL;
    *verdict = judge_fleet(call->arena, *fleet);
    struct names nodes = {call->arena};
    FOR_EACH (node, (*fleet)->nodes)
        names_add(&nodes, *node);
    FOR_EACH (source, *sources)
        if (!add_own_verdict(call, *source, &nodes, verdict))
            return NULL;
    add_pods_verdicts(call->arena, *fleet, verdict);
    const char *path = output_path(call, name);
    return path && directory_move_aside(call->arena, path, &call->error) ? path : NULL;
}

static int run_outliers(struct call *call) {
    struct fleet *fleet = NULL;
    struct fleet_verdict verdict;
    const char *path = judge_data(call, "verdict.json", &fleet, &verdict);
    if (!path || !fleet_verdict_save(path, &verdict, &call->error))
        return refuse(call);
    console_note(&call->console, COLOUR_NONE, "Wrote %s", path);
    if (call->global.output)
        print_value(call, fleet_verdict_to_json(&verdict), NULL);
    else
        print_fleet_verdict(call->arena, stdout, &verdict);
    return exit_status_of(verdict_status(verdict.nodes, verdict.count));
}

static int run_report(struct call *call) {
    struct fleet *fleet = NULL;
    struct fleet_verdict verdict;
    const char *path = judge_data(call, "report.html", &fleet, &verdict);
    if (!path || !page_write(path, &verdict, fleet, &call->error))
        return refuse(call);
    console_note(&call->console, COLOUR_NONE, "Wrote %s", path);
    print_fleet_counts(stdout, &verdict);
    return exit_status_of(verdict_status(verdict.nodes, verdict.count));
}

static int run_compare(struct call *call) {
    const struct fleet *before = read_fleet(call, &(text_list){&call->operands.items[0], 1}, NULL);
    const struct fleet *after =
        before ? read_fleet(call, &(text_list){&call->operands.items[1], 1}, NULL) : NULL;
    if (!after)
        return refuse(call);
    struct comparison comparison = compare_fleets(call->arena, before, after);
    size_t compared = 0, lost = comparison.lost_nodes.count + comparison.new_nodes.count;
    FOR_EACH (entry, comparison.entries) {
        compared += entry->compared;
        lost += entry->gone;
    }
    if (call->global.output)
        print_value(call, comparison_to_json(&comparison), NULL);
    else
        print_comparison(call->arena, stdout, &comparison);
    return comparison_is_worse(&comparison) ? EXIT_DEFECT
           : lost || !compared              ? EXIT_INCOMPLETE
                                            : EXIT_FIT;
}

static const struct option_spec options[] = {FLAG_DATA, FLAG_RESULT_DIR, {0}};

const struct command outliers_command = {
    "result outliers",
    "Name the parts that are slower than their peers; needs no baseline and no rules", options,
    sizeof(struct result_flags), run_outliers};
const struct command report_command = {"result report",
                                       "Judge as `result outliers` does, and write report.html",
                                       options, sizeof(struct result_flags), run_report};
const struct command compare_command = {"result compare",
                                        "Show what changed beyond noise between two runs",
                                        .run = run_compare, "BEFORE AFTER"};
