// What lets `check`, `run` and `deploy` reach other hosts, and resume.
#pragma once

#include "cli/running.h"
#include "fleet/campaign.h"
#include "judge/outliers.h"

struct cluster_flags {
    const char *host_file, *launcher, *user, *password, *key, *timeout, *resume, *pod;
    const char *image, *registry_user, *registry_password;
    text_list host_list;
    long fan_out, at_once, pod_gpus;
    bool no_docker, no_pull;
};

extern const struct option_spec cluster_options[];

enum { RUN_RECORD_FORMAT = 1 };

// Makes call->record; under --resume, from the earlier run, whose flags it takes up.
bool record_begin(struct call *call);
// The command's own flags, as JSON.
json_object *command_flags(struct call *call);
json_object *command_defaults(struct call *call);

// Returns false if the command is to run right here. If not, it has run, and `status` is its own.
bool cluster_takes_over(struct call *call, int *status);
// Judges and reports what the campaign has brought in.
int cluster_conclude(struct call *call, struct campaign *campaign, bool compares);
void cluster_print_plan(struct call *call, const struct campaign *campaign,
                        const struct config *config);
int cluster_print_manifest(struct call *call, const host_list *hosts, const struct config *config);

// Runs the command; under --pod, so that the log holds one line whatever happens.
int pod_run(struct call *call, int (*run_here)(struct call *call));
bool printed_for_pod(struct call *call, struct runner *runner, const struct node_verdict *verdict);
// Takes in what pods' lines hold, and adds the nodes that gave none.
void pods_add_verdicts(struct arena *arena, const struct fleet *fleet,
                       struct fleet_verdict *verdict);

// An agent's side.
struct assignment {
    const json_object *request;
    struct place place;
    struct supervisor *supervisor;
    bool incomplete;
};

// `how` is NULL on a stream of its own, "shared" under one srun for all, or "on=<node>".
int agent_main(struct call *call, const char *how);
