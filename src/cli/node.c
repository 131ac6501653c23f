// The commands that put no load on the node.
#include <unistd.h>

#include "base/text.h"
#include "cli/hooks.h"
#include "report/table.h"

static const struct option_spec health_options[] = {
    {RUN_FLAG("timeout", timeout), "A GPU or file system that takes longer to answer has stalled",
     "10s", .check = check_duration},
    {RUN_FLAG("acknowledge", acknowledge),
     "After a repair: forget the log and the counters so far"},
    HEALTH_FLAGS,
    {0},
};

static int run_health(struct call *call) {
    return examine_at_rest(call, seconds_of(((const struct run_flags *)call->flags)->timeout));
}

const struct command health_command = {
    "node health", "Give a verdict from logs and counters, without loading the node",
    health_options, sizeof(struct run_flags), run_health};

static void print_map(struct arena *arena, const json_object *info) {
    struct table table = {.alignments = "ll"}, devices = {.alignments = "llllll"};
    FOR_EACH_MEMBER (name, value, json_object_object_get(info, "Settings"))
        LIST_ADD(arena, table.rows, (struct table_row){{name, json_object_get_string(value)}});
    table_print(stdout, &table);
    LIST_ADD(arena, devices.rows,
             (struct table_row){
                 {"Device", "Address", "NUMA node", "CPUs", "Nearest NICs", "Sharing its"},
                 COLOUR_BOLD});
    FOR_EACH_MEMBER (kind, list, json_object_object_get(info, "Topology")) {
        FOR_EACH_ITEM (device, list) {
            text_list nics = json_texts_at(arena, device, "nearest_nics");
            LIST_ADD(
                arena, devices.rows,
                (struct table_row){
                    {json_text_at(arena, device, "name"), json_text_at(arena, device, "address"),
                     json_text_at(arena, device, "numa_nodes"), json_text_at(arena, device, "cpus"),
                     text_join(arena, &nics, " "), json_text_at(arena, device, "shared")}});
        }
    }
    if (devices.rows.count > 1) {
        putchar('\n');
        table_print(stdout, &devices);
    }
}

static int run_info(struct call *call) {
    struct runner runner;
    if (!runner_open(call, &runner))
        return refuse(call);
    const char *folder = directory_make(
        call->arena, ((const struct run_flags *)call->flags)->output_dir, &call->error);
    json_object *info =
        folder ? save_info(call, &runner, &(struct directory){.node_path = folder}) : NULL;
    if (!info)
        return status_of_early_end(call, &runner);
    if (!call->global.output && isatty(STDOUT_FILENO))
        print_map(call->arena, info);
    else
        print_value(call, json_object_get(info), "json");
    console_note(&call->console, COLOUR_NONE, "Wrote %s/sys_info.json", folder);
    return EXIT_FIT;
}

const struct command info_command = {
    "node info", "Describe the node and the places of its GPUs and NICs; writes sys_info.json",
    (const struct option_spec[]){FLAG_OUTPUT_DIR, {0}}, sizeof(struct run_flags), run_info};

static const struct option_spec monitor_options[] = {
    {RUN_FLAG("interval", interval), "The time between samples", "1s", .check = check_duration},
    {RUN_FLAG("duration", duration), "Stop after this time; unset, at Ctrl-C",
     .check = check_duration},
    {0},
};

static void print_sample(struct job *job, const json_object *message) {
    json_object *sample = json_object_object_get(message, "sample");
    json_object_object_del(sample, "log_sequence");
    if (puts(json_line(sample)) < 0 || fflush(stdout) != 0) // as when `head` has had enough
        ((struct child *)job->context)->timeout = 1e-9;
}

static int run_monitor(struct call *call) {
    const struct run_flags *flags = call->flags;
    struct runner runner;
    struct child child;
    struct job job = {.on_message = print_sample, .context = &child};
    if (!runner_open(call, &runner) ||
        !runner_look(&runner, &(struct look){&runner.inventory, .passive = true}, &call->error))
        return status_of_early_end(call, &runner);
    monitor_prepare(&runner, &job, &child, fmax(seconds_of(flags->interval), 0.01),
                    fmax(seconds_of(flags->interval), 1));
    child.timeout = seconds_of(flags->duration);
    supervisor_run(runner.supervisor, &child);
    if (child.ending == CHILD_TIMED_OUT || child.ending == CHILD_INTERRUPTED)
        return EXIT_FIT;
    console_error(&call->console, "the monitor has stopped: %s", job.result->problems.items->why);
    return EXIT_INCOMPLETE;
}

const struct command monitor_command = {
    "node monitor", "Print load, heat, power and error counts, a line of JSON for each sample",
    monitor_options, sizeof(struct run_flags), run_monitor};
