// The `result` commands that need no rules.
#include <unistd.h>

#include "base/text.h"
#include "cli/cluster.h"
#include "cli/result.h"
#include "judge/cluster.h"
#include "judge/folder.h"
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

// A run that was killed has only its nodes' folders.
static void add_folders(struct arena *arena, const char *directory, struct fleet_verdict *verdict) {
    const char *run = json_text_at(arena, folder_read(arena, directory, "run.json"), "id");
    if (!run || access(arena_printf(arena, "%s/verdict.json", directory), F_OK) == 0)
        return;
    for (struct node_verdict *node = verdict->nodes; node < verdict->nodes + verdict->count;
         node++) {
        struct node_verdict own = {0};
        const char *folder = arena_printf(arena, "%s/nodes/%s", directory, node->node);
        if (access(folder, F_OK) == 0 && !folder_verdict(arena, folder, run, &own))
            LIST_ADD(arena, own.not_checked,
                     (struct omission){"the host", "its run did not end", true});
        verdict_keep_findings(arena, &own, node);
        FOR_EACH (omission, own.not_checked)
            LIST_ADD(arena, node->not_checked, *omission);
    }
}

static void take_second_readings(struct arena *arena, const char *directory, struct fleet *fleet) {
    index_list nodes = {0};
    LIST(json_object *) summaries = {0};
    for (size_t node = 0; node < fleet->nodes.count; node++) {
        json_object *summary = folder_read(
            arena, directory,
            arena_printf(arena, "nodes/%s/second/results-summary.json", fleet->nodes.items[node]));
        if (summary) {
            LIST_ADD(arena, nodes, node);
            LIST_ADD(arena, summaries, summary);
        }
    }
    if (nodes.count)
        cluster_take_second(arena, fleet, &nodes, summaries.items);
}

// Returns the path to write to; a verdict of `check` that lies there is kept beside it.
static const char *judge_data(struct call *call, const char *name, struct fleet **fleet,
                              struct fleet_verdict *verdict) {
    const text_list *sources = &((const struct result_flags *)call->flags)->data_files;
    if (!(*fleet = read_fleet(call, sources, NULL)))
        return NULL;
    FOR_EACH (source, *sources)
        take_second_readings(call->arena, *source, *fleet);
    *verdict = judge_fleet(call->arena, *fleet);
    struct names nodes = {call->arena};
    FOR_EACH (node, (*fleet)->nodes)
        names_add(&nodes, *node);
    FOR_EACH (source, *sources) {
        if (!add_own_verdict(call, *source, &nodes, verdict))
            return NULL;
        add_folders(call->arena, *source, verdict);
    }
    pods_add_verdicts(call->arena, *fleet, verdict);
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
