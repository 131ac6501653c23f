// Ranks that mpirun starts, yet that each node's own runner watches like any other worker. The
// runner starts a seat for each. mpirun starts `assay rank`, which finds its seat through a socket
// that has no file, takes over the seat's streams, and runs the worker on them.
#pragma once

#include "run/config.h"

// `finder` is shell text that sets $assay on any of the hosts; NULL for this executable.
text_list mpirun_command(struct arena *arena, const struct mode *mode, const text_list *hosts,
                         const char *token, const char *finder);
// The start of such a command, in the dialect of the installed mpirun.
text_list mpirun_on(struct arena *arena, const text_list *hosts, long ranks_each);

// Tells a seat that still waits that its rank will not come.
void seat_vacate(const char *token, long local_rank);
#define SEAT_VARIABLE "ASSAY_SEAT" // its description, which may hold secrets
int seat_main(void);
int rank_main(const char *token);
