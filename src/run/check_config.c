#include "run/check_config.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "bench/gpu/convolution_case.h"
#include "bench/gpu/gemm_engine.h"

const char *const level_names[] = {"quick", "standard", "deep", NULL};

// Sizes follow the smallest GPU, so that every GPU does the same work.
struct sizes {
    struct arena *arena;
    enum level level;
    size_t gpu_bytes;
    long side; // of a matrix
    double burn_seconds;
};

static size_t power_of_two_within(size_t limit) {
    size_t power = 1;
    while (power * 2 <= limit)
        power *= 2;
    return power;
}

static const char *narrow_gemm(const struct sizes *sizes) {
    return arena_printf(sizes->arena, "in_types: [%s], shapes: ['%ld,%ld,%ld']",
                        sizes->level == LEVEL_QUICK ? "bf16" : "bf16, fp8e4m3, fp4e2m1",
                        sizes->side, sizes->side, sizes->side);
}

static const char *wide_gemm(const struct sizes *sizes) {
    return arena_printf(
        sizes->arena,
        "precision: [fp32, fp64_tc, tf32_tc, fp16_tc, int8_tc], m: %ld, n: %ld, k: %ld",
        sizes->side, sizes->side, sizes->side / 2);
}

static const char *convolutions(const struct sizes *sizes) {
    struct layer layer = {sizes->side / 16, sizes->side / 16, 3};
    text_list cases = {0};
    for (enum convolution_role result = 0; result < ROLES; result++)
        LIST_ADD(sizes->arena, cases, convolution_case_text(sizes->arena, layer, result, true, 1));
    return arena_printf(sizes->arena, "config_json_str: [%s]",
                        text_join(sizes->arena, &cases, ", "));
}

static const char *batched_call(const struct sizes *sizes) {
    return arena_printf(sizes->arena,
                        "config_json_str: {name: cublasGemmStridedBatchedEx, m: %ld, n: %ld, k: "
                        "128, transa: 1, transb: 0, batchCount: 16, datatype: half}",
                        sizes->side / 4, sizes->side / 4);
}

static const char *stream(const struct sizes *sizes) {
    size_t wanted = (size_t)(sizes->level == LEVEL_QUICK ? 1 : 4) << 30;
    return arena_printf(sizes->arena, "size: %zu",
                        MIN(wanted, power_of_two_within(sizes->gpu_bytes / 8)));
}

static const char *all_host_copies(const struct sizes *sizes) {
    return arena_printf(
        sizes->arena,
        "test_cases: [host_to_all_memcpy_ce, all_to_host_memcpy_ce], buffer_size: %zu",
        MAX(MIN(64, sizes->gpu_bytes >> 26), 1));
}

static const char *peer_copies(const struct sizes *sizes) {
    return arena_printf(sizes->arena, "mem_type: [dtod], copy_type: [dma], size: %zu",
                        MIN((size_t)256 << 20, power_of_two_within(sizes->gpu_bytes / 32)));
}

static const char *memory_passes(const struct sizes *sizes) {
    return sizes->level == LEVEL_DEEP ? "passes: 64" : "passes: 1";
}

static const char *steady_burn(const struct sizes *sizes) {
    return arena_printf(sizes->arena, "time: %g",
                        sizes->burn_seconds * (sizes->level == LEVEL_DEEP ? 0.8 : 1));
}

static const char *swinging_burn(const struct sizes *sizes) {
    return arena_printf(sizes->arena, "time: %g, swing: 2", sizes->burn_seconds * 0.2);
}

enum spread { EACH_GPU, EACH_GPU_IN_TURN, GPUS_TOGETHER, ALL_GPUS, EACH_NUMA_NODE, ONCE };

static const char *const modes[] = {"for_each: gpu",       "for_each: gpu, parallel: false",
                                    "for_each: gpu-set",   "for_each: gpu-set",
                                    "for_each: numa-node", "proc_num: 1"};

// Tests of one GPU come first, so that a GPU that hangs is left out of the tests of several.
// docs/method.md gives the source of the two figures.
static const struct test {
    const char *key;
    enum spread spread;
    enum level least_level;
    double finds;   // percent of nodes; 0 when unknown
    double seconds; // on one GPU or NUMA node; for all GPUs, on each of eight
    const char *fixed_parameters;
    const char *(*sized_parameters)(const struct sizes *sizes);
} tests[] = {
    // No verdict on a GPU is given without this one.
    {"gpu-cores", EACH_GPU, LEVEL_QUICK, HUGE_VAL, 0.7},
    {"gpu-stream", EACH_GPU, LEVEL_QUICK, 0.1, 0.8, NULL, stream},
    {"gpu-memtest", EACH_GPU, LEVEL_STANDARD, 0.1, 1, NULL, memory_passes},
    {"cublaslt-gemm", EACH_GPU, LEVEL_QUICK, 0.23, 0.7, NULL, narrow_gemm},
    {"gemm-flops", EACH_GPU, LEVEL_STANDARD, 0, 1.8, NULL, wide_gemm},
    {"cublas-function", EACH_GPU, LEVEL_STANDARD, 0, 0.7, NULL, batched_call},
    {"cudnn-function", EACH_GPU, LEVEL_STANDARD, 0, 1.4, NULL, convolutions},
    {"kernel-launch", EACH_GPU, LEVEL_STANDARD, 0, 0.7},
    {"mem-bw", EACH_GPU_IN_TURN, LEVEL_QUICK, 2.03, 0.6, "mem_type: [htod, dtoh]"},
    {"nvbandwidth", ALL_GPUS, LEVEL_STANDARD, 0, 1, NULL, all_host_copies},
    {"gpu-copy-bw", ALL_GPUS, LEVEL_QUICK, 0.30, 0.7, NULL, peer_copies},
    // Last of the GPUs' tests, since it leaves them hot.
    {"gpu-burn", GPUS_TOGETHER, LEVEL_STANDARD, 0.1, 0.7, NULL, steady_burn},
    {"gpu-burn:swing", GPUS_TOGETHER, LEVEL_DEEP, 0, 0.7, NULL, swinging_burn},
    {"cpu-stream", EACH_NUMA_NODE, LEVEL_STANDARD, 0, 1.6},
    {"cpu-memory-bw-latency", EACH_NUMA_NODE, LEVEL_STANDARD, 1.33, 0.8, "tests: [latency_matrix]"},
    {"cpu-hpl", EACH_NUMA_NODE, LEVEL_STANDARD, 0, 3},
    {"disk-benchmark", ONCE, LEVEL_DEEP, 0, 4, "block_devices: [/var/tmp]"},
};

struct choice {
    const struct test *test;
    double seconds;
};

static bool applies(const struct test *test, size_t gpus, enum level level) {
    if (test->spread <= ALL_GPUS)
        return gpus >= (test->spread == ALL_GPUS ? 2 : 1) && level >= test->least_level;
    return level >= test->least_level || (!gpus && text_equal(test->key, "cpu-stream"));
}

static double estimate(const struct test *test, const struct sizes *sizes, size_t gpus,
                       long effort) {
    if (test->spread == GPUS_TOGETHER)
        return sizes->burn_seconds + test->seconds * (double)gpus;
    // The driver starts contexts one at a time.
    double queueing = test->spread == EACH_GPU ? 0.1 * (double)(gpus - 1) : 0;
    bool in_turn = test->spread == EACH_GPU_IN_TURN || test->spread == ALL_GPUS;
    return test->seconds * (double)effort * (in_turn ? (double)gpus : 1) + queueing;
}

static int by_finds_per_second(const void *a, const void *b) {
    const struct choice *first = a, *second = b;
    double lead = first->test->finds / first->seconds - second->test->finds / second->seconds;
    return lead != 0 ? (lead < 0) - (lead > 0) : (int)(first->test - second->test);
}

static void write_test(FILE *out, const struct test *test, const struct sizes *sizes, long effort) {
    const char *parameters =
        test->sized_parameters ? test->sized_parameters(sizes) : test->fixed_parameters;
    fprintf(out, "    %s:\n      enable: true\n      modes: [{name: local, %s}]\n", test->key,
            modes[test->spread]);
    fprintf(out, "      parameters: {effort: %ld, %s}\n", effort, parameters ? parameters : "");
}

struct check_config check_config_make(struct arena *arena, const struct inventory *inventory,
                                      enum level level, double budget, double duration) {
    struct sizes sizes = {arena, level, (size_t)1 << 40};
    FOR_EACH (gpu, inventory->gpus)
        if (gpu->memory_bytes)
            sizes.gpu_bytes = MIN(sizes.gpu_bytes, gpu->memory_bytes);
    sizes.side = gemm_side_within(8192, sizes.gpu_bytes / 2);
    long effort = level == LEVEL_DEEP ? 10 : 1;
    // Smaller products are quicker, so a shorter time checks as many.
    sizes.burn_seconds =
        duration > 0 ? fmax(duration, 0.1)
                     : (level == LEVEL_DEEP ? 300 : 5) * fmax((double)sizes.side / 8192, 0.01);

    LIST(struct choice) choices = {0};
    for (const struct test *test = tests; test < tests + COUNT_OF(tests); test++)
        if (applies(test, inventory->gpus.count,
                    duration > 0 && test->spread == GPUS_TOGETHER ? MAX(level, LEVEL_STANDARD)
                                                                  : level))
            LIST_ADD(arena, choices,
                     (struct choice){test, estimate(test, &sizes, inventory->gpus.count, effort)});
    if (budget > 0 && choices.count)
        qsort(choices.items, choices.count, sizeof *choices.items, by_finds_per_second);

    struct check_config config = {.least_budget = choices.count ? choices.items->seconds : 0};
    bool budget_too_small = budget > 0 && budget < config.least_budget;
    struct text_stream text;
    FILE *out = text_stream_open(&text);
    fprintf(out,
            "version: v0.12\nsuperbench:\n  monitor: {enable: true, sample_interval: %.0f}\n  "
            "benchmarks:\n",
            ceil(sizes.burn_seconds / 2000));
    double left = budget > 0 ? budget : HUGE_VAL;
    FOR_EACH (choice, choices) {
        LIST_ADD(arena, config.wanted, choice->test->key);
        if (choice->seconds > left || budget_too_small)
            continue;
        left -= choice->seconds;
        LIST_ADD(arena, config.affordable, choice->test->key);
        write_test(out, choice->test, &sizes, effort);
    }
    config.text = text_stream_close(&text, arena);
    return config;
}
