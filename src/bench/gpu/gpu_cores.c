#include "bench/gpu/paces.h"
#include "bench/run.h"
#include "measure/gpu_timer.h"

static const struct metric metrics[] = {
    {"fp32_flops", "TFLOPS", BETTER_HIGHER, RESOURCE_CORES, "FP32 multiply-adds, counted as 2"},
    {0},
};

// Four waves of blocks even out the multiprocessors' shares.
enum { STEPS = 2048, WAVES = 4 };

struct orbit_job {
    struct orbit_arguments arguments;
    struct launch_size size;
    unsigned long long launches;
};

static bool enqueue(struct gpu_queue *queue, void *state, struct error *error) {
    struct orbit_job *job = state;
    job->launches++;
    return queue->gpu->backend->launch(queue, KERNEL_orbit, job->size, &job->arguments, error);
}

static bool measure_fp32(struct bench_run *run, struct arena *scope, void *state) {
    struct gpu *gpu = state;
    struct orbit_job job = {{.tally = gpu->tally, .steps = STEPS}, gpu_full_size(gpu)};
    job.size.blocks *= WAVES;
    for (unsigned kind = 0; kind < ORBIT_KINDS; kind++)
        job.arguments.expected[kind] = orbit_signature(kind, STEPS);
    struct harness harness = bench_harness(run, burst_pace, FREE_LOOP_COUNTS);
    struct measurement measurement;
    struct tally tally;
    if (!gpu_measure(scope, &harness, &(struct lane){&gpu->queue, {enqueue, &job}}, 1, &measurement,
                     run->error) ||
        !gpu_take_tally(gpu, &tally, run->error) ||
        !bench_require_right(run, &tally, "results", "on multiprocessor"))
        return false;
    if (tally.digest != job.launches)
        return FAIL_AS(run->error, ERROR_WRONG_DATA, "%llu of %llu kernels left their mark",
                       tally.digest, job.launches);
    double flops = 4.0 * ORBIT_POINTS * STEPS * (double)job.size.blocks * job.size.threads;
    struct reading reading = bench_reading(run, metrics, &measurement, flops * 1e-12);
    bench_set_math_ceiling(&reading, gpu, MATH_FP32, 1);
    bench_report(run, reading, "%s", metrics->name);
    return true;
}

static bool run_gpu_cores(struct bench_run *run) {
    struct bench_gpu *gpu = run->gpus.items;
    bench_case(run, (struct subject){"FP32 cores", gpu->part}, measure_fp32, &gpu->device);
    return true;
}

const struct benchmark gpu_cores_benchmark = {
    .name = "gpu-cores",
    .summary = "Known-answer arithmetic on every multiprocessor; needs only the driver",
    .method = "Each thread turns points about the origin with fused multiply-adds, which never "
              "forgets an error, and compares the end with the host's bit for bit. Every launch is "
              "checked, and a wrong answer names its multiprocessor. Gives burst speed.",
    .needs = NEEDS_ONE_GPU,
    .metrics = metrics,
    .run = run_gpu_cores,
};
