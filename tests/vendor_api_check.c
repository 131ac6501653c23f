// Holds assay's own declarations of the vendors' libraries against the vendors' headers.
// It passes by compiling.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // the oldest call serves most drivers
#include <stddef.h>
#include <stdint.h>

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>
#include <nvml.h>
#include <xlsxwriter.h>

#include "vendor/cublas_api.h"
#include "vendor/cuda_api.h"
#include "vendor/cudnn_api.h"
#include "vendor/nvml_api.h"
#include "vendor/xlsxwriter_api.h"

#define CONSTANT(name, value) _Static_assert((name) == (value), #name);
#define FUNCTION(result, name, parameters)                                                         \
    _Static_assert(_Generic(&name, result(*) parameters : 1, default : 0), #name);
#define OWN_FIELD(owner, type, name, dimension) type name dimension;
#define SAME_OFFSET(owner, type, name, dimension)                                                  \
    _Static_assert(offsetof(owner, name) == offsetof(struct own_##owner, name), #name);
#define STRUCTURE(name, FIELDS)                                                                    \
    struct own_##name {                                                                            \
        FIELDS(OWN_FIELD)                                                                          \
    };                                                                                             \
    _Static_assert(sizeof(name) == sizeof(struct own_##name), #name);                              \
    FIELDS(SAME_OFFSET)

CUDA_CONSTANTS(CONSTANT)
CUDA_FUNCTIONS(FUNCTION)

NVML_CONSTANTS(CONSTANT)
NVML_STRUCTURES(STRUCTURE)
NVML_FUNCTIONS(FUNCTION)
NVML_NEWER_FUNCTIONS(FUNCTION)

CUBLAS_CONSTANTS(CONSTANT)
CUBLAS_STRUCTURES(STRUCTURE)
CUBLASLT_FUNCTIONS(FUNCTION)
CUBLAS_FUNCTIONS(FUNCTION)

CUDNN_CONSTANTS(CONSTANT)
CUDNN_FUNCTIONS(FUNCTION)

XLSX_CONSTANTS(CONSTANT)
XLSX_FUNCTIONS(FUNCTION)
