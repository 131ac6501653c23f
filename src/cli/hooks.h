// What `check` and `node health` share: the passive checks' flags, and handing a verdict on.
#pragma once

#include "cli/running.h"
#include "judge/judge.h"
#include "run/health_state.h"
#include "run/slurm.h"

// clang-format off
#define HEALTH_FLAGS \
    {RUN_FLAG("expect-gpus", expect_gpus), "Fewer GPUs than this are a defect", .least = 1}, \
    {RUN_FLAG("expect-ports", expect_ports), "Fewer active RDMA ports than this are a defect", \
     .least = 1}, \
    {RUN_FLAG("since", since), "How far back the kernel log counts", "24h", \
     .check = check_duration}, \
    {RUN_FLAG("treat", treatments), "NAME=defect, =warning or =ignore, for a check, code or part", \
     .accumulates = true, .check = health_check_treatment}, \
    {RUN_FLAG("state", state), "The file with the earlier counters; unset, one under /run"}, \
    {RUN_FLAG("style", style), "Print one line, and exit as this system expects", \
     .choices = CHOICES("nagios", "npd", "slurm")}, \
    {RUN_FLAG("drain", drain), "Drain the node in Slurm if it is defective"}, \
    {RUN_FLAG("drain-cap", drain_cap), "Drain no more once assay holds this many nodes", "10%", \
     .check = slurm_check_cap}, \
    {RUN_FLAG("prometheus", prometheus), "Also write this file, for node_exporter"}
// clang-format on

struct examination {
    struct health_state state;
    struct health_query query;
    struct terms terms;
};

// Takes the inventory and a snapshot. Each GPU and file system may take `timeout` seconds.
bool examination_begin(struct call *call, struct runner *runner, double timeout, bool passive,
                       struct examination *examination);
// Takes another snapshot, after tests.
void examination_repeat(struct call *call, struct runner *runner, struct examination *examination);
// Prints the verdict, serves the hooks, and gives the exit status.
int deliver_verdict(struct call *call, struct runner *runner, const char *command,
                    const struct examination *examination, struct node_verdict *verdict);
// The whole of a verdict that loads nothing.
int examine_at_rest(struct call *call, double timeout);
