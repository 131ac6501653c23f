#include "bench/foreign.h"
#include "bench/gpu/burn.h"

#define METRICS(...)                                                                               \
    .metrics = (const struct metric[]) {                                                           \
        __VA_ARGS__, {                                                                             \
            0                                                                                      \
        }                                                                                          \
    }
#define RATE(name, unit, resource)                                                                 \
    { name, unit, BETTER_HIGHER, RESOURCE_##resource }
#define TIME(name, unit, resource)                                                                 \
    { name, unit, BETTER_LOWER, RESOURCE_##resource }

static const struct metric collective_metrics[] = {
    RATE("<any>_<busbw|algbw>", "GB/s", COLLECTIVE), TIME("<any>_time", "us", COLLECTIVE), {0}};

const struct benchmark foreign_benchmarks[] = {
    {"sustained", .needs = NEEDS_ALL_GPUS, .metrics = gpu_burn_metrics},
    {"hipblaslt-gemm", .needs = NEEDS_ONE_GPU, METRICS(RATE("<any>_flops", "TFLOPS", MATRIX))},
    {"ib-loopback", METRICS(RATE("ib_<write|read|send>_bw_<bytes>", "GB/s", NIC))},
    {"ib-traffic", METRICS(RATE("ib_<write|read|send>_bw_<bytes>", "GB/s", NIC))},
    {"monitor", .needs = NEEDS_ONE_GPU,
     METRICS(TIME("gpu_uncorrected_ecc", "errors", NONE), TIME("<any>", "", NONE))},
    {"nccl-bw", .metrics = collective_metrics},
    {"rccl-bw", .metrics = collective_metrics},
    {"ort-inference", .needs = NEEDS_ONE_GPU, METRICS(TIME("<any>", "ms", LIBRARY))},
    {"tensorrt-inference", .needs = NEEDS_ONE_GPU, METRICS(TIME("<any>", "ms", LIBRARY))},
    {NULL, METRICS(RATE("<type>_<train|inference>_throughput", "samples/s", MODEL),
                   TIME("<type>_<train|inference>_step_time", "ms", MODEL))},
};
