#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "cli/hooks.h"
#include "node/load.h"
#include "report/terminal.h"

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
    FLAG_DRY_RUN,
    HEALTH_FLAGS,
    {0},
};

// A prolog or epilog sees every GPU, and other jobs may be about to start on the rest.
static void keep_to(const char *gpus) {
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
    for (const struct gpu_backend *const *backend = gpu_backends; *backend; backend++)
        setenv((*backend)->visibility_variable, gpus, 0);
}

// Where a controller wants some speeds read again, the rest is left out.
static bool narrow_to_doubts(struct call *call, struct config *config) {
    const json_object *request = call->assignment ? call->assignment->request : NULL;
    text_list only = json_texts_at(call->arena, request, "only");
    if (!only.count)
        return true;
    size_t kept = 0;
    FOR_EACH (entry, config->entries) {
        const char *filed = entry->invocation->benchmark->metrics->filed_under;
        if (text_list_has(&only, filed ? arena_printf(call->arena, "%s%s", filed,
                                                      entry->key + strcspn(entry->key, ":"))
                                       : entry->key))
            config->entries.items[kept++] = *entry;
    }
    config->entries.count = kept;
    double load = json_flag_at(request, "needs_idle_host") ? host_foreign_load() : 0;
    return load == 0 || REFUSE(&call->error, "other processes keep %.1f processors busy", load);
}

static int check_here(struct call *call) {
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
        !narrow_to_doubts(call, &config) ||
        !plan_make(call->arena, &config, &runner.inventory, &runner.plan, &call->error))
        return status_of_early_end(call, &runner);
    if (flags->print_config || flags->dry_run) {
        if (flags->print_config)
            fputs(document_to_yaml(call->arena, config.document), stdout);
        else
            print_plan(call->arena, stdout, &runner.plan);
        return EXIT_FIT;
    }
    if (!open_directory(call, &runner, &config, false))
        return status_of_early_end(call, &runner);

    struct arena watching = {0};
    struct node_verdict verdict;
    terms->is_second_reading = call->assignment && json_has(call->assignment->request, "only");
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
    return printed_for_pod(call, &runner, &verdict)
               ? EXIT_FIT
               : deliver_verdict(call, &runner, "check", &examination, &verdict);
}

static int run_check(struct call *call) {
    int status = EXIT_FIT;
    return cluster_takes_over(call, &status) ? status : pod_run(call, check_here);
}

const struct command check_command = {
    "check",   "Find this node's hardware, test it and give a verdict",
    options,   sizeof(struct run_flags),
    run_check, .reaches_hosts = true};
