#include "cli/running.h"

#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "judge/folder.h"
#include "node/info.h"
#include "report/fleet.h"
#include "report/page.h"
#include "report/terminal.h"
#include "results/files.h"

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
        (struct runner){call->arena, &call->console,
                        call->assignment ? call->assignment->supervisor
                                         : supervisor_open(call->arena, &call->error),
                        .stall_timeout = config_stall_timeout_in(call->arena, &flags->overrides),
                        .force = flags->force};
    if (call->assignment) {
        runner->place = call->assignment->place;
        runner->run = json_text_at(call->arena, call->assignment->request, "run");
        runner->earlier = json_object_object_get(call->assignment->request, "earlier");
    }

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

static struct directory *open_own_directory(struct call *call, struct runner *runner,
                                            const struct config *config, bool flat) {
    struct arena *arena = call->arena;
    struct directory *directory = directory_open(
        arena, ((const struct run_flags *)call->flags)->output_dir, config, flat, &call->error);
    if (!directory || flat)
        return directory;
    runner->run = json_text_at(arena, call->record, "id");
    if (call->cluster->resume)
        runner->earlier = folder_for_resuming(arena, directory->node_path, runner->run);
    return json_write_file(arena_printf(arena, "%s/run.json", directory->path), call->record,
                           &call->error)
               ? directory
               : NULL;
}

bool open_directory(struct call *call, struct runner *runner, const struct config *config,
                    bool flat) {
    runner->directory = call->assignment ? directory_open_uplink(call->arena, runner->place.uplink)
                                         : open_own_directory(call, runner, config, flat);
    FOR_EACH (gpu, runner->inventory.gpus)
        if (runner->directory && gpu->memory_bytes)
            runner->directory->gpu_name = gpu->model;
    return runner->directory != NULL;
}

static void keep_earlier_findings(struct arena *arena, const struct runner *runner,
                                  struct node_verdict *verdict) {
    struct node_verdict earlier = {0};
    size_t own = verdict->findings.count;
    node_verdict_add_json(arena, &earlier, json_object_object_get(runner->earlier, "verdict"));
    verdict_keep_findings(arena, &earlier, verdict);
    if (verdict->findings.count > own)
        LIST_ADD(
            arena, verdict->notes,
            "Some findings are from before the run was resumed; after a repair, start a new run");
}

void save_verdict(struct call *call, struct runner *runner, struct node_verdict *verdict) {
    struct error *error = &runner->first_error;
    keep_earlier_findings(call->arena, runner, verdict);
    json_object *own = json_owned(call->arena, node_verdict_to_file(verdict));
    json_put_text(own, "run", runner->run);
    directory_send_logs(runner->directory);
    bool saved =
        directory_save_summary(runner->directory, &runner->plan, error) &&
        directory_put(runner->directory, "verdict.json",
                      arena_printf(call->arena, "%s\n", json_line(own)), PLACE_OVER, error);
    if (call->assignment) {
        FOR_EACH (omission, verdict->not_checked)
            call->assignment->incomplete |= omission->planned;
        return;
    }
    const char *folder = runner->directory->path;
    struct fleet *fleet = fleet_new(call->arena);
    struct fleet_verdict whole = {verdict, 1};
    if (!saved ||
        !fleet_verdict_save(arena_printf(call->arena, "%s/verdict.json", folder), &whole, error) ||
        !fleet_read(fleet, folder, error) ||
        !page_write(arena_printf(call->arena, "%s/report.html", folder), &whole, fleet, error))
        console_error(&call->console, "%s", error->message);
}

json_object *save_info(struct call *call, struct runner *runner,
                       const struct directory *directory) {
    struct inventory inventory;
    struct look look = {&inventory, .passive = true,
                        &(struct health_query){runner->stall_timeout, 0, LONG_MAX}};
    if (!runner_look(runner, &look, &call->error))
        return NULL;
    json_object *info = node_info(call->arena, &inventory, look.snapshot);
    bool kept =
        directory->uplink ||
        directory_move_aside(call->arena,
                             arena_printf(call->arena, "%s/sys_info.json", directory->node_path),
                             &call->error);
    return kept && directory_put(directory, "sys_info.json",
                                 arena_printf(call->arena, "%s\n", json_line(info)), PLACE_OVER,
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
