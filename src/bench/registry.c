#include "bench/benchmark.h"

// In order of the benchmarks' names.
#define BENCHMARKS(X)                                                                              \
    X(cpu_stream)                                                                                  \
    X(cublaslt_gemm)                                                                               \
    X(gpu_copy_bw)                                                                                 \
    X(gpu_cores)                                                                                   \
    X(gpu_stream)                                                                                  \
    X(kernel_launch)                                                                               \
    X(mem_bw)

#define DECLARE(name) extern const struct benchmark name##_benchmark;
#define ADDRESS(name) &name##_benchmark,

BENCHMARKS(DECLARE)

const struct benchmark *const benchmarks[] = {BENCHMARKS(ADDRESS) NULL};
