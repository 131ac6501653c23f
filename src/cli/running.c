#include "cli/running.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "node/info.h"
#include "report/fleet.h"
#include "report/page.h"
#include "report/terminal.h"
#include "results/files.h"

bool check_host_list(const char *value, struct error *error) {
    return text_equal(value, "localhost") || text_equal(value, "127.0.0.1") ||
           REFUSE(error, "this version runs only on localhost; start it on '%.200s' itself", value);
}

bool check_duration(const char *value, struct error *error) {
    double seconds = 0;
    return text_to_seconds(value, &seconds) ||
           REFUSE(error, "'%.200s' is not a time such as 20s, 5m or 1h", value);
}

double seconds_of(const char *duration) {
    double seconds = 0;
    return duration && text_to_seconds(duration, &seconds) ? seconds : 0;
}

bool runner_open(struct call *call, struct runner *runner) {
    const struct run_flags *flags = call->flags;
    *runner =
        (struct runner){call->arena, &call->console, supervisor_open(call->arena, &call->error),
                        .stall_timeout = config_stall_timeout_in(call->arena, &flags->overrides),
                        .force = flags->force};
    return runner->supervisor != NULL;
}

bool read_generated_config(struct call *call, struct runner *runner, enum level level,
                           struct config *config, omission_list *left_out) {
    const struct run_flags *flags = call->flags;

    struct check_config made =
        check_config_make(call->arena, &runner->inventory, level, seconds_of(flags->budget),
                          seconds_of(flags->duration));
    if (!made.affordable.count)
        return REFUSE(&call->error, "the budget is too small for a verdict; the least is %.1f s",
                      made.least_budget);
    const struct node *document = document_parse(call->arena, made.text, strlen(made.text),
                                                 "the generated config", &call->error);
    if (!document ||
        !config_read(call->arena, document, &flags->overrides, true, config, &call->error))
        return false;
    FOR_EACH (key, made.wanted) {
        bool enabled = false;
        FOR_EACH (entry, config->entries)
            enabled |= text_equal(entry->key, *key);
        if (!enabled)
            LIST_ADD(call->arena, *left_out,
                     (struct omission){*key, text_list_has(&made.affordable, *key)
                                                 ? "turned off with -C"
                                                 : "it does not fit in the budget"});
    }
    return true;
}

bool open_directory(struct call *call, struct runner *runner, const struct config *config,
                    bool flat) {
    runner->directory =
        directory_open(call->arena, ((const struct run_flags *)call->flags)->output_dir, config,
                       flat, &call->error);
    FOR_EACH (gpu, runner->inventory.gpus)
        if (runner->directory && gpu->memory_bytes)
            runner->directory->gpu_name = gpu->model;
    return runner->directory != NULL;
}

void save_verdict(struct call *call, struct runner *runner, struct node_verdict *verdict) {
    const char *folder = runner->directory->path;
    struct fleet *fleet = fleet_new(call->arena);
    struct fleet_verdict whole = {verdict, 1};
    struct error *error = &runner->first_error;
    if (!directory_save_summary(runner->directory, &runner->plan, error) ||
        !json_write_file(arena_printf(call->arena, "%s/verdict.json", folder),
                         json_owned(call->arena, fleet_verdict_to_json(&whole)), error) ||
        !fleet_read(fleet, folder, error) ||
        !page_write(arena_printf(call->arena, "%s/report.html", folder), &whole, fleet, error))
        console_error(&call->console, "%s", error->message);
}

json_object *save_info(struct call *call, struct runner *runner, const char *folder) {
    struct inventory inventory;
    struct look look = {&inventory, .passive = true,
                        &(struct health_query){runner->stall_timeout, 0, LONG_MAX}};
    if (!runner_look(runner, &look, &call->error))
        return NULL;
    json_object *info = node_info(call->arena, &inventory, look.snapshot);
    const char *path = arena_printf(call->arena, "%s/sys_info.json", folder);
    return directory_move_aside(call->arena, path, &call->error) &&
                   file_write(path, arena_printf(call->arena, "%s\n", json_line(info)),
                              &call->error)
               ? info
               : NULL;
}

void print_result(struct call *call, const struct result *result) {
    if (call->global.output) {
        json_object *values = json_object_new_object();
        summary_add(values, NULL, result, NO_SUFFIX);
        print_value(call, values, NULL);
    } else {
        print_readings(call->arena, stdout, result);
    }
    fflush(stdout);
}

int status_at_end(struct runner *runner, int status) {
    int signal = supervisor_interruption(runner->supervisor);
    if (signal)
        return 128 + signal;
    return status == EXIT_FIT && *runner->first_error.message ? EXIT_INCOMPLETE : status;
}

int status_of_early_end(struct call *call, struct runner *runner) {
    int status = refuse(call);
    return runner->supervisor ? status_at_end(runner, status) : status;
}

int status_of_run(struct call *call, struct runner *runner) {
    enum outcome gravest = OUTCOME_PASSED;
    FOR_EACH_LAUNCH (launch, &runner->plan) {
        gravest = MAX(gravest, result_outcome(&launch->result));
        FOR_EACH (problem, launch->result.problems) {
            const char *text =
                arena_printf(call->arena, "%s: %s", launch_title(call->arena, launch),
                             problem_text(call->arena, problem));
            if (problem->outcome == OUTCOME_UNSUPPORTED && launch->result.readings.count)
                console_note(&call->console, COLOUR_NONE, "Skipped: %s", text);
            else
                console_error(&call->console, "%s", text);
        }
    }
    return status_at_end(runner, gravest >= OUTCOME_REFUSED  ? EXIT_DEFECT
                                 : gravest != OUTCOME_PASSED ? EXIT_INCOMPLETE
                                                             : EXIT_FIT);
}
