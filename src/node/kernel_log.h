// The records of /dev/kmsg, from the oldest that the kernel still holds.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

struct kernel_log {
    FILE *file; // NULL when it cannot be opened; errno says why
    long sequence;
    double seconds; // since the boot
    const char *text;
    char line[8192];
};

struct kernel_log *kernel_log_open(struct arena *arena);
// False when there is no more for now.
bool kernel_log_next(struct kernel_log *log);
