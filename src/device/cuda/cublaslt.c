// Matrix products through cuBLASLt.
#include <sys/param.h>

#include "device/cuda/backend.h"
#include "device/gemm.h"
#include "vendor/cublas.h"

struct plan {
    struct gemm *gemm;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a, b, out;
    cublasLtMatmulPreference_t preference;
    uint64_t one; // in the type of the scale factors
    size_t workspace_bytes;
};

struct algorithm {
    const struct plan *plan;
    cublasLtMatmulAlgo_t chosen;
};

static const cudaDataType_t data_types[] = {
    [ELEMENT_FP64] = CUDA_R_64F,         [ELEMENT_FP32] = CUDA_R_32F,
    [ELEMENT_FP16] = CUDA_R_16F,         [ELEMENT_BF16] = CUDA_R_16BF,
    [ELEMENT_FP8_E4M3] = CUDA_R_8F_E4M3, [ELEMENT_FP8_E5M2] = CUDA_R_8F_E5M2,
    [ELEMENT_FP4_E2M1] = CUDA_R_4F_E2M1, [ELEMENT_INT32] = CUDA_R_32I,
    [ELEMENT_INT8] = CUDA_R_8I,
};

static const struct {
    cublasComputeType_t compute;
    enum element scale;
} arithmetic[MATH_COUNT] = {
    [MATH_FP64] = {CUBLAS_COMPUTE_64F, ELEMENT_FP64},
    [MATH_FP32] = {CUBLAS_COMPUTE_32F, ELEMENT_FP32},
    [MATH_FP16] = {CUBLAS_COMPUTE_16F, ELEMENT_FP16},
    [MATH_TENSOR_FP64] = {CUBLAS_COMPUTE_64F, ELEMENT_FP64},
    [MATH_TENSOR_TF32] = {CUBLAS_COMPUTE_32F_FAST_TF32, ELEMENT_FP32},
    [MATH_TENSOR_FP16] = {CUBLAS_COMPUTE_32F, ELEMENT_FP32},
    [MATH_TENSOR_BF16] = {CUBLAS_COMPUTE_32F, ELEMENT_FP32},
    [MATH_TENSOR_FP8] = {CUBLAS_COMPUTE_32F, ELEMENT_FP32},
    [MATH_TENSOR_FP4] = {CUBLAS_COMPUTE_32F, ELEMENT_FP32},
    [MATH_TENSOR_INT8] = {CUBLAS_COMPUTE_32I, ELEMENT_INT32},
};

#define SET(error, function, object, attribute, type, value)                                       \
    CUBLAS(error, function, object, attribute, &(type){value}, sizeof(type))
#define SET_OPERATION(error, plan, ...)                                                            \
    SET(error, cublasLtMatmulDescSetAttribute, (plan)->operation, __VA_ARGS__)

static void release(void *resource) {
    struct plan *plan = resource;
    const cublasLtMatrixLayout_t layouts[] = {plan->a, plan->b, plan->out};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i])
            cublas.cublasLtMatrixLayoutDestroy(layouts[i]);
    if (plan->operation)
        cublas.cublasLtMatmulDescDestroy(plan->operation);
    if (plan->preference)
        cublas.cublasLtMatmulPreferenceDestroy(plan->preference);
}

static bool lay_out(cublasLtMatrixLayout_t *layout, enum element type, long rows, long columns,
                    bool transposed, long batch, struct error *error) {
    long stored_rows = transposed ? columns : rows, stored_columns = transposed ? rows : columns;
    return CUBLAS(error, cublasLtMatrixLayoutCreate, layout, data_types[type],
                  (uint64_t)stored_rows, (uint64_t)stored_columns, stored_rows) &&
           (batch == 1 ||
            (SET(error, cublasLtMatrixLayoutSetAttribute, *layout,
                 CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, (int32_t)batch) &&
             SET(error, cublasLtMatrixLayoutSetAttribute, *layout,
                 CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, rows * columns)));
}

// FP4 needs a scale for each 16 elements, in tiles of 128 x 4 scales. All are 1, so both operands
// share them and their order does not matter.
static bool set_block_scales(struct arena *scope, struct plan *plan, struct error *error) {
    const struct gemm_problem *problem = &plan->gemm->problem;
    size_t bytes = (size_t)(roundup(MAX(problem->m, problem->n), 128) *
                            (roundup(problem->k, 64) / 16) * problem->batch);
    void *scales = gpu_allocate(scope, plan->gemm->gpu, bytes, error);
    uint8_t one = (uint8_t)element_encode(ELEMENT_FP8_E4M3, 1);
    int32_t mode = CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3;
    return scales && gpu_set(plan->gemm->gpu, scales, one, bytes, error) &&
           SET_OPERATION(error, plan, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, int32_t, mode) &&
           SET_OPERATION(error, plan, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, int32_t, mode) &&
           SET_OPERATION(error, plan, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, void *, scales) &&
           SET_OPERATION(error, plan, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, void *, scales);
}

static bool describe(struct arena *scope, struct plan *plan, struct error *error) {
    const struct gemm_problem *p = &plan->gemm->problem;
    enum element scale = arithmetic[p->math].scale;
    plan->one = element_encode(scale, 1);
    return CUBLAS(error, cublasLtMatmulDescCreate, &plan->operation, arithmetic[p->math].compute,
                  data_types[scale]) &&
           SET_OPERATION(error, plan, CUBLASLT_MATMUL_DESC_TRANSA, int32_t,
                         p->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N) &&
           SET_OPERATION(error, plan, CUBLASLT_MATMUL_DESC_TRANSB, int32_t,
                         p->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N) &&
           (p->math != MATH_TENSOR_FP8 ||
            SET_OPERATION(error, plan, CUBLASLT_MATMUL_DESC_FAST_ACCUM, int8_t, 1)) &&
           (p->math != MATH_TENSOR_FP4 || set_block_scales(scope, plan, error)) &&
           lay_out(&plan->a, p->a_type, p->m, p->k, p->transpose_a, p->batch, error) &&
           lay_out(&plan->b, p->b_type, p->k, p->n, p->transpose_b, p->batch, error) &&
           lay_out(&plan->out, p->out_type, p->m, p->n, false, p->batch, error);
}

static bool state_preferences(struct plan *plan, struct error *error) {
    uint64_t allowed = plan->gemm->problem.math < MATH_TENSOR_FP64
                           ? ~(uint64_t)CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK
                           : UINT64_MAX;
    return CUBLAS(error, cublasLtMatmulPreferenceCreate, &plan->preference) &&
           SET(error, cublasLtMatmulPreferenceSetAttribute, plan->preference,
               CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t, plan->workspace_bytes) &&
           SET(error, cublasLtMatmulPreferenceSetAttribute, plan->preference,
               CUBLASLT_MATMUL_PREF_IMPL_MASK, uint64_t, allowed);
}

static bool enqueue(struct gpu_queue *queue, void *state, struct error *error) {
    static const uint64_t zero;
    const struct algorithm *algorithm = state;
    const struct plan *plan = algorithm->plan;
    const struct gemm *gemm = plan->gemm;
    const struct cuda_gpu *gpu = cuda_select(queue->gpu);
    return CUBLAS(error, cublasLtMatmul, gpu->cublaslt, plan->operation, &plan->one, gemm->a,
                  plan->a, gemm->b, plan->b, &zero, gemm->out, plan->out, gemm->out, plan->out,
                  &algorithm->chosen, gpu->workspace, plan->workspace_bytes, queue->stream);
}

bool cublaslt_prepare_gemm(struct arena *scope, struct gemm *gemm, struct error *error) {
    struct cuda_gpu *gpu = cuda_select(gemm->gpu);
    struct plan *plan = NEW(scope, struct plan);
    plan->gemm = gemm;
    plan->workspace_bytes = MIN((size_t)64 << 20, gemm->gpu->info.memory_bytes / 64);
    arena_defer(scope, release, plan);
    if (!gpu->workspace)
        gpu->workspace = gpu_allocate(gpu->arena, gemm->gpu, plan->workspace_bytes, error);
    cublasLtMatmulHeuristicResult_t found[MOST_ALGORITHMS];
    int count = 0;
    if (!gpu->workspace || (!gpu->cublaslt && !CUBLAS(error, cublasLtCreate, &gpu->cublaslt)) ||
        !describe(scope, plan, error) || !state_preferences(plan, error) ||
        !CUBLAS(error, cublasLtMatmulAlgoGetHeuristic, gpu->cublaslt, plan->operation, plan->a,
                plan->b, plan->out, plan->out, plan->preference, MOST_ALGORITHMS, found, &count))
        return false;
    for (int i = 0; i < count; i++) {
        struct algorithm algorithm = {plan, found[i].algo};
        if (found[i].state == CUBLAS_STATUS_SUCCESS)
            LIST_ADD(
                scope, gemm->algorithms,
                (struct gpu_algorithm){{enqueue, arena_copy(scope, &algorithm, sizeof algorithm)}});
    }
    return gemm->algorithms.count ||
           FAIL_AS(error, ERROR_UNAVAILABLE, "cuBLASLt has no algorithm for this type and shape");
}
