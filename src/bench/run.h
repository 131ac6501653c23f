// What a running benchmark is given. It reports through these functions and never prints.
#pragma once

#include <stdio.h>

#include "bench/benchmark.h"
#include "bench/plant.h"
#include "device/gpu.h"
#include "measure/harness.h"
#include "node/inventory.h"
#include "node/topology.h"

struct bench_gpu {
    struct gpu device;
    const char *part;
    long number;    // as metric names give it
    long numa_node; // the nearest, or ANY_NUMA_NODE
    bool busy;      // with another job
    enum plant plant;
};

struct bench_run {
    const struct invocation *invocation;
    const struct inventory *inventory;
    bool numbers_gpus_by_node; // not by their order among the visible ones
    bool shares_gpus;          // all ranks see all GPUs, and a test of one takes its rank's
    bool force;                // load busy GPUs too
    long rank, ranks;          // among the launches of its step
    enum plant plant;
    const char *planted_part;
    FILE *channel;

    struct arena *arena; // lasts for one repeat of the benchmark
    struct error *error;
    const void *parameters;
    struct topology *topology;
    LIST(struct bench_gpu) gpus; // the open ones
    long repeat;
    struct subject subject;
    double last_sign_of_life;
    bool stuck; // a GPU has frozen, and giving back its memory would wait for it
};

// Opens what the benchmark needs, runs it, and sends all that happens down the channel.
void bench_execute(struct bench_run *run);

// Runs one case. A failure is recorded against `subject`, and the benchmark may go on.
bool bench_case(struct bench_run *run, struct subject subject,
                bool (*work)(struct bench_run *run, struct arena *scope, void *state), void *state);
// Records run->error against `subject`.
void bench_record_error(struct bench_run *run, struct subject subject);

// Tells the controller that the next step may take `patience` times the usual deadline.
void bench_ask_patience(struct bench_run *run, double patience);
void bench_show_life(struct bench_run *run);
void bench_rest(struct bench_run *run, double seconds);
struct harness bench_harness(struct bench_run *run, struct pace pace, struct loop_counts counts);

struct reading bench_value(const struct bench_run *run, const struct metric *metric, double value);
// `scale` is the work of one iteration for a rate, and the units in a second for a time.
struct reading bench_reading(const struct bench_run *run, const struct metric *metric,
                             const struct measurement *measurement, double scale);
// The ceiling at the clock seen. `per_tera` of the reading's unit make a trillion operations a
// second.
void bench_set_math_ceiling(struct reading *reading, const struct gpu *gpu, enum gpu_math math,
                            double per_tera);
void bench_set_memory_ceiling(struct reading *reading, const struct gpu *gpu);
void bench_report(struct bench_run *run, struct reading reading, const char *name_format, ...)
    __attribute__((format(printf, 3, 4)));

// A plain figure, under the metric's own name.
void bench_report_value(struct bench_run *run, const struct metric *metric, double value);

// What a default size may take of the host's memory, beside the other ranks.
size_t bench_host_share(const struct bench_run *run);
// Refuses a size for which `count` buffers exceed `usable` bytes, naming the largest that fits.
bool bench_require_fit(struct bench_run *run, size_t bytes, size_t count, size_t usable,
                       const char *memory_name);
// Fails with wrong data if the tally counts any. `place` names what its positions are.
bool bench_require_right(struct bench_run *run, const struct tally *tally, const char *items,
                         const char *place);
// The same for the checking kernels queued on `gpu`.
bool bench_require_gpu_right(struct bench_run *run, struct gpu *gpu, const char *items,
                             const char *place);
