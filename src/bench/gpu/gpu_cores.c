#include <sys/param.h>

#include "bench/gpu/paces.h"
#include "bench/run.h"
#include "measure/gpu_timer.h"
#include "measure/statistics.h"

enum { FP32_FLOPS, FP64_FLOPS, TENSOR_FLOPS, UNITS_REACHED, SLOWEST_UNIT };

static const struct metric metrics[] = {
    {"fp32_flops", "TFLOPS", BETTER_HIGHER, RESOURCE_CORES, "FP32 multiply-adds, counted as 2"},
    {"fp64_flops", "TFLOPS", BETTER_HIGHER, RESOURCE_MATRIX, "The same in FP64"},
    {"tensor_flops", "TFLOPS", BETTER_HIGHER, RESOURCE_MATRIX,
     "FP16 products by the instructions that all generations share, so less than a library gets"},
    {"units_reached", "units", BETTER_NEITHER, RESOURCE_NONE,
     "Multiprocessors that took every test"},
    {"slowest_unit", "times", BETTER_NEITHER, RESOURCE_NONE,
     "The slowest one's time over the median, in its worst test"},
    {0},
};

// Four waves of blocks even out the multiprocessors' shares.
enum { WAVES = 4, UNTIMED_LAUNCHES = 16 };
static const double most_unit_lag = 1.15;

static const struct path {
    const char *what;
    enum kernel kernel;
    uint64_t (*signature)(unsigned lane, unsigned steps); // NULL when the answer is 0
    unsigned steps;
    const struct metric *metric; // NULL when only the multiprocessors are compared
    enum gpu_math math;
    double flops; // of a thread in a step
} paths[] = {
    {"FP32 cores", KERNEL_cores_fp32, fp32_signature, 2048, &metrics[FP32_FLOPS], MATH_FP32,
     4 * CHAINS},
    {"FP64 cores", KERNEL_cores_fp64, fp64_signature, 1024, &metrics[FP64_FLOPS], MATH_FP64,
     4 * CHAINS},
    {"Tensor cores", KERNEL_cores_tensor, tensor_signature, MOST_TENSOR_STEPS / 2,
     &metrics[TENSOR_FLOPS], MATH_TENSOR_FP16,
     4.0 * TILES *TILE_ROWS *TILE_COLUMNS *TILE_DEPTH / LANES},
    {"Integer cores", KERNEL_cores_integer, integer_signature, 512},
    {"Shared memory", KERNEL_cores_shared_memory, NULL, 32},
};

struct trial {
    struct bench_gpu *gpu;
    const struct path *path;
    struct core_test test;
    struct launch_size size;
    unsigned long long launches;
    size_t least_reached;
    double worst_lag;
};

static double flops_of(const struct trial *trial) {
    return trial->path->flops * trial->test.steps * (double)trial->size.blocks *
           trial->size.threads;
}

static bool enqueue(struct gpu_queue *queue, void *state, struct error *error) {
    struct trial *trial = state;
    const struct gpu_info *info = &queue->gpu->info;
    trial->launches++;
    if (trial->gpu->plant == PLANT_SLOWDOWN && trial->path == paths &&
        !plant_pause(queue->gpu,
                     1e-12 * flops_of(trial) / gpu_math_ceiling(info, MATH_FP32, info->rated_mhz),
                     error))
        return false;
    return queue->gpu->backend->launch(queue, trial->path->kernel, trial->size, &trial->test,
                                       error);
}

static bool require_right_units(struct bench_run *run, const struct unit_record *records) {
    size_t units = 0, first = 0;
    unsigned long long wrong = 0;
    for (size_t unit = 0; unit < MOST_UNITS; unit++) {
        wrong += records[unit].wrong;
        if (records[unit].wrong && !units++)
            first = unit;
    }
    return !wrong || FAIL_AS(run->error, ERROR_WRONG_DATA,
                             "wrong results: %llu, on multiprocessor %zu%s", wrong, first,
                             units > 1 ? arena_printf(run->arena, " and %zu more", units - 1) : "");
}

static bool require_even_units(struct bench_run *run, struct trial *trial,
                               const struct unit_record *records) {
    double times[MOST_UNITS], longest = 0;
    size_t reached = 0, slowest = 0;
    unsigned long long blocks = 0;
    for (size_t unit = 0; unit < MOST_UNITS; unit++) {
        if (!records[unit].blocks)
            continue;
        blocks += records[unit].blocks;
        times[reached] = (double)records[unit].nanoseconds / (double)records[unit].blocks;
        slowest = times[reached] > longest ? unit : slowest;
        longest = fmax(longest, times[reached++]);
    }
    if (!reached || blocks != trial->launches * trial->size.blocks)
        return FAIL_AS(run->error, ERROR_WRONG_DATA, "%llu of %llu blocks left their mark", blocks,
                       trial->launches * trial->size.blocks);
    int units = trial->gpu->device.info.units;
    double lag = longest / quantile_of(times, reached, 0.5);
    trial->least_reached = MIN(trial->least_reached, reached);
    trial->worst_lag = fmax(trial->worst_lag, lag);
    if (reached < (size_t)units)
        return FAIL_AS(run->error, ERROR_UNAVAILABLE,
                       "the test reached only %zu of the %d multiprocessors", reached, units);
    return !(lag > most_unit_lag) ||
           FAIL(run->error, "multiprocessor %zu takes %.2f times as long as the others", slowest,
                lag);
}

static bool load_units(struct bench_run *run, struct arena *scope, struct trial *trial,
                       struct measurement *measurement) {
    struct gpu_queue *queue = &trial->gpu->device.queue;
    struct harness harness = bench_harness(run, burst_pace, FREE_LOOP_COUNTS);
    if (trial->path->metric)
        return gpu_measure(scope, &harness, &(struct lane){queue, {enqueue, trial}}, 1, measurement,
                           run->error);
    for (long i = 0; i < UNTIMED_LAUNCHES * harness.effort; i++) {
        if (!enqueue(queue, trial, run->error) || !gpu_wait(queue, run->error))
            return false;
        bench_show_life(run);
    }
    return true;
}

static void prepare(struct trial *trial) {
    const struct path *path = trial->path;
    const struct gpu *gpu = &trial->gpu->device;
    // Graphics chips have a thirtieth of the FP64 units.
    bool few_units = path->metric && gpu->info.work_per_clock[path->math] < 32;
    trial->launches = 0;
    trial->size = gpu_full_size(gpu);
    trial->size.blocks *= WAVES;
    trial->test = (struct core_test){
        .steps = few_units ? path->steps / 4 : path->steps,
        .wrong_unit = trial->gpu->plant == PLANT_WRONG_UNIT ? PLANTED_UNIT : NO_UNIT,
        .slow_unit = trial->gpu->plant == PLANT_SLOW_UNIT ? PLANTED_UNIT : NO_UNIT};
    for (unsigned lane = 0; path->signature && lane < LANES; lane++)
        trial->test.expected[lane] = path->signature(lane, trial->test.steps);
}

static bool test_path(struct bench_run *run, struct arena *scope, void *state) {
    struct trial *trial = state;
    const struct path *path = trial->path;
    struct gpu *gpu = &trial->gpu->device;
    double share = path->math == MATH_TENSOR_FP16 ? gpu->info.own_tensor_share : 1;
    if (share == 0)
        return FAIL_AS(run->error, ERROR_UNSUPPORTED, "assay has no such test for the %s",
                       gpu->info.name);
    prepare(trial);
    struct unit_record records[MOST_UNITS];
    struct measurement measurement;
    trial->test.records = gpu_allocate(scope, gpu, sizeof records, run->error);
    if (!trial->test.records || !gpu_set(gpu, trial->test.records, 0, sizeof records, run->error) ||
        !load_units(run, scope, trial, &measurement) ||
        !gpu->backend->copy(&gpu->queue, records, trial->test.records, sizeof records,
                            run->error) ||
        !gpu_wait(&gpu->queue, run->error) || !require_right_units(run, records) ||
        !require_even_units(run, trial, records))
        return false;
    if (path->metric) {
        struct reading reading =
            bench_reading(run, path->metric, &measurement, flops_of(trial) * 1e-12);
        bench_set_math_ceiling(&reading, gpu, path->math, fmax(share, 0));
        bench_report(run, reading, "%s", path->metric->name);
    }
    return true;
}

static bool run_gpu_cores(struct bench_run *run) {
    struct trial trial = {run->gpus.items, .least_reached = MOST_UNITS};
    for (trial.path = paths; trial.path < paths + COUNT_OF(paths); trial.path++)
        bench_case(run, (struct subject){trial.path->what, trial.gpu->part}, test_path, &trial);
    if (trial.worst_lag > 0) {
        bench_report_value(run, &metrics[UNITS_REACHED], (double)trial.least_reached);
        bench_report_value(run, &metrics[SLOWEST_UNIT], trial.worst_lag);
    }
    return true;
}

const struct benchmark gpu_cores_benchmark = {
    .name = "gpu-cores",
    .summary = "Known-answer tests of every multiprocessor; needs only the driver",
    .method = "The FP32, FP64, tensor and integer units work through long sums that never forget "
              "an error, and each thread compares the end with the host's bit for bit. Shared "
              "memory takes patterns and their inverses. Each multiprocessor has its own record, "
              "so one that is wrong, over 15% slower than the median, or never reached is named. "
              "Gives burst speed.",
    .needs = NEEDS_ONE_GPU,
    .metrics = metrics,
    .run = run_gpu_cores,
};
