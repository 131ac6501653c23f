#include "bench/benchmark.h"

// In order of the benchmarks' names.
// clang-format off
#define BENCHMARKS(X) \
    X(cpu_hpl) \
    X(cpu_memory) \
    X(cpu_stream) \
    X(cublas_function) \
    X(cublaslt_gemm) \
    X(cudnn_function) \
    X(disk) \
    X(gemm_flops) \
    X(gpu_burn) \
    X(gpu_copy_bw) \
    X(gpu_cores) \
    X(gpu_memtest) \
    X(gpu_stream) \
    X(kernel_launch) \
    X(mem_bw) \
    X(nvbandwidth) \
    X(matmul)
// clang-format on

#define DECLARE(name) extern const struct benchmark name##_benchmark;
#define ADDRESS(name) &name##_benchmark,

BENCHMARKS(DECLARE)

const struct benchmark *const benchmarks[] = {BENCHMARKS(ADDRESS) NULL};
