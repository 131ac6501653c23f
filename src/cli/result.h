// What the `result` commands share.
#pragma once

#include "cli/command.h"
#include "results/fleet.h"

struct result_flags {
    text_list data_files;
    const char *rule_file, *summary_rule_file, *baseline_file, *format, *output_dir;
    long digits;
    bool output_all, allow_unmatched;
};

#define RESULT_FLAG(name, field) OPTION_NAMED(name, struct result_flags, field)
// clang-format off
#define FLAG_DATA \
    {RESULT_FLAG("data-file", data_files), "results-summary.jsonl, or run directories", \
     .alias = "-d", .accumulates = true}
#define FLAG_RESULT_DIR \
    {RESULT_FLAG("output-dir", output_dir), "Where the files go; unset, outputs/DATE_TIME"}
// clang-format on

bool require_flag(struct call *call, const void *value, const char *flag);
// With `warnings`, a node that is there twice is used twice; without, it is refused.
struct fleet *read_fleet(struct call *call, const text_list *paths, text_list *warnings);
// Makes the directory, once.
const char *output_path(struct call *call, const char *name);
