#include "cli/cluster.h"
#include "cli/running.h"
#include "judge/judge.h"
#include "report/terminal.h"

#define FLAG_CONFIG                                                                                \
    {                                                                                              \
        RUN_FLAG("config-file", config_file),                                                      \
            "A config in SuperBench's form; unset, that of `check`", .alias = "-c"                 \
    }

static const struct option_spec run_options[] = {
    FLAG_CONFIG,
    FLAG_OVERRIDES,

    FLAG_OUTPUT_DIR,
    FLAG_DRY_RUN,
    FLAG_FORCE,
    {RUN_FLAG("get-info", get_info), "Also write sys_info.json, as `node info` does",
     .alias = "-g"},

    {0},
};

static const struct option_spec exec_options[] = {
    FLAG_CONFIG, FLAG_OVERRIDES, FLAG_OUTPUT_DIR, FLAG_FORCE, {0}};

static bool read_config(struct call *call, struct runner *runner, bool uses_modes,
                        struct config *config) {
    const struct run_flags *flags = call->flags;
    if (!flags->config_file)
        return runner_take_inventory(runner, &runner->inventory, &call->error) &&
               read_generated_config(call, runner, LEVEL_STANDARD, config, &(omission_list){0});
    const char *sent =
        call->assignment ? json_text_at(call->arena, call->assignment->request, "config") : NULL;
    const struct node *document =
        sent ? document_parse(call->arena, sent, strlen(sent), "sb.config.yaml", &call->error)
             : document_read(call->arena, flags->config_file, &call->error);
    if (!document ||
        !config_read(call->arena, document, &flags->overrides, uses_modes, config, &call->error))
        return false;
    if (!uses_modes)
        config->env = NULL;
    runner->stall_timeout = config->stall_timeout;
    return !config_needs_inventory(config) ||
           runner_take_inventory(runner, &runner->inventory, &call->error);
}

static int run_config(struct call *call, bool uses_modes) {
    const struct run_flags *flags = call->flags;
    struct runner runner;
    struct config config;
    if (!runner_open(call, &runner) || !read_config(call, &runner, uses_modes, &config) ||
        !plan_make(call->arena, &config, &runner.inventory, &runner.plan, &call->error))
        return status_of_early_end(call, &runner);
    FOR_EACH (note, config.notes)
        console_note(&call->console, COLOUR_YELLOW, "Note: %s", *note);
    if (flags->dry_run) {
        console_clear_status(&call->console);
        print_plan(call->arena, stdout, &runner.plan);
        return EXIT_FIT;
    }
    if (!open_directory(call, &runner, &config, !uses_modes))
        return status_of_early_end(call, &runner);
    struct arena watching = {0};
    runner_start_monitor(&runner, &watching, config.monitor_interval);
    runner_run(&runner);
    arena_release(&watching);
    if (flags->get_info) {
        runner.directory->settings =
            json_object_object_get(save_info(call, &runner, runner.directory), "Settings");
        if (!runner.directory->settings) {
            FAIL(&runner.first_error, "sys_info.json is not whole: %.900s", call->error.message);
            console_error(&call->console, "%s", runner.first_error.message);
        }
    }
    struct node_verdict verdict = {0};
    if (uses_modes) {
        judge_outcomes(call->arena, &runner.inventory, &runner.plan, &verdict);
        save_verdict(call, &runner, &verdict);
        if (printed_for_pod(call, &runner, &verdict))
            return EXIT_FIT;
    }
    console_note(&call->console, COLOUR_NONE, "The files are in %s", runner.directory->path);
    int status = status_of_run(call, &runner);
    if (status == EXIT_DEFECT || node_verdict_status(&verdict) != STATUS_DEFECTIVE)
        return status;
    FOR_EACH (finding, verdict.findings)
        console_error(&call->console, "before the run was resumed: %s", finding->summary);
    return status_at_end(&runner, EXIT_DEFECT);
}

static int run_here(struct call *call) {
    return run_config(call, true);
}

static int run_with_modes(struct call *call) {
    int status = EXIT_FIT;
    return cluster_takes_over(call, &status) ? status : pod_run(call, run_here);
}

static int run_once(struct call *call) {
    return run_config(call, false);
}

const struct command run_command = {
    "run",          "Run a config's benchmarks in their modes, and write the results",
    run_options,    sizeof(struct run_flags),
    run_with_modes, .reaches_hosts = true};
const struct command exec_command = {"exec",
                                     "Run each of a config's benchmarks once, without its modes",
                                     exec_options, sizeof(struct run_flags), run_once};
