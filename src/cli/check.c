#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/hooks.h"

static const struct option_spec options[] = {
    {RUN_FLAG("level", level), "How thorough to be", "standard", .choices = level_names},
    {RUN_FLAG("duration", duration),
     "How long to burn the GPUs; unset, 5s, or 5m at the deep level", .check = check_duration},
    {RUN_FLAG("budget", budget),
     "Run only the tests that find most faults in this time, such as 20s", .check = check_duration},
    {RUN_FLAG("print-config", print_config), "Print the config that would run, and stop"},
    FLAG_FORCE,
    FLAG_OUTPUT_DIR,
    FLAG_OVERRIDES,
    FLAG_HOSTS,
    HEALTH_FLAGS,
    {0},
};

// A prolog or epilog sees every GPU, and other jobs may be about to start on the rest.
static void keep_to(const char *gpus) {
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
    for (const struct gpu_backend *const *backend = gpu_backends; *backend; backend++)
        setenv((*backend)->visibility_variable, gpus, 0);
}

static int run_check(struct call *call) {
    const struct run_flags *flags = call->flags;
    double started = clock_seconds();
    struct runner runner;
    struct config config;
    struct examination examination;
    struct terms *terms = &examination.terms;
    const char *jobs_gpus = text_equal(flags->style, "slurm") ? getenv("SLURM_JOB_GPUS") : NULL;
    if (jobs_gpus)
        keep_to(jobs_gpus);
    else if (text_equal(flags->style, "slurm") && getenv("SLURM_JOB_ID"))
        return examine_at_rest(call, DEFAULT_STALL_SECONDS);
    if (!runner_open(call, &runner) ||
        !examination_begin(call, &runner, runner.stall_timeout, false, &examination) ||
        !read_generated_config(call, &runner, (enum level)option_choice(level_names, flags->level),
                               &config, &terms->left_out) ||
        !plan_make(call->arena, &config, &runner.inventory, &runner.plan, &call->error))
        return status_of_early_end(call, &runner);
    if (flags->print_config) {
        fputs(document_to_yaml(call->arena, config.document), stdout);
        return EXIT_FIT;
    }
    if (!open_directory(call, &runner, &config, false))
        return status_of_early_end(call, &runner);

    struct arena watching = {0};
    struct node_verdict verdict;
    terms->only_visible = jobs_gpus != NULL;
    runner.directory->settings = json_object_object_get(terms->health.now, "settings");
    runner.last_start = flags->budget ? started + seconds_of(flags->budget) : 0;
    runner_start_monitor(&runner, &watching, config.monitor_interval);
    runner_run(&runner);
    do
        judge_node(call->arena, &runner.inventory, &runner.plan, terms, &verdict);
    while (runner_repeat_doubted(&runner));
    arena_release(&watching);
    examination_repeat(call, &runner, &examination);
    judge_node(call->arena, &runner.inventory, &runner.plan, terms, &verdict);

    console_note(&call->console, COLOUR_NONE, "Took %.1f s; the files are in %s",
                 clock_seconds() - started, runner.directory->path);
    save_verdict(call, &runner, &verdict);
    return deliver_verdict(call, &runner, "check", &examination, &verdict);
}

const struct command check_command = {"check",
                                      "Find this node's hardware, test it and give a verdict",
                                      options, sizeof(struct run_flags), run_check};
