#include "base/text.h"
#include "bench/gpu/paces.h"
#include "bench/run.h"
#include "measure/gpu_timer.h"
#include "measure/statistics.h"

struct parameters {
    long size, num_warm_up, num_loops;
    bool check_data;
};

static bool check_size(const char *value, struct error *error) {
    long size = 0;
    return (text_to_integer(value, &size) && size % 16 == 0) ||
           REFUSE(error, "%s is not a multiple of 16", value);
}

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(size), "Bytes in each of the three arrays", "4294967296", .least = 16,
     .check = check_size},
    {PARAMETER(num_warm_up), "Untimed passes; unset, until the readings settle"},
    {PARAMETER(num_loops), "Timed passes; unset, until the reading is precise", .least = 1},
    {PARAMETER(check_data), "No effect: the data is always checked"},
    {0},
};

enum { BANDWIDTH, RATIO };

static const struct metric metrics[] = {
    [BANDWIDTH] = {"STREAM_<operation>_double_gpu_<gpu>_buffer_<size>_block_<threads>_bw", "GB/s",
                   BETTER_HIGHER, RESOURCE_STACKED_MEMORY,
                   "Bytes read and written by COPY, SCALE, ADD or TRIAD, with 128, 256, 512 or "
                   "1024 threads in a block"},
    [RATIO] = {"STREAM_<operation>_double_gpu_<gpu>_buffer_<size>_block_<threads>_ratio", "%",
               BETTER_HIGHER, RESOURCE_STACKED_MEMORY,
               "The same, as a share of the rated memory clock times the bus width"},
    {0},
};

static const struct {
    const char *name, *label;
} operations[] = {{"COPY", "GPU memory copy"},
                  {"SCALE", "GPU memory scale"},
                  {"ADD", "GPU memory add"},
                  {"TRIAD", "GPU memory triad"}};

struct stream_job {
    struct bench_gpu *gpu;
    struct stream_arguments arguments;
    unsigned threads;
};

static bool enqueue(struct gpu_queue *queue, void *state, struct error *error) {
    struct stream_job *job = state;
    return queue->gpu->backend->launch(queue, KERNEL_stream,
                                       gpu_size_for(job->arguments.count / 2, job->threads),
                                       &job->arguments, error);
}

static void report(struct bench_run *run, const struct stream_job *job,
                   const struct measurement *measurement) {
    const struct parameters *parameters = run->parameters;
    enum stream_operation operation = job->arguments.operation;
    double gigabytes = (double)parameters->size * (stream_reads_both(operation) ? 3 : 2) * 1e-9;
    const char *name =
        arena_printf(run->arena, "STREAM_%s_double_gpu_%ld_buffer_%ld_block_%u",
                     operations[operation].name, job->gpu->number, parameters->size, job->threads);
    struct reading reading = bench_reading(run, &metrics[BANDWIDTH], measurement, gigabytes);
    bench_set_memory_ceiling(&reading, &job->gpu->device);
    bench_report(run, reading, "%s_bw", name);
    if (reading.ceiling > 0)
        bench_report(
            run,
            bench_value(run, &metrics[RATIO], round_figure(100 * reading.value / reading.ceiling)),
            "%s_ratio", name);
}

static bool measure_operation(struct bench_run *run, struct arena *scope, void *state) {
    const struct parameters *parameters = run->parameters;
    struct stream_job *job = state;
    const struct stream_arguments *arrays = &job->arguments;
    struct gpu *gpu = &job->gpu->device;
    struct harness harness = bench_harness(
        run, memory_pace, (struct loop_counts){parameters->num_warm_up, parameters->num_loops, -1});
    struct measurement measurement;
    if (!gpu_set(gpu, arrays->out, 0xff, (size_t)parameters->size, run->error) ||
        !gpu_measure(scope, &harness, &(struct lane){&gpu->queue, {enqueue, job}}, 1, &measurement,
                     run->error) ||
        !GPU_LAUNCH(&gpu->queue, check_stream, gpu_full_size(gpu), run->error, gpu->tally,
                    arrays->out, arrays->count, arrays->operation) ||
        !bench_require_gpu_right(run, gpu, "elements", "at index"))
        return false;
    report(run, job, &measurement);
    return true;
}

static bool test_gpu(struct bench_run *run, struct arena *scope, void *state) {
    const struct parameters *parameters = run->parameters;
    struct stream_job job = {state};
    struct gpu *gpu = &job.gpu->device;
    size_t bytes = (size_t)parameters->size, usable = 0, count = bytes / sizeof(double);
    if (!gpu_usable_bytes(gpu, &usable, run->error) ||
        !bench_require_fit(run, bytes, 3, usable, "the GPU's free memory"))
        return false;
    double *arrays[3];
    for (uint64_t i = 0; i < COUNT_OF(arrays); i++) {
        arrays[i] = gpu_allocate(scope, gpu, bytes, run->error);
        if (!arrays[i] || !GPU_LAUNCH(&gpu->queue, fill_stream, gpu_full_size(gpu), run->error,
                                      arrays[i], count, i))
            return false;
    }
    for (enum stream_operation operation = 0; operation < STREAM_OPERATIONS; operation++) {
        job.arguments =
            (struct stream_arguments){arrays[2], arrays[0], arrays[1], count, operation};
        for (job.threads = 128; job.threads <= 1024; job.threads *= 2)
            bench_case(run, (struct subject){operations[operation].label, job.gpu->part},
                       measure_operation, &job);
    }
    return true;
}

static bool run_gpu_stream(struct bench_run *run) {
    FOR_EACH (gpu, run->gpus)
        bench_case(run, (struct subject){"GPU memory", gpu->part}, test_gpu, gpu);
    return true;
}

const struct benchmark gpu_stream_benchmark = {
    .name = "gpu-stream",
    .summary = "GPU memory bandwidth, with the four STREAM operations",
    .method = "Runs on each visible GPU in turn, on random doubles. Every element of the output is "
              "compared with its exact value.",
    .needs = NEEDS_ALL_GPUS,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_gpu_stream,
};
