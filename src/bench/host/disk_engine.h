// Keeps queues of direct reads and writes full, through io_uring, and checks the data.
#pragma once

#include "bench/host/disk_target.h"
#include "bench/run.h"
#include "measure/histogram.h"

enum { DISK_READS, DISK_WRITES, DISK_DIRECTIONS };

struct disk_job {
    bool random;
    unsigned write_percent;
    size_t block_bytes;
    long depth, threads;
    long passes;                // over the whole target; 0 to go by time
    long ramp_seconds, seconds; // OPTION_UNSET leaves each to the harness
    bool content_known;         // earlier jobs wrote the whole target, so reads can be checked
};

struct disk_outcome {
    struct measurement measurement;              // seconds for one operation
    struct histogram latencies[DISK_DIRECTIONS]; // nanoseconds
};

bool disk_engine_run(struct bench_run *run, struct arena *scope, const struct disk_target *target,
                     const struct disk_job *job, struct disk_outcome *outcome);
