#include <stdlib.h>
#include <string.h>

#include "product.h"
#include "vendor/cublas.h"

#define PROTOTYPE(result, name, parameters) result name parameters;
CUBLASLT_FUNCTIONS(PROTOTYPE)

// Descriptions, layouts and preferences are all tables of attributes.
enum { TYPE = 40, SCALE_TYPE, ROWS, COLUMNS, LEADING, ATTRIBUTES };
enum { ALGORITHMS = 3, FASTEST = 1 };

static int64_t *new_table(void **handle) {
    return *handle = calloc(ATTRIBUTES, sizeof(int64_t));
}

static int64_t get(const void *table, int attribute) {
    return ((const int64_t *)table)[attribute];
}

#define TABLE_FUNCTIONS(prefix)                                                                    \
    cublasStatus_t prefix##Destroy(void *table) {                                                  \
        free(table);                                                                               \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }                                                                                              \
    cublasStatus_t prefix##SetAttribute(void *table, int attribute, const void *value,             \
                                        size_t size) {                                             \
        memcpy((int64_t *)table + attribute, value, size);                                         \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }

TABLE_FUNCTIONS(cublasLtMatmulDesc)
TABLE_FUNCTIONS(cublasLtMatrixLayout)
TABLE_FUNCTIONS(cublasLtMatmulPreference)

size_t cublasLtGetVersion(void) {
    return 130000;
}

const char *cublasLtGetStatusString(cublasStatus_t status) {
    return "stand-in error";
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) {
    *handle = handle;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *handle, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
    int64_t *table = new_table(handle);
    table[TYPE] = compute;
    table[SCALE_TYPE] = scale;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *handle, cudaDataType_t type,
                                          uint64_t rows, uint64_t columns, int64_t leading) {
    int64_t *table = new_table(handle);
    table[TYPE] = type;
    table[ROWS] = (int64_t)rows;
    table[COLUMNS] = (int64_t)columns;
    table[LEADING] = leading;
    table[CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT] = 1;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *handle) {
    new_table(handle);
    return CUBLAS_STATUS_SUCCESS;
}

static int64_t work_per_clock(int64_t compute, int64_t type, bool tensor) {
    switch (type) {
    case CUDA_R_64F:
        return tensor ? 256 : 128;
    case CUDA_R_32F:
        return tensor && (compute == CUBLAS_COMPUTE_32F_FAST_TF32 || has_fault("always-tensor", 0))
                   ? 2048
                   : 256;
    case CUDA_R_16F:
    case CUDA_R_16BF:
        return tensor ? 4096 : 512;
    default:
        return 8192;
    }
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t *found, int *count) {
    bool tensor = get(preference, CUBLASLT_MATMUL_PREF_IMPL_MASK) &
                  CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK;
    if (element_bits(element_of(get(a, TYPE))) <= 8 && get(a, LEADING) % 16)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    for (*count = 0; *count < wanted && *count < ALGORITHMS; ++*count)
        found[*count] = (cublasLtMatmulHeuristicResult_t){
            {{(uint64_t)work_per_clock(get(operation, TYPE), get(a, TYPE),
                                       tensor || has_fault("always-tensor", 0)),
              *count == FASTEST, (uint64_t)*count}}};
    return CUBLAS_STATUS_SUCCESS;
}

static struct operand operand_of(const void *data, const void *layout, int64_t transposed) {
    return (struct operand){(void *)data, get(layout, TYPE), get(layout, LEADING),
                            get(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET), transposed};
}

static double efficiency_of(const cublasLtMatmulAlgo_t *algorithm) {
    if (has_fault("all-choices-poor", 0))
        return 1e-6 / (double)(1 + algorithm->data[2]);
    return algorithm->data[1] ? 0.95 : has_fault("poor-first-choice", 0) ? 1e-6 : 0.9;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void *alpha, const void *a, cublasLtMatrixLayout_t a_layout,
                              const void *b, cublasLtMatrixLayout_t b_layout, const void *beta,
                              const void *c, cublasLtMatrixLayout_t c_layout, void *d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
    enum element scale = element_of(get(operation, SCALE_TYPE));
    int64_t transpose_a = get(operation, CUBLASLT_MATMUL_DESC_TRANSA);
    if (element_load(scale, alpha, 0) != 1)
        return CUBLAS_STATUS_INVALID_VALUE;
    multiply(stream,
             &(struct product){operand_of(a, a_layout, transpose_a),
                               operand_of(b, b_layout, get(operation, CUBLASLT_MATMUL_DESC_TRANSB)),
                               operand_of(d, d_layout, false), get(d_layout, ROWS),
                               get(d_layout, COLUMNS), get(a_layout, transpose_a ? ROWS : COLUMNS),
                               get(d_layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT),
                               element_load(scale, beta, 0),
                               (double)algorithm->data[0] * efficiency_of(algorithm)});
    if (has_fault("all-choices-poor", 0) && algorithm->data[2] == ALGORITHMS - 1)
        *(unsigned char *)d ^= 1; // it sums in another order
    return CUBLAS_STATUS_SUCCESS;
}
