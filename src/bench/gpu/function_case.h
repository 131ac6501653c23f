// What cublas-function and cudnn-function share: cases written as objects, which name their
// metrics.
#pragma once

#include "bench/run.h"

struct function_parameters {
    text_list config_json_str;
    long num_warmup, num_steps, num_in_step, random_seed;
};

// Rows for an option table whose structure begins with the one above.
// clang-format off
#define FUNCTION_OPTIONS(warmup_help) \
    {OPTION(struct function_parameters, config_json_str), \
     "Cases, each a JSON or YAML object; unset, SuperBench's own", .holds_objects = true}, \
    {OPTION(struct function_parameters, num_warmup), warmup_help, .most = INT32_MAX}, \
    {OPTION(struct function_parameters, num_steps), \
     "Samples; unset, until the reading is precise", .least = 1, .most = INT32_MAX}, \
    {OPTION(struct function_parameters, num_in_step), \
     "Calls in a sample; unset, 4 ms of them", .least = 1, .most = INT32_MAX}, \
    {OPTION(struct function_parameters, random_seed), "Seed of the inputs", "33931"}
// clang-format on

// Fills `values` by the table `keys`, in which every row without a default is required, and
// returns name_<function>_<key>_<value>..., the start of the case's metric names.
const char *function_case_read(struct arena *arena, const char *text,
                               const struct option_spec *keys, void *values, struct error *error);
