// The `result` commands that need no rules.
#include "base/text.h"
#include "cli/result.h"
#include "report/fleet.h"
#include "report/page.h"
#include "run/directory.h"

// Returns the path to write to; a verdict of `check` that lies there is kept beside it.
static const char *judge_data(struct call *call, const char *name, const struct fleet **fleet,
                              struct fleet_verdict *verdict) {
    *fleet = read_fleet(call, &((const struct result_flags *)call->flags)->data_files, NULL);
    const char *path = *fleet ? output_path(call, name) : NULL;
    if (!path || !directory_move_aside(call->arena, path, &call->error))
        return NULL;
    *verdict = judge_fleet(call->arena, *fleet);
    return path;
}

static int run_outliers(struct call *call) {
    const struct fleet *fleet = NULL;
    struct fleet_verdict verdict;
    const char *path = judge_data(call, "verdict.json", &fleet, &verdict);
    json_object *json = path ? json_owned(call->arena, fleet_verdict_to_json(&verdict)) : NULL;
    if (!json || !json_write_file(path, json, &call->error))
        return refuse(call);
    console_note(&call->console, COLOUR_NONE, "Wrote %s", path);
    if (call->global.output)
        print_value(call, json_object_get(json), NULL);
    else
        print_fleet_verdict(call->arena, stdout, &verdict);
    return exit_status_of(verdict_status(verdict.nodes, verdict.count));
}

static int run_report(struct call *call) {
    const struct fleet *fleet = NULL;
    struct fleet_verdict verdict;
    const char *path = judge_data(call, "report.html", &fleet, &verdict);
    if (!path || !page_write(path, &verdict, fleet, &call->error))
        return refuse(call);
    console_note(&call->console, COLOUR_NONE, "Wrote %s", path);
    return EXIT_FIT;
}

static int run_compare(struct call *call) {
    const struct fleet *before = read_fleet(call, &(text_list){&call->operands.items[0], 1}, NULL);
    const struct fleet *after =
        before ? read_fleet(call, &(text_list){&call->operands.items[1], 1}, NULL) : NULL;
    if (!after)
        return refuse(call);
    struct comparison comparison = compare_fleets(call->arena, before, after);
    size_t compared = 0, lost = comparison.lost_nodes.count;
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
