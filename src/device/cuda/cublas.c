// Matrix products through the classic functions of cuBLAS.
#include "vendor/cublas.h"
#include "device/cuda/backend.h"
#include "device/gemm.h"

static bool enqueue(struct gpu_queue *queue, void *state, struct error *error) {
    const struct gemm *gemm = state;
    const struct gemm_problem *p = &gemm->problem;
    cublasHandle_t handle = cuda_select(queue->gpu)->cublas;
    // The real functions read only the first half of these.
    const cuComplex one = {1, 0}, beta = {p->accumulates ? 1 : 0, 0};
    int m = (int)p->m, n = (int)p->n, k = (int)p->k, batch = (int)p->batch;
    int a_leading = p->transpose_a ? k : m, b_leading = p->transpose_b ? n : k;
    long a_stride = p->m * p->k, b_stride = p->k * p->n, out_stride = p->m * p->n;
    cudaDataType_t type = p->a_type == ELEMENT_FP16 ? CUDA_R_16F : CUDA_R_32F;
    cublasGemmAlgo_t algorithm =
        p->asks_for_tensor ? CUBLAS_GEMM_DEFAULT_TENSOR_OP : CUBLAS_GEMM_DEFAULT;
#define CALL(function, ...)                                                                        \
    CUBLAS(error, function, handle, p->transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N,                    \
           p->transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N, m, n, k, __VA_ARGS__)
    switch (p->call) {
    case GEMM_SINGLE:
        return CALL(cublasSgemm_v2, &one.x, gemm->a, a_leading, gemm->b, b_leading, &beta.x,
                    gemm->out, m);
    case GEMM_SINGLE_BATCHED:
        return CALL(cublasSgemmStridedBatched, &one.x, gemm->a, a_leading, a_stride, gemm->b,
                    b_leading, b_stride, &beta.x, gemm->out, m, out_stride, batch);
    case GEMM_COMPLEX:
        return CALL(cublasCgemm_v2, &one, gemm->a, a_leading, gemm->b, b_leading, &beta, gemm->out,
                    m);
    case GEMM_COMPLEX_3M_BATCHED:
        return CALL(cublasCgemm3mStridedBatched, &one, gemm->a, a_leading, a_stride, gemm->b,
                    b_leading, b_stride, &beta, gemm->out, m, out_stride, batch);
    case GEMM_MIXED:
        return CALL(cublasGemmEx, &one, gemm->a, type, a_leading, gemm->b, type, b_leading, &beta,
                    gemm->out, type, m, CUBLAS_COMPUTE_32F, algorithm);
    default:
        return CALL(cublasGemmStridedBatchedEx, &one, gemm->a, type, a_leading, a_stride, gemm->b,
                    type, b_leading, b_stride, &beta, gemm->out, type, m, out_stride, batch,
                    CUBLAS_COMPUTE_32F, algorithm);
    }
}

bool cublas_prepare_gemm(struct arena *scope, struct gemm *gemm, struct error *error) {
    struct cuda_gpu *gpu = cuda_select(gemm->gpu);
    LIST_ADD(scope, gemm->algorithms, (struct gpu_algorithm){{enqueue, gemm}});
    return (gpu->cublas || CUBLAS(error, cublasCreate_v2, &gpu->cublas)) &&
           CUBLAS(error, cublasSetStream_v2, gpu->cublas, gemm->gpu->queue.stream);
}
