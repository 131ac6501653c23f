#include "base/clock.h"
#include "cli/running.h"
#include "judge/judge.h"
#include "report/fleet.h"
#include "report/terminal.h"

static const struct option_spec options[] = {
    {RUN_FLAG("level", level), "How thorough to be", "standard", .choices = level_names},
    {RUN_FLAG("budget", budget),
     "Run only the tests that find most faults in this time, such as 20s", .check = check_duration},
    {RUN_FLAG("expect-gpus", expect_gpus), "Fewer GPUs than this are a defect", .least = 1},
    {RUN_FLAG("print-config", print_config), "Print the config that would run, and stop"},
    FLAG_FORCE,
    FLAG_OUTPUT_DIR,
    FLAG_OVERRIDES,
    FLAG_HOSTS,
    {0},
};

static int deliver(struct call *call, struct runner *runner, struct node_verdict *verdict) {
    save_verdict(call, runner, verdict);
    if (call->global.output)
        print_value(call, fleet_verdict_to_json(&(struct fleet_verdict){verdict, 1}), NULL);
    else
        print_verdict(call->arena, stdout, verdict);
    return status_at_end(runner, exit_status_of(node_verdict_status(verdict)));
}

static int run_check(struct call *call) {
    const struct run_flags *flags = call->flags;
    double started = clock_seconds();
    struct runner runner;
    struct config config;
    struct terms terms = {flags->force, flags->expect_gpus};
    if (!runner_open(call, &runner) ||
        !read_generated_config(call, &runner, (enum level)option_choice(level_names, flags->level),
                               &config, &terms.left_out) ||
        !plan_make(call->arena, &config, &runner.inventory, &runner.plan, &call->error))
        return status_of_early_end(call, &runner);
    if (flags->print_config) {
        console_clear_status(&call->console);
        fputs(document_to_yaml(call->arena, config.document), stdout);
        return EXIT_FIT;
    }
    if (!open_directory(call, &runner, &config, false))
        return status_of_early_end(call, &runner);

    runner.last_start = flags->budget ? started + seconds_of(flags->budget) : 0;
    runner_run(&runner);

    struct node_verdict verdict;
    do
        judge_node(call->arena, &runner.inventory, &runner.plan, &terms, &verdict);
    while (runner_repeat_doubted(&runner));
    console_note(&call->console, COLOUR_NONE, "Took %.1f s; the files are in %s",
                 clock_seconds() - started, runner.directory->path);
    return deliver(call, &runner, &verdict);
}

const struct command check_command = {"check",
                                      "Find this node's hardware, test it and give a verdict",
                                      options, sizeof(struct run_flags), run_check};
