// Shows that the tests can fail: each fault is planted on one GPU, and the judges must name it.
#include "base/text.h"
#include "cli/running.h"
#include "judge/judge.h"
#include "report/table.h"

static const struct trial {
    const char *title, *benchmark;
    enum plant plant;
    const char *sign; // in the finding; NULL where there must be none
    double stall_timeout;
} trials[] = {
    {"A flipped bit in memory", "gpu-memtest", PLANT_FLIPPED_BIT, "in bits 0x0000000000000020"},
    {"A flipped bit in a product", "gpu-burn", PLANT_FLIPPED_BIT, "in bits 0x0000000000000020"},
    {"A wrong multiprocessor", "gpu-cores", PLANT_WRONG_UNIT, "on multiprocessor 1"},
    {"A slow multiprocessor", "gpu-cores", PLANT_SLOW_UNIT, "multiprocessor 1 takes"},
    {"A slowdown", "gpu-cores", PLANT_SLOWDOWN, "computes slowly"},
    {"A stall in the burn", "gpu-burn", PLANT_STALL, "it froze"},
    {"A stall in another test", "gpu-memtest", PLANT_STALL, "Memory test: no progress",
     PLANTED_STALL_SECONDS / 2.0},
    {"No fault: memory", "gpu-memtest"},
    {"No fault: products", "gpu-burn"},
    {"No fault: cores", "gpu-cores"},
};

static const char config_text[] =
    "superbench: {benchmarks: {"
    "gpu-memtest: {modes: [{name: local, for_each: gpu}], parameters: {passes: 1}},"
    "gpu-burn: {modes: [{name: local, for_each: gpu-set}], parameters: {time: 0.3, watchdog: 1}},"
    "gpu-cores: {modes: [{name: local, for_each: gpu}]}}}";

enum result_of_trial { AS_EXPECTED, NOT_RUN, UNEXPECTED };

static bool run_trial(struct call *call, struct runner runner, const struct trial *trial,
                      struct node_verdict *verdict) {
    const struct node *document =
        document_parse(call->arena, config_text, strlen(config_text), "selftest", &call->error);
    const char *choice = arena_printf(call->arena, "superbench.enable=%s", trial->benchmark);
    struct config config;
    runner.plant = trial->plant;
    runner.stall_timeout = trial->stall_timeout > 0 ? trial->stall_timeout : runner.stall_timeout;
    // So short a deadline could accuse a healthy GPU that waits its turn to start.
    FOR_EACH (gpu, runner.inventory.gpus)
        if (trial->stall_timeout > 0 && !text_equal(gpu->part, runner.planted_part))
            LIST_ADD(call->arena, runner.withdrawn, gpu->part);
    if (!document ||
        !config_read(call->arena, document, &(text_list){&choice, 1}, true, &config,
                     &call->error) ||
        !plan_make(call->arena, &config, &runner.inventory, &runner.plan, &call->error))
        return false;
    runner_run(&runner);
    do
        judge_node(call->arena, &runner.inventory, &runner.plan, &(struct terms){runner.force},
                   verdict);
    while (runner_repeat_doubted(&runner));
    return true;
}

static enum result_of_trial assess(const struct trial *trial, const char *part,
                                   const struct node_verdict *verdict, const char **seen) {
    *seen = NULL;
    FOR_EACH (finding, verdict->findings) {
        if (finding->severity != SEVERITY_DEFECT)
            continue;
        if (!trial->sign || !text_equal(finding->part, part)) {
            *seen = finding->summary;
            return UNEXPECTED;
        }
        *seen = strstr(finding->summary, trial->sign) ? finding->summary : *seen;
    }
    if (*seen)
        return AS_EXPECTED;
    FOR_EACH (omission, verdict->not_checked) {
        *seen = omission->why;
        if (text_equal(omission->what, trial->benchmark))
            return NOT_RUN;
    }
    *seen = verdict->findings.count ? verdict->findings.items->summary : "no finding";
    return trial->sign ? UNEXPECTED : AS_EXPECTED;
}

static void print_trials(struct arena *arena, const json_object *json) {
    struct table table = {.alignments = "lll"};
    FOR_EACH_ITEM (trial, json_object_object_get(json, "trials")) {
        const char *outcome = json_text_at(arena, trial, "outcome");
        LIST_ADD(arena, table.rows,
                 (struct table_row){{json_text_at(arena, trial, "trial"), outcome,
                                     json_text_at(arena, trial, "seen")},
                                    text_equal(outcome, "missed") || text_equal(outcome, "accused")
                                        ? COLOUR_RED
                                        : COLOUR_NONE});
    }
    table_print(stdout, &table);
    printf("\nselftest: %s\n", json_text_at(arena, json, "status"));
}

static int run_selftest(struct call *call) {
    static const char *const outcomes[2][3] = {{"clean", "not run", "accused"},
                                               {"caught", "not run", "missed"}};
    static const char *const statuses[] = {"passed", "incomplete", "failed"};
    static const int exits[] = {EXIT_FIT, EXIT_INCOMPLETE, EXIT_DEFECT};
    struct runner runner;
    if (!runner_open(call, &runner) ||
        !runner_take_inventory(&runner, &runner.inventory, &call->error))
        return status_of_early_end(call, &runner);
    FOR_EACH (gpu, runner.inventory.gpus)
        if (gpu->state == GPU_READY)
            runner.planted_part = gpu->part;
    if (!runner.planted_part) {
        console_error(&call->console, "there is no idle GPU to plant a fault on");
        return EXIT_INCOMPLETE;
    }
    json_object *json = json_owned(call->arena, json_object_new_object());
    enum result_of_trial worst = AS_EXPECTED;
    runner.console = &(struct console){.quiet = !call->console.verbose, call->console.verbose};
    for (const struct trial *trial = trials; trial < trials + COUNT_OF(trials); trial++) {
        struct node_verdict verdict;
        const char *seen = NULL;
        console_status(&call->console, "%s", trial->title);
        if (!run_trial(call, runner, trial, &verdict))
            return refuse(call);
        enum result_of_trial result = assess(trial, runner.planted_part, &verdict, &seen);
        worst = result > worst ? result : worst;
        json_object *row = json_append(json_member(json, "trials", json_object_new_array),
                                       json_object_new_object());
        json_put_text(row, "trial", trial->title);
        json_put_text(row, "outcome", outcomes[trial->sign != NULL][result]);
        json_put_text(row, "seen", seen);
    }
    console_clear_status(&call->console);
    json_put_text(json, "planted_on", runner.planted_part);
    json_put_text(json, "status", statuses[worst]);
    if (call->global.output)
        print_value(call, json_object_get(json), NULL);
    else
        print_trials(call->arena, json);
    return status_at_end(&runner, exits[worst]);
}

const struct command selftest_command = {
    "selftest", "Plant each kind of fault on an idle GPU, and show that it is caught",
    .flags_size = sizeof(struct run_flags), run_selftest};
