#include <sys/param.h>

#include "bench/gpu/gemm_engine.h"
#include "bench/gpu/shapes.h"

struct parameters {
    text_list shapes, in_types, profiling_metrics;
    const char *batch;
    long num_warmup, num_steps, num_warmup_autotune, num_steps_autotune;
    bool enable_autotune, enable_ncu_profiling;
};

static const char *const type_names[] = {"fp64",    "fp32",    "fp16", "bf16", "fp8e4m3",
                                         "fp8e5m2", "fp4e2m1", "int8", NULL};

// In the order of `type_names`. Without tensor cores for the type, `plain_math` serves.
static const struct gemm_type {
    const char *label;
    enum gpu_math math, plain_math;
    enum element a, b, out;
} types[] = {
    {"FP64", MATH_TENSOR_FP64, MATH_FP64, ELEMENT_FP64, ELEMENT_FP64, ELEMENT_FP64},
    {"TF32", MATH_TENSOR_TF32, MATH_FP32, ELEMENT_FP32, ELEMENT_FP32, ELEMENT_FP32},
    {"FP16", MATH_TENSOR_FP16, MATH_TENSOR_FP16, ELEMENT_FP16, ELEMENT_FP16, ELEMENT_FP16},
    {"BF16", MATH_TENSOR_BF16, MATH_TENSOR_BF16, ELEMENT_BF16, ELEMENT_BF16, ELEMENT_BF16},
    {"FP8", MATH_TENSOR_FP8, MATH_TENSOR_FP8, ELEMENT_FP8_E4M3, ELEMENT_FP8_E4M3, ELEMENT_FP16},
    {"FP8 E5M2", MATH_TENSOR_FP8, MATH_TENSOR_FP8, ELEMENT_FP8_E5M2, ELEMENT_FP8_E4M3,
     ELEMENT_FP16},
    {"FP4", MATH_TENSOR_FP4, MATH_TENSOR_FP4, ELEMENT_FP4_E2M1, ELEMENT_FP4_E2M1, ELEMENT_BF16},
    {"INT8", MATH_TENSOR_INT8, MATH_TENSOR_INT8, ELEMENT_INT8, ELEMENT_INT8, ELEMENT_INT32},
};

static bool check_shape(const char *value, struct error *error) {
    struct arena scope = {0};
    bool valid = shapes_expand(&scope, value, &(shape_list){0}, error);
    arena_release(&scope);
    return valid;
}

static bool check_batch(const char *value, struct error *error) {
    struct arena scope = {0};
    bool valid = range_expand(&scope, value, 0, &(integer_list){0}, error);
    arena_release(&scope);
    return valid;
}

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(shapes),
     "Each is m,n,k; a size may be start:stop[:step], where a step F multiplies and +D adds",
     "2048,2048,2048 4096,4096,4096 8192,8192,8192", .check = check_shape},
    {PARAMETER(batch), "Products in a batch, or a range; 0 for no batch", "0",
     .check = check_batch},
    {PARAMETER(in_types), "Input types; fp32 uses TF32 where the GPU has it", "fp8e4m3",
     .choices = type_names},
    {PARAMETER(num_warmup), "Untimed products; unset, until the readings settle"},
    {PARAMETER(num_steps), "Timed products; unset, until the reading is precise", .least = 1},
    {PARAMETER(enable_autotune),
     "Always try the library's eight best guesses, and keep the fastest"},
    {PARAMETER(num_warmup_autotune), "Untimed products in each trial"},
    {PARAMETER(num_steps_autotune), "Timed products in each trial", .least = 1},
    {PARAMETER(enable_ncu_profiling), "Refused: name the profiler in the mode's prefix"},
    {PARAMETER(profiling_metrics), "No effect"},
    {0},
};

static const struct metric metrics[] = {
    {"<type>_<batch>_<m>_<n>_<k>_flops", "TFLOPS", BETTER_HIGHER, RESOURCE_MATRIX,
     "m x n x (2k - 1) operations for each product"},
    {0},
};

static bool expand(struct arena *arena, const struct parameters *parameters, integer_list *batches,
                   shape_list *shapes, struct error *error) {
    FOR_EACH (text, parameters->shapes)
        if (!shapes_expand(arena, *text, shapes, error))
            return false;
    return range_expand(arena, parameters->batch, 0, batches, error);
}

static bool validate(struct arena *arena, const void *values, struct error *error) {
    const struct parameters *parameters = values;
    if (parameters->enable_ncu_profiling)
        return REFUSE(error, "enable_ncu_profiling is not supported; to profile a run, put ncu and "
                             "its flags in the mode's prefix");
    return expand(arena, parameters, &(integer_list){0}, &(shape_list){0}, error);
}

static void run_shape(struct bench_run *run, const char *type_name, long batch,
                      const struct shape *shape) {
    const struct parameters *parameters = run->parameters;
    const struct gemm_type *type = &types[option_choice(type_names, type_name)];
    bool has_tensor = gpu_has_math(&run->gpus.items->device, type->math);
    const char *size = gemm_size_text(run->arena, shape->m, shape->n, shape->k);
    struct gemm_test test = {
        .what =
            arena_printf(run->arena, "%s GEMM %s",
                         !has_tensor && type->plain_math == MATH_FP32 ? "FP32" : type->label, size),
        .metric_name = arena_printf(run->arena, "%s_%ld_%ld_%ld_%ld_flops", type_name, batch,
                                    shape->m, shape->n, shape->k),
        .metric = metrics,
        .per_tera = 1,
        .problem = {has_tensor ? type->math : type->plain_math, type->a, type->b, type->out,
                    shape->m, shape->n, shape->k, MAX(batch, 1), .transpose_a = true},
        .counts = {parameters->num_warmup, parameters->num_steps, -1},
        .always_search = parameters->enable_autotune,
        .search_counts = {parameters->num_warmup_autotune, parameters->num_steps_autotune, -1}};
    test.scale = gemm_operations(&test.problem) * 1e-12;
    gemm_engine_run(run, &test);
}

static bool run_cublaslt_gemm(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    integer_list batches = {0};
    shape_list shapes = {0};
    if (!expand(run->arena, parameters, &batches, &shapes, run->error))
        return false;
    FOR_EACH (type, parameters->in_types)
        FOR_EACH (batch, batches)
            FOR_EACH (shape, shapes)
                run_shape(run, *type, *batch, shape);
    return true;
}

const struct benchmark cublaslt_gemm_benchmark = {
    .name = "cublaslt-gemm",
    .summary = "Matrix products through cuBLASLt, in every type that the GPU has",
    .method = "Multiplies random matrices, the first one transposed, at burst speed. FP8 writes "
              "FP16 with fast accumulation, FP4 writes BF16 and INT8 writes INT32. Up to 16,384 "
              "elements spread over the output are recomputed in double precision, and the whole "
              "output must repeat bit for bit. If the library's first choice of algorithm takes "
              "over 0.5 ms and reaches under 60% of the rated peak, its next seven are tried.",
    .needs = NEEDS_ONE_GPU,
    .library = GPU_LIBRARY_GEMM,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .validate = validate,
    .run = run_cublaslt_gemm,
};
