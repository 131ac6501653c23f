#include "bench/gpu/burn.h"

#include <sys/param.h>

// The columns of the known answer repeat, so it is quick to compute and stays in the cache. No tile
// is a multiple of this wide, so one that lands in the wrong place shows.
enum { KNOWN_COLUMNS = 61, A_SEED = 1, B_SEED = 2 };

static size_t bytes_of(enum element type, long rows, long columns) {
    return (size_t)element_array_bytes(type, (double)rows * (double)columns);
}

static void *small_integers(struct arena *scope, const struct gemm *gemm, uint64_t seed,
                            long distinct_lines, struct error *error) {
    const struct gemm_problem *p = &gemm->problem;
    size_t bytes = bytes_of(p->a_type, p->m, p->k);
    uint64_t *matrix = gpu_allocate(scope, gemm->gpu, bytes, error);
    return matrix && GPU_LAUNCH(&gemm->gpu->queue, fill_small_integers, gpu_full_size(gemm->gpu),
                                error, matrix, bytes / 8, seed, (uint64_t)(distinct_lines * p->k),
                                p->a_type)
               ? matrix
               : NULL;
}

static bool prepare_known(struct arena *scope, const struct gemm *gemm, struct burn_input *input,
                          struct error *error) {
    const struct gemm_problem *p = &gemm->problem;
    long columns = MIN(p->n, KNOWN_COLUMNS);
    input->expected_bytes = bytes_of(p->out_type, p->m, columns);
    return (input->a = small_integers(scope, gemm, A_SEED, p->m, error)) &&
           (input->b = small_integers(scope, gemm, B_SEED, columns, error)) &&
           (input->expected = gpu_allocate(scope, gemm->gpu, input->expected_bytes, error)) &&
           GPU_LAUNCH(&gemm->gpu->queue, multiply_small_integers, gpu_full_size(gemm->gpu), error,
                      input->expected, p->out_type, (uint64_t)p->m, (uint64_t)columns,
                      (uint64_t)p->k, A_SEED, B_SEED);
}

bool burner_prepare(struct bench_run *run, struct arena *scope, struct burner *burner,
                    struct gemm_problem problem) {
    struct gpu *gpu = &burner->gpu->device;
    struct gemm_test test = {.problem = problem, .counts = {1, 2, -1}};
    struct gemm *gemm = burner->gemm = gemm_engine_try(run, scope, gpu, &test);
    if (!gemm)
        return false;
    size_t bytes = bytes_of(problem.out_type, problem.m, problem.n);
    void *first_product = gpu_allocate(scope, gpu, bytes, run->error);
    burner->product = test.work;
    burner->inputs[1] = (struct burn_input){gemm->a, gemm->b, first_product, bytes};
    // A search may have left the result of another algorithm, which sums in another order.
    return first_product && test.work.enqueue(&gpu->queue, test.work.state, run->error) &&
           gpu->backend->copy(&gpu->queue, first_product, gemm->out, bytes, run->error) &&
           prepare_known(scope, gemm, &burner->inputs[0], run->error) &&
           (burner->stamps = gpu_shared_page(scope, gpu, run->error)) &&
           gpu_wait(&gpu->queue, run->error);
}

static bool plant(struct burner *burner, struct error *error) {
    struct gpu *gpu = &burner->gpu->device;
    if (burner->checked + burner->in_round != 3)
        return true;
    if (burner->gpu->plant == PLANT_STALL)
        return plant_pause(gpu, PLANTED_STALL_SECONDS, error);
    return burner->gpu->plant != PLANT_FLIPPED_BIT ||
           plant_flipped_bit(gpu, burner->gemm->out, burner->inputs[1].expected_bytes, error);
}

bool burner_start_round(struct burner *burner, long pairs, struct error *error) {
    struct gpu *gpu = &burner->gpu->device;
    struct gpu_queue *queue = &gpu->queue;
    uint32_t word_pairs = (uint32_t)(burner->inputs[1].expected_bytes / 16);
    if (!GPU_LAUNCH(queue, hold, gpu_size_for(1, 1), error, NULL, 0, &burner->stamps[0]) ||
        !gpu->backend->mark(queue, MARK_START, error))
        return false;
    for (burner->in_round = 0; burner->in_round < 2 * pairs; burner->in_round++) {
        const struct burn_input *input = &burner->inputs[burner->in_round % 2];
        burner->gemm->a = input->a;
        burner->gemm->b = input->b;
        if (!burner->product.enqueue(queue, burner->product.state, error) ||
            !plant(burner, error) ||
            !GPU_LAUNCH(queue, compare, gpu_size_for_tiles(word_pairs), error, gpu->tally,
                        burner->gemm->out, input->expected, word_pairs,
                        (uint32_t)(input->expected_bytes / 16)))
            return false;
    }
    return gpu->backend->mark(queue, MARK_STOP, error) &&
           GPU_LAUNCH(queue, stamp, gpu_size_for((uint64_t)gpu->info.units, 1), error,
                      &burner->stamps[0], &burner->stamps[1]);
}

bool burner_end_round(struct burner *burner, struct burn_round *round, struct error *error) {
    struct gpu *gpu = &burner->gpu->device;
    const struct gemm_problem *p = &burner->gemm->problem;
    struct tally tally;
    double seconds = 0;
    if (!gpu->backend->seconds_between_marks(&gpu->queue, &seconds, error) ||
        !gpu_take_tally(gpu, &tally, error))
        return false;
    long element = (long)(~tally.first_inverted / (p->out_type == ELEMENT_FP64 ? 8 : 4));
    if (tally.wrong)
        return FAIL_AS(error, ERROR_WRONG_DATA,
                       "wrong words: %llu, the first at row %ld, column %ld, in bits 0x%016llx, "
                       "after %ld right products",
                       tally.wrong, element % p->m, element / p->m, tally.bits, burner->checked);
    if (tally.digest != (unsigned long long)burner->in_round)
        return FAIL_AS(error, ERROR_WRONG_DATA, "%llu of %ld checks left their mark", tally.digest,
                       burner->in_round);
    *round = (struct burn_round){seconds / (double)burner->in_round,
                                 clock_mhz_between(&burner->stamps[0], &burner->stamps[1])};
    burner->checked += burner->in_round;
    return true;
}
