#include "bench/benchmark.h"

#include "base/text.h"

#define COMMON(field) OPTION(struct common_parameters, field)

const struct option_spec common_options[] = {
    {COMMON(run_count), "Repeat the whole benchmark this often", "1", .least = 1, .most = 10000},
    {COMMON(effort), "Take this many times the samples, to see what a longer run reads", "1",
     .least = 1, .most = 10000},
    {COMMON(numa), "Keep to the cores and memory of this NUMA node", .most = 65535},
    {COMMON(log_raw_data), "Put the samples in rawdata.log, not in results.json"},
    {COMMON(duration), "No effect; for SuperBench's configs", "0"},
    {COMMON(log_flushing), "No effect: logs are always flushed"},
    {COMMON(tolerant_fail), "No effect: a failed case never stops the others"},
    {COMMON(bin_dir), "No effect: no other program is run"},
    {0},
};

const struct benchmark *benchmark_named(const char *name) {
    static const char framework[] = "pytorch-";
    for (const struct benchmark *const *benchmark = benchmarks; *benchmark; benchmark++) {
        const char *own = (*benchmark)->name;
        if (text_equal(own, name) ||
            (text_starts_with(own, framework) && text_equal(own + strlen(framework), name)))
            return *benchmark;
    }
    return NULL;
}

const struct benchmark *benchmark_find(const char *name, struct error *error) {
    if (benchmark_named(name))
        return benchmark_named(name);
    struct arena scope = {0};
    text_list names = {0};
    for (const struct benchmark *const *benchmark = benchmarks; *benchmark; benchmark++)
        LIST_ADD(&scope, names, (*benchmark)->name);
    text_refuse_unknown(error, "benchmark", name, &names);
    arena_release(&scope);
    return NULL;
}

struct option_set invocation_options(struct invocation *invocation) {
    return (struct option_set){.groups = {{invocation->benchmark->options, invocation->parameters},
                                          {common_options, &invocation->common}},
                               .noun = "parameter"};
}

struct invocation *invocation_new(struct arena *arena, const struct benchmark *benchmark) {
    struct invocation *invocation = NEW(arena, struct invocation);
    invocation->benchmark = benchmark;
    invocation->parameters = arena_allocate(arena, 1, benchmark->parameters_size);
    struct option_set options = invocation_options(invocation);
    options_reset(arena, &options);
    return invocation;
}

bool invocation_validate(struct arena *arena, const struct invocation *invocation,
                         struct error *error) {
    const struct benchmark *benchmark = invocation->benchmark;
    return !benchmark->validate || benchmark->validate(arena, invocation->parameters, error);
}

json_object *invocation_to_json(struct invocation *invocation) {
    struct option_set options = invocation_options(invocation);
    return options_to_json(&options);
}

struct invocation *invocation_from_json(struct arena *arena, const struct benchmark *benchmark,
                                        const json_object *json, struct error *error) {
    struct invocation *invocation = invocation_new(arena, benchmark);
    struct option_set options = invocation_options(invocation);
    return options_from_json(arena, &options, json, error) ? invocation : NULL;
}
