// What the commands that run benchmarks share.
#pragma once

#include "cli/command.h"
#include "results/verdict.h"
#include "run/check_config.h"
#include "run/looking.h"

struct run_flags {
    const char *config_file, *output_dir, *level, *budget, *duration;
    const char *since, *timeout, *interval, *state, *style, *drain_cap, *prometheus;
    long expect_gpus, expect_ports;
    text_list overrides, treatments;
    bool force, dry_run, print_config, get_info, acknowledge, drain;
};

#define RUN_FLAG(name, field) OPTION_NAMED(name, struct run_flags, field)
#define FLAG_DRY_RUN                                                                               \
    { RUN_FLAG("dry-run", dry_run), "Check the flags and the config, print the plan, and stop" }
#define FLAG_OVERRIDES                                                                             \
    {                                                                                              \
        RUN_FLAG("config-override", overrides), "Change the config: a.b.c=value",                  \
            .alias = "-C", .accumulates = true                                                     \
    }
#define FLAG_OUTPUT_DIR                                                                            \
    { RUN_FLAG("output-dir", output_dir), "Where the files go; unset, outputs/DATE_TIME" }
#define FLAG_FORCE                                                                                 \
    { RUN_FLAG("force", force), "Load GPUs that other jobs are using, too" }

bool check_duration(const char *value, struct error *error);
// 0 for an absent flag.
double seconds_of(const char *duration);

bool runner_open(struct call *call, struct runner *runner);
// Writes check's config for the runner's inventory, and applies the -C flags.
bool read_generated_config(struct call *call, struct runner *runner, enum level level,
                           struct config *config, omission_list *left_out);
// Opens the run directory. `exec` writes it flat.
bool open_directory(struct call *call, struct runner *runner, const struct config *config,
                    bool flat);
// Adds what was found before a resumption. Writes the summary's last form, verdict.json and
// report.html.
void save_verdict(struct call *call, struct runner *runner, struct node_verdict *verdict);
// Looks at the node, and writes sys_info.json into its folder.
json_object *save_info(struct call *call, struct runner *runner, const struct directory *directory);

void print_result(struct call *call, const struct result *result);
// The status for a command that could not get as far as running; call->error says why.
int status_of_early_end(struct call *call, struct runner *runner);
// Lists what went wrong, and gives the exit status of a run that no judge has seen.
int status_of_run(struct call *call, struct runner *runner);
// An interruption, or files that could not be written, changes what `status` would be.
int status_at_end(struct runner *runner, int status);
