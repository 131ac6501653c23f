#include "base/text.h"
#include "bench/gpu/gemm_engine.h"

struct parameters {
    text_list precision;
    long m, n, k, num_warmup;
};

static const char *const precisions[] = {"fp64",    "fp32",    "fp16",    "fp64_tc", "tf32_tc",
                                         "bf16_tc", "fp16_tc", "int8_tc", "int4_tc", NULL};

// In the order of `precisions`, of which the last has no product in any library.
static const struct {
    const char *label;
    enum gpu_math math;
    enum element in, out;
} types[] = {
    {"FP64 plain", MATH_FP64, ELEMENT_FP64, ELEMENT_FP64},
    {"FP32 plain", MATH_FP32, ELEMENT_FP32, ELEMENT_FP32},
    {"FP16 plain", MATH_FP16, ELEMENT_FP16, ELEMENT_FP16},
    {"FP64 tensor", MATH_TENSOR_FP64, ELEMENT_FP64, ELEMENT_FP64},
    {"TF32 tensor", MATH_TENSOR_TF32, ELEMENT_FP32, ELEMENT_FP32},
    {"BF16 tensor", MATH_TENSOR_BF16, ELEMENT_BF16, ELEMENT_BF16},
    {"FP16 tensor", MATH_TENSOR_FP16, ELEMENT_FP16, ELEMENT_FP16},
    {"INT8 tensor", MATH_TENSOR_INT8, ELEMENT_INT8, ELEMENT_INT32},
};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(precision), "Types to multiply in; unset, all that the GPU has",
     .choices = precisions},
    {PARAMETER(m), "Rows of the product; unset, 16384, or less where that is too large or too slow",
     .least = 1, .most = INT32_MAX},
    {PARAMETER(n), "Columns of the product; likewise", .least = 1, .most = INT32_MAX},
    {PARAMETER(k), "Terms in each sum; likewise", .least = 1, .most = INT32_MAX},
    {PARAMETER(num_warmup), "Untimed products; unset, until the readings settle"},
    {0},
};

enum { PLAIN, TENSOR, INTEGER };

static const struct metric metrics[] = {
    [PLAIN] = {"<fp64|fp32|fp16>_flops", "GFLOPS", BETTER_HIGHER, RESOURCE_LIBRARY,
               "On the ordinary cores"},
    [TENSOR] = {"<fp64|tf32|bf16|fp16>_tc_flops", "GFLOPS", BETTER_HIGHER, RESOURCE_MATRIX,
                "On the tensor cores"},
    [INTEGER] = {"<int8|int4>_tc_iops", "GIOPS", BETTER_HIGHER, RESOURCE_LIBRARY,
                 "On the tensor cores; int4 is always skipped"},
    {0},
};

// A graphics chip would take half a minute over one such product in FP64.
static long usual_side(const struct gpu *gpu, enum gpu_math math) {
    double rate = 1e12 * gpu_math_ceiling(&gpu->info, math, gpu->info.rated_mhz);
    long side = gemm_side_within(16384, gpu->info.memory_bytes);
    while (rate > 0 && 2 * pow((double)side, 3) > 1.5 * rate)
        side /= 2;
    return side;
}

static long given_or(long given, long usual) {
    return given != OPTION_UNSET ? given : usual;
}

static void run_type(struct bench_run *run, size_t index) {
    const struct parameters *parameters = run->parameters;
    const struct bench_gpu *gpu = run->gpus.items;
    if (index >= COUNT_OF(types)) {
        FAIL_AS(run->error, ERROR_UNSUPPORTED, "the matrix library has no product of this type");
        bench_record_error(run, (struct subject){"INT4 tensor GEMM", gpu->part});
        return;
    }
    enum gpu_math math = types[index].math;
    long side = usual_side(&gpu->device, math);
    long m = given_or(parameters->m, side), n = given_or(parameters->n, side),
         k = given_or(parameters->k, side);
    bool integer = math == MATH_TENSOR_INT8;
    struct gemm_test test = {
        .what = arena_printf(run->arena, "%s GEMM %s", types[index].label,
                             gemm_size_text(run->arena, m, n, k)),
        .metric_name =
            arena_printf(run->arena, "%s_%s", precisions[index], integer ? "iops" : "flops"),
        .metric = &metrics[integer                   ? INTEGER
                           : math < MATH_TENSOR_FP64 ? PLAIN
                                                     : TENSOR],
        .per_tera = 1000,
        // The layout in which each is fastest.
        .problem = {math, types[index].in, types[index].in, types[index].out, m, n, k, 1,
                    .transpose_a = math != MATH_FP32, .transpose_b = math == MATH_FP32},
        .counts = {parameters->num_warmup, -1, -1}};
    test.scale = gemm_operations(&test.problem) * 1e-9;
    gemm_engine_run(run, &test);
}

static bool run_gemm_flops(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    FOR_EACH (name, parameters->precision)
        run_type(run, (size_t)option_choice(precisions, *name));
    for (size_t i = 0; !parameters->precision.count && i < COUNT_OF(types); i++)
        if (gpu_has_math(&run->gpus.items->device, types[i].math))
            run_type(run, i);
    return true;
}

const struct benchmark gemm_flops_benchmark = {
    .name = "gemm-flops",
    .summary = "Peak matrix speed in each type, on the ordinary and on the tensor cores",
    .method = "Multiplies random matrices at burst speed, as cublaslt-gemm does. When k is a "
              "multiple of 8, `fp64` and `fp16` run assay's own kernels, which hold no matrix "
              "instruction. Otherwise, and for `fp32`, the library is told to keep off the tensor "
              "cores, and a reading above the ordinary cores' ceiling is thrown out.",
    .needs = NEEDS_ONE_GPU,
    .library = GPU_LIBRARY_GEMM,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_gemm_flops,
};
