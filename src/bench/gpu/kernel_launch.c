#include "base/clock.h"
#include "bench/run.h"

struct parameters {
    long num_warmup, num_steps, interval;
};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(num_warmup), "Untimed launches; unset, until the readings settle"},
    {PARAMETER(num_steps), "Timed launches; unset, until the reading is precise", .least = 1},
    {PARAMETER(interval), "Milliseconds of rest between the two readings", "0", .most = 3600000},
    {0},
};

enum { EVENT_TIME, WALL_TIME };

static const struct metric metrics[] = {
    [EVENT_TIME] = {"event_time", "ms", BETTER_LOWER, RESOURCE_LAUNCH,
                    "Device time between the events before and after a launch"},
    [WALL_TIME] = {"wall_time", "ms", BETTER_LOWER, RESOURCE_LAUNCH,
                   "Host time to launch and wait"},
    {0},
};

static const struct pace pace = {.window_seconds = 0.002,
                                 .precision = 0.003,
                                 .time_cap = 0.15,
                                 .least_windows = 30,
                                 .least_warmup = 0.1};

struct launches {
    struct gpu_queue *queue;
    const struct metric *metric;
    double longest; // seconds
};

static bool time_launch(const struct launches *launches, double *seconds, struct error *error) {
    struct gpu_queue *queue = launches->queue;
    const struct gpu_backend *backend = queue->gpu->backend;
    if (launches->metric == &metrics[EVENT_TIME])
        return backend->mark(queue, MARK_START, error) &&
               GPU_LAUNCH(queue, empty, gpu_size_for(1, 1), error, 0) &&
               backend->mark(queue, MARK_STOP, error) && gpu_wait(queue, error) &&
               backend->seconds_between_marks(queue, seconds, error);
    double start = clock_seconds();
    bool done = GPU_LAUNCH(queue, empty, gpu_size_for(1, 1), error, 0) && gpu_wait(queue, error);
    *seconds = clock_seconds() - start;
    return done;
}

static bool take_window(void *state, long iterations, struct window *window, struct error *error) {
    struct launches *launches = state;
    for (long i = 0; i < iterations; i++) {
        double seconds = 0;
        if (!time_launch(launches, &seconds, error))
            return false;
        window->seconds += seconds;
        if (iterations > 1) // not the cold first launch
            launches->longest = fmax(launches->longest, seconds);
    }
    return true;
}

static bool measure_launches(struct bench_run *run, struct arena *scope, void *state) {
    const struct parameters *parameters = run->parameters;
    struct launches *launches = state;
    struct harness harness = bench_harness(
        run, pace, (struct loop_counts){parameters->num_warmup, parameters->num_steps, -1});
    struct measurement measurement;
    if (!measure(scope, &harness, (struct sampler){take_window, launches}, &measurement,
                 run->error))
        return false;
    struct reading reading = bench_reading(run, launches->metric, &measurement, 1e3);
    if (launches->longest > 0)
        reading.remark =
            arena_printf(scope, "the longest launch took %.3g ms", launches->longest * 1e3);
    bench_report(run, reading, "%s", launches->metric->name);
    return true;
}

static bool run_kernel_launch(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    struct bench_gpu *gpu = run->gpus.items;
    bench_case(run, (struct subject){"Kernel launch", gpu->part}, measure_launches,
               &(struct launches){&gpu->device.queue, &metrics[EVENT_TIME]});
    bench_rest(run, (double)parameters->interval * 1e-3);
    bench_case(run, (struct subject){"Kernel launch and wait", gpu->part}, measure_launches,
               &(struct launches){&gpu->device.queue, &metrics[WALL_TIME]});
    return true;
}

const struct benchmark kernel_launch_benchmark = {
    .name = "kernel-launch",
    .summary = "The time to launch an empty kernel",
    .method = "Launches a one-thread kernel and waits for it. A sample is the mean over 2 ms of "
              "launches; the longest single launch is kept in the reading's remark.",
    .needs = NEEDS_ONE_GPU,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_kernel_launch,
};
