// A command: flags in, exit status out.
#pragma once

#include "base/console.h"
#include "base/options.h"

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
    const char *operand;                 // the word before the flags, if it takes one
    struct option_group more_options[2]; // that the operand brings
    void *state;
};

struct command {
    const char *name; // one or two words
    const char *summary;
    const struct option_spec *options;
    size_t flags_size;
    int (*run)(struct call *call);
    const char *operand_name;
    bool (*take_operand)(struct call *call);
    void (*print_more_help)(struct call *call);
};

// Prints call->error and returns EXIT_REFUSED.
int refuse(struct call *call);
// Takes over `value`, and prints it as -o asks or else as `usual_format`.
void print_value(struct call *call, json_object *value, const char *usual_format);

extern const struct command check_command, run_command, exec_command, benchmark_list_command,
    benchmark_parameters_command, benchmark_run_command, version_command;
