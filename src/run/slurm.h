// Drains this node in Slurm. It never touches a node that is out of service for another reason.
#pragma once

#include "base/process.h"

enum drain_outcome {
    DRAINED,
    DRAINED_BY_ANOTHER,
    DRAIN_CAPPED, // so many nodes at once point at a shared cause, or at the check
    DRAIN_FAILED,
};

// `cap` is a number of nodes or a percentage of them. `account` says what happened.
enum drain_outcome slurm_drain(struct arena *arena, struct supervisor *supervisor,
                               const char *reason, const char *cap, const char **account);
bool slurm_check_cap(const char *cap, struct error *error);
