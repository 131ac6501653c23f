// gpu-burn's command line.
#include <stdlib.h>

#include "base/text.h"
#include "cli/running.h"

struct burn_flags {
    struct run_flags run;
    const char *memory, *compare;
    long gpu, stop_timeout;
    bool doubles, tensor_cores, list;
};

#define BURN_FLAG(name, field) OPTION_NAMED(name, struct burn_flags, field)

static const struct option_spec options[] = {
    {BURN_FLAG("time", run.duration), "How long to burn; it may also stand alone", "10",
     .check = check_duration},
    {BURN_FLAG("memory", memory), "Take at most this many MiB of each GPU, or N%", .alias = "-m"},
    {BURN_FLAG("doubles", doubles), "Use FP64", .alias = "-d"},
    {BURN_FLAG("tensor-cores", tensor_cores), "No effect: they are always used", .alias = "-tc"},
    {BURN_FLAG("list", list), "List the GPUs", .alias = "-l"},
    {BURN_FLAG("gpu", gpu), "Burn only this GPU", .alias = "-i"},
    {BURN_FLAG("compare", compare), "No effect: the checking kernel is built in", .alias = "-c"},
    {BURN_FLAG("stop-timeout", stop_timeout), "No effect: no process is left to stop",
     .alias = "-stts"},
    FLAG_FORCE,
    {0},
};

// gpu-burn takes the time as a bare word, and a value glued to -m or -i.
static void rewrite_words(struct call *call, text_list *words) {
    text_list valued = text_split(
                  call->arena,
                  "--time -m --memory -i --gpu -c --compare -stts --stop-timeout -o --output", " "),
              plain = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (*word != '-' && !(i && text_list_has(&valued, words->items[i - 1])))
            LIST_ADD(call->arena, plain, "--time");
        bool glued = (text_starts_with(word, "-m") || text_starts_with(word, "-i")) &&
                     strspn(word + 2, "0123456789");
        LIST_ADD(call->arena, plain,
                 glued ? arena_printf(call->arena, "%.2s=%s", word, word + 2) : word);
    }
    *words = plain;
}

static struct invocation *invocation_of(struct call *call, const struct burn_flags *flags) {
    struct arena *arena = call->arena;
    text_list words = {0};
    LIST_ADD(arena, words, arena_printf(arena, "--time=%.9g", seconds_of(flags->run.duration)));
    if (flags->doubles)
        LIST_ADD(arena, words, "--doubles");
    if (flags->memory)
        LIST_ADD(arena, words,
                 arena_printf(arena, "--%s=%.*s", strchr(flags->memory, '%') ? "share" : "memory",
                              (int)strcspn(flags->memory, "%"), flags->memory));
    struct invocation *invocation = invocation_new(arena, benchmark_named("gpu-burn"));
    struct option_set parameters = invocation_options(invocation);
    return options_parse(arena, &parameters, &words, &call->error) ? invocation : NULL;
}

static void print_outcomes(const struct inventory *inventory, const struct result *result,
                           long only) {
    printf("\nTested %zu GPUs:\n", only == OPTION_UNSET ? inventory->gpus.count : 1);
    FOR_EACH (gpu, inventory->gpus) {
        const char *word = NULL;
        FOR_EACH (reading, result->readings)
            if (text_equal(reading->subject.part, gpu->part) && strstr(reading->metric, "_pass"))
                word = reading->value > 0 ? "OK" : "FAULTY";
        if (only != OPTION_UNSET && only != gpu->index)
            continue;

        printf("\tGPU %ld: %s\n", gpu->index, word ? word : "NOT TESTED");
        if (gpu->why && !word)
            printf("\t       %s\n", gpu->why);
    }
}

static int run_burn(struct call *call) {
    const struct burn_flags *flags = call->flags;
    struct entry entry = {"gpu-burn", invocation_of(call, flags)};
    struct config config = {0};
    struct runner runner = {0};
    LIST_ADD(call->arena, entry.modes, (struct mode){.proc_num = 1, .for_each = FOR_EACH_GPU_SET});
    LIST_ADD(call->arena, config.entries, entry);
    if (!entry.invocation || !runner_open(call, &runner) ||
        !runner_take_inventory(&runner, &runner.inventory, &call->error) ||
        !plan_make(call->arena, &config, &runner.inventory, &runner.plan, &call->error) ||
        (flags->gpu >= (long)runner.inventory.gpus.count &&
         !REFUSE(&call->error, "there is no GPU %ld", flags->gpu)))
        return status_of_early_end(call, &runner);
    FOR_EACH (gpu, runner.inventory.gpus) {
        if (flags->list)
            printf("ID %ld: %s, %zuMB\n", gpu->index, gpu->model, gpu->memory_bytes / 1000000);
        if (flags->gpu == gpu->index)
            runner.plan.steps.items->launches.items->part = gpu->part;
    }
    if (flags->list)
        return EXIT_FIT;
    runner_run(&runner);
    const struct result *result = &runner.plan.steps.items->launches.items->result;
    print_result(call, result);
    if (!call->global.output)
        print_outcomes(&runner.inventory, result, flags->gpu);
    bool complete = true;
    FOR_EACH (gpu, runner.inventory.gpus)
        complete &= gpu->state == GPU_READY || (gpu->state == GPU_BUSY && runner.force) ||
                    flags->gpu != OPTION_UNSET;
    int status = status_of_run(call, &runner);
    return status == EXIT_FIT && !complete ? EXIT_INCOMPLETE : status;
}

const struct command burn_command = {
    "burn",
    "Run `gpu-burn` with the flags of the program gpu_burn; a link of that name does the same",
    options,
    sizeof(struct burn_flags),
    run_burn,
    .rewrite_words = rewrite_words};
