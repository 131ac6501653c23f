#include "device/gemm.h"

#include <sys/param.h>

static bool enqueue(struct gpu_queue *queue, void *state, struct error *error) {
    const struct gemm *gemm = state;
    const struct gemm_problem *p = &gemm->problem;
    bool half = p->math == MATH_FP16;
    struct launch_size size = {(uint64_t)(howmany(p->m, GEMM_TILE) * howmany(p->n, GEMM_TILE)),
                               GEMM_THREADS};
    struct plain_gemm product = {gemm->a,   gemm->b,   gemm->out,
                                 (int)p->m, (int)p->n, (int)(half ? p->k / 2 : p->k)};
    return half ? GPU_LAUNCH(queue, gemm_fp16, size, error, product)
                : GPU_LAUNCH(queue, gemm_fp64, size, error, product);
}

bool plain_gemm_prepare(struct arena *scope, struct gemm *gemm) {
    const struct gemm_problem *p = &gemm->problem;
    bool fits = (p->math == MATH_FP64 || p->math == MATH_FP16) &&
                p->k * element_bits(p->a_type) % 128 == 0 && p->batch == 1 && p->transpose_a &&
                !p->transpose_b;
    if (fits)
        LIST_ADD(scope, gemm->algorithms, (struct gpu_algorithm){{enqueue, gemm}});
    return fits;
}
