// The description of a benchmark. Flags, config, help and the reference pages all come from it.
#pragma once

#include "base/options.h"
#include "device/backend.h"
#include "results/result.h"

enum needs { NEEDS_HOST, NEEDS_ONE_GPU, NEEDS_ALL_GPUS };
enum better { BETTER_HIGHER, BETTER_LOWER, BETTER_NEITHER };

struct metric {
    const char *name; // with <placeholders>; NULL ends a table
    const char *unit;
    enum better better;
    enum resource resource;
    const char *summary;
    bool reduces_to_max; // the summary holds one value for all ranks
    // Keeps a metric that SuperBench's benchmark lacks out of that benchmark's keys.
    const char *filed_under;
};

struct bench_run;

struct benchmark {
    const char *name, *summary;
    const char *method; // a paragraph for the reference page
    enum needs needs;
    enum gpu_library library;
    const struct option_spec *options;
    size_t parameters_size;
    const struct metric *metrics;
    // Optional: what no single option can check. Runs before anything starts.
    bool (*validate)(struct arena *arena, const void *parameters, struct error *error);
    bool (*run)(struct bench_run *run);
};

struct common_parameters {
    long run_count, effort, numa, duration;
    bool log_raw_data, log_flushing, tolerant_fail;
    const char *bin_dir;
};

extern const struct option_spec common_options[];
// Sorted by name; NULL-terminated.
extern const struct benchmark *const benchmarks[];

const struct benchmark *benchmark_named(const char *name);
// The same, but it refuses an unknown name.
const struct benchmark *benchmark_find(const char *name, struct error *error);

// A benchmark with values for its parameters.
struct invocation {
    const struct benchmark *benchmark;
    struct common_parameters common;
    void *parameters;
};

// With the defaults.
struct invocation *invocation_new(struct arena *arena, const struct benchmark *benchmark);
struct option_set invocation_options(struct invocation *invocation);
bool invocation_validate(struct arena *arena, const struct invocation *invocation,
                         struct error *error);
// {parameter: value}, with null for what is unset.
json_object *invocation_to_json(struct invocation *invocation);
struct invocation *invocation_from_json(struct arena *arena, const struct benchmark *benchmark,
                                        const json_object *json, struct error *error);
