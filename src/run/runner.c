#include "run/runner.h"

#include "base/clock.h"
#include "base/text.h"
#include "node/load.h"
#include "results/files.h"
#include "run/groups.h"
#include "run/looking.h"

struct attempt {
    struct job job;
    struct runner *runner;
    struct launch *launch;
};

static const char *why_unfit(const struct runner *runner, const struct node_gpu *gpu) {
    if (text_list_has(&runner->withdrawn, gpu->part))
        return "left out, after its fault in an earlier test";
    return gpu->state == GPU_READY || (gpu->state == GPU_BUSY && runner->force) ? NULL : gpu->why;
}

static bool is_for_gpus(const struct launch *launch) {
    enum for_each each = launch->step->mode->for_each;
    return each == FOR_EACH_GPU || each == FOR_EACH_GPU_SET;
}

// Shows the worker only the launch's fit GPUs. Returns why there is none, or NULL.
static const char *select_gpus(const struct runner *runner, const struct launch *launch,
                               text_list *environment) {
    text_list identifiers = {0};
    const char *variable = NULL, *why = "the node has no GPU";
    FOR_EACH (gpu, runner->inventory.gpus) {
        if (launch->part && !text_equal(launch->part, gpu->part))
            continue;
        why = why_unfit(runner, gpu);
        if (!why) {
            variable = gpu->variable;
            LIST_ADD(runner->arena, identifiers, gpu->identifier);
        }
    }
    if (!variable)
        return why;
    LIST_ADD(runner->arena, *environment,
             arena_printf(runner->arena, "%s=%s", variable,
                          text_join(runner->arena, &identifiers, ",")));
    return NULL;
}

static void keep_first_error(struct runner *runner, bool saved, const struct error *error) {
    if (!saved && !*runner->first_error.message) {
        runner->first_error = *error;
        console_error(runner->console, "%s", error->message);
    }
}

// A controller hears from many nodes, and gets each result as it comes in any case.
static bool save_summary(struct runner *runner, struct error *error) {
    if (runner->place.uplink &&
        clock_seconds() < runner->last_summary + 2 + (double)runner->place.nodes / 100)
        return true;
    runner->last_summary = clock_seconds();
    directory_send_logs(runner->directory);
    return directory_save_summary(runner->directory, &runner->plan, error);
}

static void take_note(struct runner *runner, struct launch *launch) {
    const struct result *result = launch->second_result ? launch->second_result : &launch->result;
    launch->ended = true;
    FOR_EACH (problem, result->problems) {
        DIRECTORY_LOG(runner->directory, LOG_RUN,
                      problem->outcome >= OUTCOME_REFUSED ? "ERROR" : "WARNING", "%s: %s",
                      launch_title(runner->arena, launch), problem_text(runner->arena, problem));
        if (problem->outcome >= OUTCOME_HUNG && problem->subject.part && !problem->subject.peer)
            LIST_ADD(runner->arena, runner->withdrawn, problem->subject.part);
    }
}

static void conclude(struct runner *runner, struct launch *launch) {
    struct error error;
    take_note(runner, launch);
    if (runner->directory)
        keep_first_error(runner,
                         launch->second_result
                             ? directory_save_second_result(runner->directory, launch, &error)
                             : directory_save_result(runner->directory, launch, &error) &&
                                   save_summary(runner, &error),
                         &error);
}

static void on_job_end(struct job *job) {
    struct attempt *attempt = job->context;
    conclude(attempt->runner, attempt->launch);
}

static void end_unstarted(struct runner *runner, struct launch *launch, struct result *result,
                          enum outcome outcome, const char *why) {
    result->started = result->ended = time(NULL);
    LIST_ADD(runner->arena, result->problems,
             (struct problem){outcome, {.part = launch->part}, why});
    conclude(runner, launch);
}

// False when the launch cannot start; it then has its result.
static bool prepare(struct runner *runner, struct launch *launch, struct child *child) {
    struct arena *arena = runner->arena;
    struct result *result = launch->second_result ? launch->second_result : &launch->result;
    *child = (struct child){.timeout = launch->step->entry->timeout,
                            .stall_timeout = runner->stall_timeout};
    if (supervisor_interruption(runner->supervisor)) {
        end_unstarted(runner, launch, result, OUTCOME_INTERRUPTED, "interrupted");
        return false;
    }
    if (launch->group && launch->group->trouble) {
        end_unstarted(runner, launch, result, OUTCOME_UNAVAILABLE, launch->group->trouble);
        return false;
    }
    const char *why = is_for_gpus(launch) ? select_gpus(runner, launch, &child->environment) : NULL;
    if (why) {
        launch->held_back = !launch->second_result;
        end_unstarted(runner, launch, result, OUTCOME_UNAVAILABLE, why);
        return false;
    }
    launch_add_variables(runner, launch, &child->environment);
    json_object *request = json_object_new_object();
    json_put_text(request, "benchmark", launch->invocation.benchmark->name);
    json_put(request, "parameters", invocation_to_json(&launch->invocation));
    json_put(request, "inventory", inventory_to_json(&runner->inventory));
    json_put_flag(request, "numbers_gpus_by_node", is_for_gpus(launch));
    json_put_flag(request, "force", runner->force);
    json_put_integer(request, "plant", runner->plant);
    json_put_text(request, "planted_part", runner->planted_part);
    json_put_flag(request, "shares_gpus", launch->group != NULL);
    json_put_integer(request, "rank",
                     launch->group ? launch->rank : launch - launch->step->launches.items);
    json_put_integer(request, "ranks",
                     launch->group ? launch->step->mode->proc_num
                                   : (long)launch->step->launches.count);
    struct attempt *attempt = NEW(arena, struct attempt);
    *attempt =
        (struct attempt){{arena, runner->console, runner->directory, launch_title(arena, launch),
                          launch->part, result, .on_end = on_job_end, .context = attempt},
                         runner,
                         launch};
    const char *script = launch->script;
    if (launch->exports) { // they may be secrets, and anyone can read a command line
        LIST_ADD(arena, child->environment,
                 arena_printf(arena, "ASSAY_EXPORTS=%s", launch->exports));
        script = arena_printf(arena, "eval \"$ASSAY_EXPORTS\"; unset ASSAY_EXPORTS; %s", script);
    }
    job_prepare(&attempt->job, child, script, "run", request);
    launch_seat(runner, launch, child);
    return true;
}

static void take_sample(struct job *job, const json_object *message) {
    struct runner *runner = job->context;
    if (runner->current)
        observation_add(runner->arena, &runner->current->seen,
                        json_object_object_get(message, "sample"), runner->monitor_interval);
}

void runner_start_monitor(struct runner *runner, struct arena *scope, double interval) {
    static const double sample_seconds = 0.25; // most tests take under a second
    if (interval <= 0)
        return;
    struct job *job =
        arena_copy(scope, &(struct job){.on_message = take_sample, .context = runner}, sizeof *job);
    struct child *child = NEW(scope, struct child);
    runner->monitor_interval = interval;
    monitor_prepare(runner, job, child, fmin(interval, sample_seconds), fmax(interval, 1));
    supervisor_keep_beside(runner->supervisor, scope, child);
}

static void run_together(struct runner *runner, struct step *step, struct launch *launches,
                         size_t count) {
    struct child *children = NEW_ARRAY(runner->arena, struct child, count);
    size_t prepared = 0;
    for (size_t i = 0; i < count; i++)
        if (!launches[i].held_back)
            prepared += prepare(runner, &launches[i], &children[prepared]);
    runner->current = step;
    for (size_t i = 0; i < prepared; i++)
        supervisor_start(runner->supervisor, runner->arena, &children[i]);
    supervisor_wait(runner->supervisor, group_tend, runner);
    runner->current = NULL;
}

static void announce(struct runner *runner, const struct step *step, double seconds) {
    enum outcome gravest = OUTCOME_PASSED;
    size_t affected = 0, left_out = 0;
    FOR_EACH (launch, step->launches) {
        left_out += launch->held_back;
        if (launch->held_back)
            continue;
        enum outcome outcome = result_outcome(&launch->result);
        affected = outcome > gravest ? 1 : affected + (outcome == gravest);
        gravest = outcome > gravest ? outcome : gravest;
    }
    const char *state = !affected                   ? "left out"
                        : gravest == OUTCOME_PASSED ? "done"
                                                    : outcome_name(gravest);
    if (affected && affected + left_out < step->launches.count)
        state =
            arena_printf(runner->arena, "%s (%zu of %zu)", state, affected, step->launches.count);
    if (affected && left_out)
        state = arena_printf(runner->arena, "%s, %zu left out", state, left_out);
    const char *line =
        arena_printf(runner->arena, "[%td/%zu] %s: %s, %.1f s", step - runner->plan.steps.items + 1,
                     runner->plan.steps.count, step->entry->key, state, seconds);
    DIRECTORY_LOG(runner->directory, LOG_RUN, "INFO", "%s", line);
    if (gravest != OUTCOME_INTERRUPTED)
        console_note(runner->console, gravest >= OUTCOME_REFUSED ? COLOUR_RED : COLOUR_NONE, "%s",
                     line);
}

// A result stands only for the GPUs that it was taken on.
static const char *gpus_of(const struct runner *runner, const struct launch *launch) {
    text_list selection = {0};
    return is_for_gpus(launch) && !select_gpus(runner, launch, &selection)
               ? strchr(selection.items[0], '=') + 1
               : "";
}

// Launches that ran together before a resumption are taken as they were, if all of them ended.
static void run_unless_done(struct runner *runner, struct step *step, struct launch *launches,
                            size_t count) {
    bool done = !launches->group || launches->group->is_held;
    for (struct launch *launch = launches; launch < launches + count; launch++) {
        launch->identity =
            arena_printf(runner->arena, "%s/%s/%ld/%s", runner->run ? runner->run : "",
                         step_name(runner->arena, step->entry, step->mode), launch->rank,
                         launch->group ? launch->group->signature : gpus_of(runner, launch));
        done &= json_has(runner->earlier, launch->identity);
    }
    if (!done)
        run_together(runner, step, launches, count);
    for (struct launch *launch = launches; done && launch < launches + count; launch++) {
        result_from_file(runner->arena, json_object_object_get(runner->earlier, launch->identity),
                         &launch->result);
        take_note(runner, launch);
    }
}

static void run_in_groups(struct runner *runner, struct step *step) {
    static const struct group none = {.signature = "",
                                      .trouble = "its pattern puts this node in no group"};
    const struct group *group = group_next(runner, step, 0);
    for (long taken = 0; group || !taken; group = group ? group_next(runner, step, taken) : NULL) {
        struct launch *launches =
            taken++ ? plan_add_round(runner->arena, step) : step->launches.items;
        for (long rank = 0; rank < step->mode->proc_num; rank++)
            launches[rank].group = group ? group : &none;
        run_unless_done(runner, step, launches, (size_t)step->mode->proc_num);
    }
}

static void tell_progress(const struct runner *runner, const struct step *step) {
    if (!runner->place.uplink)
        return;
    json_object *progress = json_object_new_object();
    json_put_text(progress, "doing", step->entry->key);
    json_put_number(progress, "share",
                    (double)(step - runner->plan.steps.items) / (double)runner->plan.steps.count);
    uplink_send(runner->place.uplink, "progress", progress);
}

void runner_run(struct runner *runner) {
    struct error error;
    if (runner->directory && !runner->place.uplink)
        keep_first_error(runner, save_summary(runner, &error), &error);
    FOR_EACH (step, runner->plan.steps) {
        double started = clock_seconds();
        if (runner->last_start > 0 && started > runner->last_start) {
            FOR_EACH (launch, step->launches)
                launch->out_of_time = true;
            continue;
        }
        size_t at_once = step->mode->parallel ? step->launches.count : 1;
        tell_progress(runner, step);
        if (step->mode->kind != MODE_LOCAL)
            run_in_groups(runner, step);
        for (size_t i = 0; step->mode->kind == MODE_LOCAL && i < step->launches.count; i += at_once)
            run_unless_done(runner, step, &step->launches.items[i], at_once);
        if (runner->directory)
            keep_first_error(runner, directory_save_observation(runner->directory, step, &error),
                             &error);
        announce(runner, step, clock_seconds() - started);
    }
    console_clear_status(runner->console);
}

static void notice_new_users(struct runner *runner) {
    struct inventory now;
    struct error ignored; // the first inventory stands
    double load = host_foreign_load();
    if (load > 0)
        runner->inventory.other_load =
            arena_printf(runner->arena, "other processes keep %.1f processors busy", load);
    if (!runner_take_inventory(runner, &now, &ignored))
        return;
    FOR_EACH (gpu, runner->inventory.gpus) {
        const struct node_gpu *current = inventory_find_gpu(&now, gpu->address);
        if (gpu->state == GPU_READY && current && current->state == GPU_BUSY &&
            !text_list_has(&runner->withdrawn, gpu->part)) { // a hung worker of ours may hold it
            gpu->state = GPU_BUSY;
            gpu->why = current->why;
        }
    }
}

bool runner_repeat_doubted(struct runner *runner) {
    bool looked = false;
    FOR_EACH_LAUNCH (launch, &runner->plan) {
        if (!launch->doubted || launch->second_result || launch->group)
            continue;
        if (!looked && !supervisor_interruption(runner->supervisor))
            notice_new_users(runner);
        looked = true;
        console_note(runner->console, COLOUR_YELLOW, "%s: running it again, to confirm",
                     launch_title(runner->arena, launch));
        // A GPU may be slow only while its neighbours draw power too.
        bool together = launch->step->mode->parallel;
        struct launch *first = together ? launch->step->launches.items : launch;
        size_t count = together ? launch->step->launches.count : 1;
        for (struct launch *each = first; each < first + count; each++)
            each->second_result = arena_copy(
                runner->arena, &(struct result){each->result.name, each->result.run_count},
                sizeof(struct result));
        run_together(runner, launch_step, first, count);
    }
    console_clear_status(runner->console);
    return looked;
}
