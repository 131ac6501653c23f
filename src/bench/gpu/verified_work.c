#include "bench/gpu/verified_work.h"

#include "bench/gpu/paces.h"
#include "measure/gpu_timer.h"

double element_array_bytes(enum element type, double count) {
    return ceil(count * element_bits(type) / 64) * 8;
}

void *element_array(struct bench_run *run, struct arena *scope, struct gpu *gpu, enum element type,
                    double count, uint64_t seed) {
    size_t bytes = (size_t)element_array_bytes(type, count);
    uint64_t *array = gpu_allocate(scope, gpu, bytes, run->error);
    return array && (!seed || GPU_LAUNCH(&gpu->queue, fill_elements, gpu_full_size(gpu), run->error,
                                         array, bytes / 8, seed, type))
               ? array
               : NULL;
}

struct tolerance tolerance_for(enum gpu_math math, enum element out_type, long terms) {
    if (math == MATH_TENSOR_INT8)
        return (struct tolerance){0, 0};
    double rounding = ldexp(1, -(int)element_fraction_bits(out_type));
    // Tensor cores cut the running sum where others round it, so their error grows with the terms.
    double summing = math == MATH_FP16          ? 0x1p-8 * sqrt((double)terms)
                     : math == MATH_TENSOR_FP8  ? 0x1p-15 * (double)(terms + 128)
                     : out_type == ELEMENT_FP64 ? 0x1p-52 * (double)(terms + 128)
                                                : 0x1p-23 * (double)(terms + 128);
    double inputs = math == MATH_TENSOR_TF32 ? 0x1p-7 : 0;
    // A library may split the sum and round the parts to the output's type.
    return (struct tolerance){rounding, 4 * rounding + summing + inputs};
}

static bool reset_output(const struct verified_work *verified, struct error *error) {
    // All ones is a NaN in every floating-point format.
    return gpu_set(verified->gpu, verified->out, verified->accumulates ? 0 : 0xff,
                   verified->out_bytes, error);
}

static bool run_afresh(const struct verified_work *verified, struct error *error) {
    return reset_output(verified, error) &&
           verified->work.enqueue(&verified->gpu->queue, verified->work.state, error);
}

static bool tally_with_digest(const struct verified_work *verified, struct tally *tally,
                              struct error *error) {
    struct gpu *gpu = verified->gpu;
    return GPU_LAUNCH(&gpu->queue, digest, gpu_full_size(gpu), error, gpu->tally, verified->out,
                      verified->out_bytes / 8) &&
           gpu_take_tally(gpu, tally, error);
}

bool verified_work_measure(struct bench_run *run, struct arena *scope,
                           const struct verified_work *verified, struct loop_counts counts,
                           struct measurement *measurement) {
    struct error *error = run->error;
    struct gpu_queue *queue = &verified->gpu->queue;
    struct harness harness = bench_harness(run, burst_pace, counts);
    struct tally first, last;
    bench_ask_patience(run, 4); // the library loads its code on the first call
    if (!run_afresh(verified, error) || !tally_with_digest(verified, &first, error) ||
        !reset_output(verified, error) ||
        !gpu_measure(scope, &harness, &(struct lane){queue, verified->work}, 1, measurement,
                     error) ||
        (verified->accumulates && !run_afresh(verified, error)) ||
        !verified->check_samples.enqueue(queue, verified->check_samples.state, error) ||
        !tally_with_digest(verified, &last, error) ||
        !bench_require_right(run, &last, "elements among those recomputed", "at index"))
        return false;
    return !verified->repeatable || first.digest == last.digest ||
           FAIL_AS(error, ERROR_WRONG_DATA, "the same inputs gave two different results");
}
