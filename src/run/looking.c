#include "run/looking.h"

#include <math.h>

static void take_answer(struct job *job, const json_object *message) {
    struct look *look = job->context;
    if (json_has(message, "inventory")) {
        inventory_from_json(job->arena, json_object_object_get(message, "inventory"),
                            look->inventory);
        look->has_inventory = true;
    }
    if (json_has(message, "health"))
        look->snapshot =
            json_owned(job->arena, json_object_get(json_object_object_get(message, "health")));
}

// Returns whether the worker hung or crashed.
static bool send_to_look(struct runner *runner, struct look *look) {
    struct result result = {0};
    struct job job = {runner->arena,     runner->console,           runner->directory, "Inventory",
                      .result = &result, .on_message = take_answer, .context = look};
    double timeout = look->query ? look->query->timeout : runner->stall_timeout;
    struct child child = {.stall_timeout = 3 * timeout};
    json_object *request = json_object_new_object();
    json_put_number(request, "seconds", timeout);
    json_put_flag(request, "passive", look->passive);
    if (look->has_inventory)
        json_put(request, "inventory", inventory_to_json(look->inventory));
    if (look->query) {
        json_object *health = json_put(request, "health", json_object_new_object());
        json_put_number(health, "log_seconds", look->query->log_seconds);
        json_put_integer(health, "log_sequence", look->query->log_sequence);
    }
    job_prepare(&job, &child, NULL, "look", request);
    console_status(runner->console, "Looking at the hardware");
    supervisor_run(runner->supervisor, &child);
    console_clear_status(runner->console);
    const struct problem *problem = result.problems.items;
    look->why_not = problem ? problem->why : "no answer";
    return problem && child.ending != CHILD_EXITED && problem->outcome >= OUTCOME_CRASHED;
}

bool runner_look(struct runner *runner, struct look *look, struct error *error) {
    if (!look->has_inventory)
        *look->inventory = (struct inventory){0};
    if (send_to_look(runner, look) && !look->has_inventory) {
        inventory_without_drivers(
            runner->arena,
            arena_printf(runner->arena, "the driver does not answer (%s)", look->why_not),
            look->inventory);
        look->has_inventory = look->inventory->gpus.count > 0;
        if (look->has_inventory && look->query) // the kernel log may say why
            send_to_look(runner, look);
    }
    return look->has_inventory || FAIL(error, "cannot look at the hardware: %s", look->why_not);
}

bool runner_take_inventory(struct runner *runner, struct inventory *inventory,
                           struct error *error) {
    return runner_look(runner, &(struct look){inventory}, error);
}

void monitor_prepare(struct runner *runner, struct job *job, struct child *child, double interval,
                     double counter_seconds) {
    *job = (struct job){runner->arena,
                        runner->console,
                        runner->directory,
                        "Monitor",
                        .result = NEW(runner->arena, struct result),
                        job->on_message,
                        .context = job->context};
    *child = (struct child){.stall_timeout = HUGE_VAL};
    json_object *request = json_object_new_object();
    json_put(request, "inventory", inventory_to_json(&runner->inventory));
    json_put_number(request, "interval", interval);
    json_put_number(request, "counter_seconds", counter_seconds);
    job_prepare(job, child, NULL, "watch", request);
}
