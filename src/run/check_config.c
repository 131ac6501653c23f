#include "run/check_config.h"

#include <sys/param.h>

#include "base/text.h"

const char *const level_names[] = {"quick", "standard", "deep", NULL};

// Sizes follow the smallest GPU, so that every GPU does the same work.
struct sizes {
    enum level level;
    size_t gpu_bytes;
};

static size_t power_of_two_within(size_t limit) {
    size_t power = 1;
    while (power * 2 <= limit)
        power *= 2;
    return power;
}

static void gemm_parameters(FILE *out, const struct sizes *sizes) {
    size_t side = 8192;
    while (side > 16 && 3 * side * side * sizeof(double) > sizes->gpu_bytes / 4)
        side /= 2;
    fprintf(out, "in_types: [%s], shapes: ['%zu,%zu,%zu']",
            sizes->level == LEVEL_QUICK ? "bf16" : "fp64, fp32, fp16, bf16, fp8e4m3, fp4e2m1, int8",
            side, side, side);
}

static void stream_parameters(FILE *out, const struct sizes *sizes) {
    size_t wanted = (size_t)(sizes->level == LEVEL_QUICK ? 1 : 4) << 30;
    fprintf(out, "size: %zu", MIN(wanted, power_of_two_within(sizes->gpu_bytes / 8)));
}

static void host_copy_parameters(FILE *out, const struct sizes *sizes) {
    (void)sizes;
    fputs("mem_type: [htod, dtoh]", out);
}

static void peer_copy_parameters(FILE *out, const struct sizes *sizes) {
    fprintf(out, "mem_type: [dtod], copy_type: [dma], size: %zu",
            MIN((size_t)256 << 20, power_of_two_within(sizes->gpu_bytes / 32)));
}

// Tests of one GPU come first, so that a GPU that hangs is left out of the tests of several.
static const struct test {
    const char *key, *for_each;
    bool parallel; // host copies share switches and memory, so they take turns
    size_t least_gpus;
    enum level least_level;
    void (*write_parameters)(FILE *out, const struct sizes *sizes);
} tests[] = {
    {"gpu-cores", "gpu", true, 1, LEVEL_QUICK},
    {"gpu-stream", "gpu", true, 1, LEVEL_QUICK, stream_parameters},
    {"cublaslt-gemm", "gpu", true, 1, LEVEL_QUICK, gemm_parameters},
    {"kernel-launch", "gpu", true, 1, LEVEL_STANDARD},
    {"mem-bw", "gpu", false, 1, LEVEL_QUICK, host_copy_parameters},
    {"gpu-copy-bw", "gpu-set", false, 2, LEVEL_QUICK, peer_copy_parameters},
    {"cpu-stream", "numa-node", true, 0, LEVEL_STANDARD},
};

static void write_test(FILE *out, const struct test *test, const struct sizes *sizes) {
    fprintf(out, "    %s:\n      enable: true\n", test->key);
    fprintf(out, "      modes: [{name: local, for_each: %s, parallel: %s}]\n", test->for_each,
            test->parallel ? "true" : "false");
    fprintf(out, "      parameters: {effort: %d%s", sizes->level == LEVEL_DEEP ? 10 : 1,
            test->write_parameters ? ", " : "");
    if (test->write_parameters)
        test->write_parameters(out, sizes);
    fputs("}\n", out);
}

const char *check_config_text(struct arena *arena, const struct inventory *inventory,
                              enum level level) {
    struct sizes sizes = {level, (size_t)1 << 40};
    FOR_EACH (gpu, inventory->gpus)
        if (gpu->memory_bytes)
            sizes.gpu_bytes = MIN(sizes.gpu_bytes, gpu->memory_bytes);
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    fputs("version: v0.12\nsuperbench:\n  benchmarks:\n", out);
    size_t gpus = inventory->gpus.count;
    for (const struct test *test = tests; test < tests + COUNT_OF(tests); test++)
        if (gpus >= test->least_gpus && (level >= test->least_level || !gpus))
            write_test(out, test, &sizes);
    return text_stream_close(&stream, arena);
}
