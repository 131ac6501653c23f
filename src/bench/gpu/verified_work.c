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
    double summing = math == MATH_FP16          ? 0x1p-9 * sqrt((double)terms)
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
    const struct gpu_work *work = &verified->chosen->work;
    return reset_output(verified, error) &&
           work->enqueue(&verified->gpu->queue, work->state, error);
}

static bool add_digest(const struct verified_work *verified, struct error *error) {
    struct gpu *gpu = verified->gpu;
    return GPU_LAUNCH(&gpu->queue, digest, gpu_full_size(gpu), error, gpu->tally, verified->out,
                      verified->out_bytes / 8);
}

static bool choose_algorithm(struct bench_run *run, struct arena *scope,
                             struct verified_work *verified) {

    struct harness harness = bench_harness(run, trial_pace, verified->search_counts);
    harness.effort = 1;
    double least = INFINITY;
    FOR_EACH (algorithm, verified->algorithms) {
        struct measurement trial;
        bench_ask_patience(run, 4);
        if (!gpu_measure(scope, &harness,
                         &(struct lane){&verified->gpu->queue, algorithm->work, .replays = true}, 1,
                         &trial, run->error)) {
            if (run->error->kind == ERROR_FAILED)
                return false;
        } else if (trial.median < 0.99 * least) { // a tie must not fall differently on each run
            least = trial.median;
            verified->chosen = algorithm;
        }
    }
    return isfinite(least);
}

struct calls {
    const struct verified_work *verified;
    bool begun;
};

// The harness never times its first call, so that one also leaves the digest to compare with.
static bool enqueue_call(struct gpu_queue *queue, void *state, struct error *error) {
    struct calls *calls = state;
    const struct verified_work *verified = calls->verified;
    if (calls->begun)
        return verified->chosen->work.enqueue(queue, verified->chosen->work.state, error);
    calls->begun = true;
    return run_afresh(verified, error) && add_digest(verified, error) &&
           reset_output(verified, error);
}

static bool measure_chosen(struct bench_run *run, struct arena *scope,
                           struct verified_work *verified) {
    struct error *error = run->error;
    struct gpu *gpu = verified->gpu;
    struct harness harness = bench_harness(run, burst_pace, verified->counts);
    harness.pace.least_warmup = verified->least_warmup;
    struct lane lane = {&gpu->queue, {enqueue_call, &(struct calls){verified}}, .replays = true};
    struct tally first, last;

    bench_ask_patience(run, 4); // the library loads its code on the first call
    if (!gpu_measure(scope, &harness, &lane, 1, &verified->measurement, error) ||
        !gpu_take_tally(gpu, &first, error) ||
        (verified->accumulates && !run_afresh(verified, error)) ||
        !verified->check_samples.enqueue(&gpu->queue, verified->check_samples.state, error) ||
        !add_digest(verified, error) || !gpu_take_tally(gpu, &last, error))
        return false;
    verified->wrong_samples = last.wrong;
    return bench_require_right(run, &last, "elements among those recomputed", "at index") &&
           (verified->chosen->varies || first.digest == last.digest ||
            FAIL_AS(error, ERROR_WRONG_DATA, "the same inputs gave two different results"));
}

bool verified_work_measure(struct bench_run *run, struct arena *scope,
                           struct verified_work *verified) {
    verified->chosen = verified->algorithms.items;
    if (verified->algorithms.count == 1)
        return measure_chosen(run, scope, verified);
    if (verified->always_search)
        return choose_algorithm(run, scope, verified) && measure_chosen(run, scope, verified);
    if (!measure_chosen(run, scope, verified))
        return false;
    return verified->measurement.median <= verified->slow_seconds ||
           (choose_algorithm(run, scope, verified) &&
            (verified->chosen == verified->algorithms.items ||
             measure_chosen(run, scope, verified)));
}
