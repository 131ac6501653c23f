#include "bench/gpu/gemm_engine.h"

#include <sys/param.h>

#include "base/text.h"
#include "bench/gpu/paces.h"
#include "bench/gpu/verified_work.h"
#include "measure/gpu_timer.h"

bool gpu_has_math(const struct gpu *gpu, enum gpu_math math) {
    return gpu->info.work_per_clock[math] != 0;
}

double gemm_operations(const struct gemm_problem *problem) {
    return (double)problem->m * (double)problem->n * (double)(2 * problem->k - 1) *
           (double)problem->batch;
}

static double elements(const struct gemm_problem *problem, long rows, long columns) {
    return (double)rows * (double)columns * (double)problem->batch;
}

static bool require_fit(struct bench_run *run, struct gpu *gpu, const struct gemm_problem *p) {
    size_t usable = 0;
    if (!gpu_usable_bytes(gpu, &usable, run->error))
        return false;
    double bytes = element_array_bytes(p->a_type, elements(p, p->m, p->k)) +
                   element_array_bytes(p->b_type, elements(p, p->k, p->n)) +
                   element_array_bytes(p->out_type, elements(p, p->m, p->n));
    if (bytes <= (double)usable)
        return true;
    double shrink = sqrt((double)usable / bytes);
    long fitting[] = {p->m, p->n, p->k};
    for (size_t i = 0; i < COUNT_OF(fitting); i++) {
        long length = (long)((double)fitting[i] * shrink);
        fitting[i] = length >= 16 ? length / 16 * 16 : MAX(length, 1);
    }
    return REFUSE(run->error,
                  "the matrices take %s, and the GPU has %s to give; m,n,k = %ld,%ld,%ld would fit",
                  text_of_bytes(bytes).text, text_of_bytes((double)usable).text, fitting[0],
                  fitting[1], fitting[2]);
}

static struct matrix matrix_of(void *data, enum element type, long rows, long columns,
                               bool transposed) {
    return (struct matrix){data, type, (uint64_t)(transposed ? columns : 1),
                           (uint64_t)(transposed ? 1 : rows), (uint64_t)(rows * columns)};
}

static bool enqueue_check(struct gpu_queue *queue, void *state, struct error *error) {
    const struct gemm *gemm = state;
    const struct gemm_problem *p = &gemm->problem;
    uint64_t samples = (uint64_t)MIN(p->m * p->n * p->batch, MOST_CHECKED_SAMPLES);
    return GPU_LAUNCH(queue, check_gemm, gpu_size_for(samples, 32), error, queue->gpu->tally,
                      matrix_of(gemm->a, p->a_type, p->m, p->k, p->transpose_a),
                      matrix_of(gemm->b, p->b_type, p->k, p->n, p->transpose_b),
                      matrix_of(gemm->out, p->out_type, p->m, p->n, false), (uint64_t)p->m,
                      (uint64_t)p->n, (uint64_t)p->k, (uint64_t)p->batch, samples, false,
                      tolerance_for(p->math, p->out_type, p->k));
}

static bool pick_fastest(struct bench_run *run, struct arena *scope, const struct gemm *gemm,
                         struct loop_counts counts, struct gpu_work *fastest) {
    struct harness harness = bench_harness(run, burst_pace, counts);
    double least = INFINITY;
    for (size_t i = 0; i < gemm->algorithm_count; i++) {
        struct measurement trial;
        if (!gpu_measure(scope, &harness, &(struct lane){&gemm->gpu->queue, gemm->algorithms[i]}, 1,
                         &trial, run->error)) {
            if (run->error->kind != ERROR_UNAVAILABLE)
                return false;
        } else if (trial.median < least) {
            least = trial.median;
            *fastest = gemm->algorithms[i];
        }
    }
    return isfinite(least);
}

static bool run_test(struct bench_run *run, struct arena *scope, void *state) {
    const struct gemm_test *test = state;
    const struct gemm_problem *p = &test->problem;
    struct gpu *gpu = &run->gpus.items->device;
    if (!gpu_has_math(gpu, p->math))
        return FAIL_AS(run->error, ERROR_UNSUPPORTED, "the %s has no units for this type",
                       gpu->info.name);
    struct gemm *gemm = NEW(scope, struct gemm);
    *gemm = (struct gemm){*p, gpu, .algorithms_wanted = test->autotunes ? GEMM_MAX_ALGORITHMS : 1};
    if (!require_fit(run, gpu, p))
        return false;
    gemm->a = element_array(run, scope, gpu, p->a_type, elements(p, p->m, p->k), 1);
    gemm->b =
        gemm->a ? element_array(run, scope, gpu, p->b_type, elements(p, p->k, p->n), 2) : NULL;
    gemm->out =
        gemm->b ? element_array(run, scope, gpu, p->out_type, elements(p, p->m, p->n), 0) : NULL;
    if (!gemm->out || !gpu->backend->prepare_gemm(scope, gemm, run->error))
        return false;
    struct verified_work verified = {
        .gpu = gpu,
        .work = gemm->algorithms[0],
        .check_samples = {enqueue_check, gemm},
        .out = gemm->out,
        .out_bytes = (size_t)element_array_bytes(p->out_type, elements(p, p->m, p->n)),
        .repeatable = true};
    struct measurement measurement;
    if ((test->autotunes &&
         !pick_fastest(run, scope, gemm, test->autotune_counts, &verified.work)) ||
        !verified_work_measure(run, scope, &verified, test->counts, &measurement))
        return false;
    struct reading reading = bench_reading(run, test->metric, &measurement, test->scale);
    bench_set_math_ceiling(&reading, gpu, p->math, test->per_tera);
    if (p->math != MATH_TENSOR_BF16 && p->math != MATH_TENSOR_FP16)
        reading.resource = RESOURCE_LIBRARY;
    bench_report(run, reading, "%s", test->metric_name);
    return true;
}

bool gemm_engine_run(struct bench_run *run, const struct gemm_test *test) {
    return bench_case(run, (struct subject){test->what, run->gpus.items->part}, run_test,
                      (void *)test);
}
