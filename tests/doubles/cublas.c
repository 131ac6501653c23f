#include "vendor/cublas.h"
#include "node.h"
#include "product.h"

#define PROTOTYPE(result, name, parameters) result name parameters;
CUBLAS_FUNCTIONS(PROTOTYPE)

#define START                                                                                      \
    cublasHandle_t handle, cublasOperation_t a_turned, cublasOperation_t b_turned, int m, int n,   \
        int k
#define PASS_START handle, a_turned, b_turned, m, n, k

static cudaStream_t handle_stream;

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
    *handle = &handle_stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
    *(cudaStream_t *)handle = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmStridedBatchedEx(START, const void *alpha, const void *a,
                                          cudaDataType_t a_type, int a_leading, long long a_stride,
                                          const void *b, cudaDataType_t b_type, int b_leading,
                                          long long b_stride, const void *beta, void *c,
                                          cudaDataType_t c_type, int c_leading, long long c_stride,
                                          int batch, cublasComputeType_t compute,
                                          cublasGemmAlgo_t algorithm) {
    if (*(const float *)alpha != 1)
        return CUBLAS_STATUS_INVALID_VALUE;
    multiply(*(cudaStream_t *)handle,
             &(struct product){{(void *)a, a_type, a_leading, a_stride, a_turned},
                               {(void *)b, b_type, b_leading, b_stride, b_turned},
                               {c, c_type, c_leading, c_stride, false},
                               m,
                               n,
                               k,
                               batch,
                               (double)*(const float *)beta,
                               200});
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(START, const void *alpha, const void *a, cudaDataType_t a_type,
                            int a_leading, const void *b, cudaDataType_t b_type, int b_leading,
                            const void *beta, void *c, cudaDataType_t c_type, int c_leading,
                            cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmStridedBatchedEx(PASS_START, alpha, a, a_type, a_leading, 0, b, b_type,
                                      b_leading, 0, beta, c, c_type, c_leading, 0, 1, compute,
                                      algorithm);
}

#define TYPED_FUNCTIONS(single, batched, type, code)                                               \
    cublasStatus_t batched(START, const type *alpha, const type *a, int a_leading,                 \
                           long long a_stride, const type *b, int b_leading, long long b_stride,   \
                           const type *beta, type *c, int c_leading, long long c_stride,           \
                           int batch) {                                                            \
        return cublasGemmStridedBatchedEx(PASS_START, alpha, a, code, a_leading, a_stride, b,      \
                                          code, b_leading, b_stride, beta, c, code, c_leading,     \
                                          c_stride, batch, 0, 0);                                  \
    }                                                                                              \
    cublasStatus_t single(START, const type *alpha, const type *a, int a_leading, const type *b,   \
                          int b_leading, const type *beta, type *c, int c_leading) {               \
        return batched(PASS_START, alpha, a, a_leading, 0, b, b_leading, 0, beta, c, c_leading, 0, \
                       1);                                                                         \
    }

TYPED_FUNCTIONS(cublasSgemm_v2, cublasSgemmStridedBatched, float, CUDA_R_32F)
TYPED_FUNCTIONS(cublasCgemm_v2, cublasCgemm3mStridedBatched, cuComplex, CUDA_C_32F)
