#include <unistd.h>

#include "base/pattern.h"
#include "cli/running.h"
#include "report/reference.h"
#include "report/table.h"

struct list_flags {
    const char *name;
};

static const struct option_spec list_options[] = {
    {OPTION(struct list_flags, name), "Only the names that start with this regular expression",
     .alias = "-n"},
    {0},
};

typedef LIST(const struct benchmark *) benchmark_list;

// Returns the exit status.
static int select_benchmarks(struct call *call, benchmark_list *selected) {
    const struct list_flags *flags = call->flags;
    struct pattern *pattern =
        pattern_compile(call->arena, flags->name ? flags->name : "", &call->error);
    if (!pattern)
        return refuse(call);
    for (const struct benchmark *const *benchmark = benchmarks; *benchmark; benchmark++)
        if (pattern_matches_start(pattern, (*benchmark)->name))
            LIST_ADD(call->arena, *selected, *benchmark);
    if (!selected->count)
        console_error(&call->console, "no benchmark's name starts with '%s'", flags->name);
    return selected->count ? EXIT_FIT : EXIT_DEFECT;
}

static int list_names(struct call *call) {
    benchmark_list selected = {0};
    int status = select_benchmarks(call, &selected);
    if (status != EXIT_FIT)
        return status;
    struct table table = {.alignments = "ll"};
    text_list names = {0};
    FOR_EACH (benchmark, selected) {
        LIST_ADD(call->arena, names, (*benchmark)->name);
        LIST_ADD(call->arena, table.rows,
                 (struct table_row){{(*benchmark)->name, (*benchmark)->summary}});
    }
    if (!call->global.output && isatty(STDOUT_FILENO))
        table_print(stdout, &table);
    else
        print_value(call, json_texts(&names), "json");
    return EXIT_FIT;
}

static void print_common_options(struct call *call) {
    puts("Every benchmark takes:");
    print_options(call->arena, stdout, common_options, false);
}

static int list_parameters(struct call *call) {
    benchmark_list selected = {0};
    int status = select_benchmarks(call, &selected);
    if (status != EXIT_FIT)
        return status;
    if (!call->global.output) {
        FOR_EACH (benchmark, selected)
            print_benchmark(call->arena, stdout, *benchmark, false);
        print_common_options(call);
        return EXIT_FIT;
    }
    json_object *json = json_object_new_object();
    FOR_EACH (benchmark, selected)
        json_put(json, (*benchmark)->name,
                 invocation_to_json(invocation_new(call->arena, *benchmark)));
    print_value(call, json, NULL);
    return EXIT_FIT;
}

static bool take_name(struct call *call) {
    const struct benchmark *benchmark = benchmark_find(call->operands.items[0], &call->error);
    if (!benchmark)
        return false;
    call->state = invocation_new(call->arena, benchmark);
    struct option_set options = invocation_options(call->state);
    call->more_options[0] = options.groups[0];
    call->more_options[1] = options.groups[1];
    return true;
}

static void print_benchmark_help(struct call *call) {
    print_benchmark(call->arena, stdout, ((struct invocation *)call->state)->benchmark, false);
    print_common_options(call);
    putchar('\n');
}

static int run_one(struct call *call) {
    struct entry entry = {call->operands.items[0], call->state};
    struct config config = {0};
    LIST_ADD(call->arena, entry.modes, (struct mode){.proc_num = 1});
    LIST_ADD(call->arena, config.entries, entry);
    struct runner runner;
    if (!runner_open(call, &runner) ||
        !invocation_validate(call->arena, entry.invocation, &call->error) ||
        (config_needs_inventory(&config) &&
         !runner_take_inventory(&runner, &runner.inventory, &call->error)) ||
        !plan_make(call->arena, &config, &runner.inventory, &runner.plan, &call->error))
        return status_of_early_end(call, &runner);
    runner_run(&runner);
    const struct result *result = &runner.plan.steps.items->launches.items->result;
    print_result(call, result);
    int status = status_of_run(call, &runner);
    bool refused = result_outcome(result) == OUTCOME_REFUSED && !result->readings.count;
    return status == EXIT_DEFECT && refused ? EXIT_REFUSED : status;
}

static const struct option_spec run_options[] = {FLAG_FORCE, {0}};

const struct command benchmark_list_command = {"benchmark list", "List the benchmarks",
                                               list_options, sizeof(struct list_flags), list_names};
const struct command benchmark_parameters_command = {
    "benchmark list-parameters", "Describe benchmarks: method, parameters and metrics",
    list_options, sizeof(struct list_flags), list_parameters};
const struct command benchmark_run_command = {
    "benchmark run", "Run one benchmark, with its parameters as flags, and print its metrics",
    run_options,     sizeof(struct run_flags),
    run_one,         "NAME",
    take_name,       print_benchmark_help};
