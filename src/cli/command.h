// A command: flags in, exit status out.
#pragma once

#include "base/console.h"
#include "base/options.h"
#include "results/verdict.h"

enum exit_status { EXIT_FIT = 0, EXIT_DEFECT = 1, EXIT_REFUSED = 2, EXIT_INCOMPLETE = 3 };

struct global_flags {
    bool help, verbose, debug, only_show_errors;
    const char *output, *query;
};

struct call {
    struct arena *arena;
    struct console console;
    struct error error;
    struct global_flags global;
    void *flags;                         // the command's own
    text_list operands;                  // the words before the flags
    struct option_group more_options[2]; // that the operand brings
    void *state;
    bool refused;
    const struct command *command;
    struct cluster_flags *cluster; // of a command that reaches hosts, unless in an agent
    json_object *record;           // likewise: run.json
    struct assignment *assignment; // in an agent
};

struct command {
    const char *name; // one or two words
    const char *summary;
    const struct option_spec *options;
    size_t flags_size;
    int (*run)(struct call *call);
    const char *operand_names;
    bool (*take_operands)(struct call *call); // optional
    void (*print_more_help)(struct call *call);
    bool reaches_hosts;
    void (*rewrite_words)(struct call *call, text_list *words); // optional
};

int exit_status_of(enum status status);
// Prints call->error and returns EXIT_REFUSED.
int refuse(struct call *call);
// Under --style a slip in a flag must not read as a defect, nor drain every node.
int status_of_refusal(const text_list *words);
// Takes over `value`, and prints it as -o asks or else as `usual_format`.
void print_value(struct call *call, json_object *value, const char *usual_format);

extern const struct command check_command, run_command, exec_command, benchmark_list_command,
    benchmark_parameters_command, benchmark_run_command, version_command, diagnosis_command,
    summary_command, baseline_command, outliers_command, compare_command, report_command,
    health_command, info_command, monitor_command, selftest_command, burn_command, deploy_command,
    coll_command;
