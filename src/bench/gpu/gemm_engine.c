#include "bench/gpu/gemm_engine.h"

#include <sys/param.h>

#include "base/text.h"

#include "bench/gpu/verified_work.h"
#include "measure/gpu_timer.h"

bool gpu_has_math(const struct gpu *gpu, enum gpu_math math) {
    return gpu->info.work_per_clock[math] != 0;
}

double gemm_operations(const struct gemm_problem *problem) {
    return (double)problem->m * (double)problem->n * (double)(2 * problem->k - 1) *
           (double)problem->batch;
}

long gemm_side_within(long side, size_t memory_bytes) {
    while (side > 16 && 3 * (size_t)(side * side) * sizeof(double) > memory_bytes / 2)
        side /= 2;
    return side;
}

const char *gemm_size_text(struct arena *arena, long m, long n, long k) {
    return m == n && m == k ? arena_printf(arena, "%ld^3", m)
                            : arena_printf(arena, "%ld x %ld x %ld", m, n, k);
}

static double elements(const struct gemm_problem *problem, long rows, long columns) {
    return (double)rows * (double)columns * (double)problem->batch *
           (gemm_is_complex(problem) ? 2 : 1);
}

static double bytes_of(const struct gemm_problem *p) {
    return element_array_bytes(p->a_type, elements(p, p->m, p->k)) +
           element_array_bytes(p->b_type, elements(p, p->k, p->n)) +
           element_array_bytes(p->out_type, elements(p, p->m, p->n));
}

static bool require_fit(struct bench_run *run, struct gpu *gpu,
                        const struct gemm_problem *problem) {
    size_t usable = 0;
    if (!gpu_usable_bytes(gpu, &usable, run->error))
        return false;
    if (bytes_of(problem) <= (double)usable)
        return true;
    struct gemm_problem fitting = *problem;
    while (bytes_of(&fitting) > (double)MAX(usable, 64)) {
        long *sizes[] = {&fitting.batch, &fitting.m, &fitting.n, &fitting.k}, *largest = sizes[0];
        for (size_t i = 1; i < COUNT_OF(sizes); i++)
            largest = *sizes[i] > *largest ? sizes[i] : largest;
        *largest = *largest > 32 ? *largest * 7 / 8 / 16 * 16 : *largest / 2;
    }
    return REFUSE(
        run->error,
        "the matrices take %s, and the GPU has %s to give; m,n,k = %ld,%ld,%ld%s would fit",
        text_of_bytes(bytes_of(problem)).text, text_of_bytes((double)usable).text, fitting.m,
        fitting.n, fitting.k,
        problem->batch > 1 ? arena_printf(run->arena, " in a batch of %ld", fitting.batch) : "");
}

static struct matrix matrix_of(const struct gemm_problem *problem, void *data, enum element type,
                               long rows, long columns, bool transposed) {
    uint64_t parts = gemm_is_complex(problem) ? 2 : 1;
    return (struct matrix){data, type, parts * (uint64_t)(transposed ? columns : 1),
                           parts * (uint64_t)(transposed ? 1 : rows),
                           parts * (uint64_t)(rows * columns)};
}

static struct check_gemm_arguments describe_check(const struct gemm *gemm) {
    const struct gemm_problem *p = &gemm->problem;
    return (struct check_gemm_arguments){
        gemm->gpu->tally,
        matrix_of(p, gemm->a, p->a_type, p->m, p->k, p->transpose_a),
        matrix_of(p, gemm->b, p->b_type, p->k, p->n, p->transpose_b),
        matrix_of(p, gemm->out, p->out_type, p->m, p->n, false),
        (uint64_t)p->m,
        (uint64_t)p->n,
        (uint64_t)p->k,
        (uint64_t)p->batch,
        (uint64_t)MIN(p->m * p->n * p->batch, MOST_CHECKED_SAMPLES),
        gemm_is_complex(p),
        tolerance_for(p->math, p->out_type, p->k)};
}

static bool enqueue_check(struct gpu_queue *queue, void *state, struct error *error) {
    struct check_gemm_arguments *check = state;
    return queue->gpu->backend->launch(queue, KERNEL_check_gemm, gpu_size_for(check->samples, 32),
                                       check, error);
}

static bool prepare(struct bench_run *run, struct arena *scope, struct gemm *gemm, uint64_t seed) {
    const struct gemm_problem *p = &gemm->problem;
    struct gpu *gpu = gemm->gpu;
    if (p->call == GEMM_BY_HEURISTIC && !gpu_has_math(gpu, p->math))
        return FAIL_AS(run->error, ERROR_UNSUPPORTED, "the %s has no units for this type",
                       gpu->info.name);
    if (!require_fit(run, gpu, p))
        return false;
    gemm->a = element_array(run, scope, gpu, p->a_type, elements(p, p->m, p->k), 2 * seed + 1);
    gemm->b = gemm->a
                  ? element_array(run, scope, gpu, p->b_type, elements(p, p->k, p->n), 2 * seed + 2)
                  : NULL;
    gemm->out =
        gemm->b ? element_array(run, scope, gpu, p->out_type, elements(p, p->m, p->n), 0) : NULL;
    bench_ask_patience(run, 4); // the library starts up
    return gemm->out &&
           (plain_gemm_prepare(scope, gemm) || gpu->backend->prepare_gemm(scope, gemm, run->error));
}

// Under the power of a burst the clock falls by a fifth, and a fitting algorithm loses up to
// another. A short product cannot fill the GPU with any.
static double slow_seconds(const struct gpu *gpu, const struct gemm_problem *problem) {
    double ceiling = 1e12 * gpu_math_ceiling(&gpu->info, problem->math, gpu->info.rated_mhz);
    return ceiling > 0 ? fmax(gemm_operations(problem) / (0.6 * ceiling), 5e-4) : HUGE_VAL;
}

static bool report(struct bench_run *run, const struct gemm_test *test,
                   const struct measurement *measurement) {
    enum gpu_math math = test->problem.math;
    struct reading reading = bench_reading(run, test->metric, measurement, test->scale);
    bench_set_math_ceiling(&reading, &run->gpus.items->device, math, test->per_tera);
    if (reading.resource == RESOURCE_MATRIX && math != MATH_TENSOR_BF16 && math != MATH_TENSOR_FP16)
        reading.resource = RESOURCE_LIBRARY;
    if (math < MATH_TENSOR_FP64 && reading.ceiling > 0 && reading.value > 1.05 * reading.ceiling)
        return FAIL_AS(run->error, ERROR_UNAVAILABLE,
                       "the library used the tensor cores, though told not to");
    bench_report(run, reading, "%s", test->metric_name);
    return true;
}

struct gemm *gemm_engine_try(struct bench_run *run, struct arena *scope, struct gpu *gpu,
                             struct gemm_test *test) {
    const struct gemm_problem *p = &test->problem;
    struct gemm *gemm = NEW(scope, struct gemm);
    *gemm = (struct gemm){*p, gpu};
    if (!prepare(run, scope, gemm, test->seed))
        return NULL;
    struct check_gemm_arguments check = describe_check(gemm);
    check.tolerance.relative += test->extra_tolerance;

    struct verified_work verified = {
        gpu,
        gemm->algorithms,
        slow_seconds(gpu, p),
        test->always_search,
        test->counts,
        test->always_search ? test->search_counts : (struct loop_counts){1, -1, -1, 1},
        {enqueue_check, &check},
        gemm->out,
        (size_t)element_array_bytes(p->out_type, elements(p, p->m, p->n)),
        p->accumulates,
        p->call == GEMM_BY_HEURISTIC ? 0 : 0.08};
    bool right = verified_work_measure(run, scope, &verified);
    test->wrong_share = (double)verified.wrong_samples / (double)check.samples;
    test->measurement = verified.measurement;
    test->work = verified.chosen->work;
    return right ? gemm : NULL;
}

static bool run_test(struct bench_run *run, struct arena *scope, void *state) {
    struct gemm_test *test = state;
    return gemm_engine_try(run, scope, &run->gpus.items->device, test) &&
           report(run, test, &test->measurement);
}

bool gemm_engine_run(struct bench_run *run, struct gemm_test *test) {
    return bench_case(run, (struct subject){test->what, run->gpus.items->part}, run_test, test);
}
