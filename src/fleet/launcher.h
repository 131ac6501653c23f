// The commands that start an agent on a host, and put the executable there first if need be.
#pragma once

#include "base/process.h"
#include "fleet/hosts.h"

enum launcher_kind { LAUNCHER_SSH, LAUNCHER_SLURM, LAUNCHER_MPI, LAUNCHER_KUBERNETES };
extern const char *const launcher_names[];

// Holds the password while ssh runs this executable to ask for it.
#define PASSWORD_VARIABLE "ASSAY_SSH_PASSWORD"

struct launcher {
    enum launcher_kind kind;
    double timeout;
    bool is_allocation; // the hosts are those of the Slurm job that we run in

    // Set by launcher_load.
    const char *executable, *hash;
    size_t size;
    const char *broadcast_path;
};

bool launcher_load(struct arena *arena, struct supervisor *supervisor, struct launcher *launcher,
                   struct error *error);
// Without the script, which is its last word.
text_list launcher_words(struct arena *arena, const struct launcher *launcher,
                         const struct host *host);
// The child says "wants" if it must be sent the executable, and "unfit" if it cannot run it.
void launcher_prepare(struct arena *arena, const struct launcher *launcher, const struct host *host,
                      struct child *child);
// One srun for all the hosts, which share its streams. Slurm spreads the executable.
void launcher_prepare_shared(struct arena *arena, const struct launcher *launcher,
                             const text_list *hosts, struct child *child);
// Shell text that sets $assay to a host's own copy, if it has one.
const char *launcher_finder(struct arena *arena, const struct launcher *launcher);
