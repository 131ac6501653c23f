// What disk-benchmark may read and write: a raw device, or a scratch file in a directory.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

struct disk_target {
    int file; // open for direct I/O
    uint64_t bytes;
    bool is_scratch;
};

struct disk_request {
    const char *path;
    bool writes, may_destroy;
    long scratch_bytes; // OPTION_UNSET for the usual
};

// The name that starts the path's metrics.
const char *disk_name(struct arena *arena, const char *path);
// Refuses what can be refused without opening anything.
bool disk_check_request(const struct disk_request *request, struct error *error);
// A scratch file has no name, so it is gone when the process ends, however that comes.
bool disk_open(struct arena *scope, const struct disk_request *request, struct disk_target *target,
               struct error *error);
