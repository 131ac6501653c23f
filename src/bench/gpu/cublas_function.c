#include "base/text.h"
#include "bench/gpu/function_case.h"
#include "bench/gpu/gemm_engine.h"

struct parameters {
    struct function_parameters shared;
    double eps;
    bool correctness, random_data;
};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    FUNCTION_OPTIONS("Untimed calls; unset, until the readings settle"),
    {PARAMETER(correctness), "Also report the check, which always runs, as metrics"},
    {PARAMETER(eps), "Also allow an error of this times k, as a share of the right value"},
    {PARAMETER(random_data), "No effect: the inputs are always random"},
    {0},
};

enum { TIME, CORRECTNESS, ERROR_RATE };

static const struct metric metrics[] = {
    [TIME] = {"name_<function>_<keys>_time", "us", BETTER_LOWER, RESOURCE_LIBRARY_CALL,
              "Device time of one call"},
    [CORRECTNESS] = {"name_<function>_<keys>_correctness", "1 or 0", BETTER_HIGHER, RESOURCE_NONE,
                     "Whether the output was right"},
    [ERROR_RATE] = {"name_<function>_<keys>_error_rate", "share", BETTER_LOWER, RESOURCE_NONE,
                    "Wrong elements among those recomputed"},
    {0},
};

struct blas_case {
    const char *name, *datatype;
    long m, n, k, transa, transb, batchCount, use_tensor_core;
};

// In the order of `enum gemm_call`, from GEMM_SINGLE on.
static const char *const functions[] = {
    "cublasSgemm",  "cublasSgemmStridedBatched",  "cublasCgemm", "cublasCgemm3mStridedBatched",
    "cublasGemmEx", "cublasGemmStridedBatchedEx", NULL};

#define KEY(field) OPTION(struct blas_case, field)

static const struct option_spec keys[] = {
    {KEY(name), .choices = functions},
    {KEY(m), .least = 1, .most = INT32_MAX},
    {KEY(n), .least = 1, .most = INT32_MAX},
    {KEY(k), .least = 1, .most = INT32_MAX},
    {KEY(transa), .most = 1},
    {KEY(transb), .most = 1},
    {KEY(batchCount), .initial = "1", .least = 1, .most = INT32_MAX},
    {KEY(datatype), .initial = "float", .choices = CHOICES("float", "half")},
    {KEY(use_tensor_core), .initial = "0", .most = 1},
    {0},
};

#define CASE(name, m, n, k, transa, transb, more)                                                  \
    "{name: cublas" #name ", m: " #m ", n: " #n ", k: " #k ", transa: " #transa                    \
    ", transb: " #transb more "}"
#define BATCH(count) ", batchCount: " #count
#define MIXED(type, tensor) ", datatype: " #type ", use_tensor_core: " tensor

static const char *const default_cases[] = {
    CASE(Cgemm, 512, 512, 32, 1, 0, ""),
    CASE(Cgemm, 2048, 512, 32, 1, 0, ""),
    CASE(Cgemm, 512, 2048, 32, 1, 0, ""),
    CASE(Cgemm, 640, 1280, 32, 1, 0, ""),
    CASE(Cgemm, 896, 1792, 32, 1, 0, ""),
    CASE(Cgemm3mStridedBatched, 64, 32, 3, 0, 1, BATCH(544)),
    CASE(Cgemm3mStridedBatched, 64, 32, 64, 1, 0, BATCH(544)),
    CASE(Cgemm3mStridedBatched, 128, 32, 128, 0, 1, BATCH(544)),
    CASE(Cgemm3mStridedBatched, 128, 32, 64, 0, 1, BATCH(544)),
    CASE(Cgemm3mStridedBatched, 64, 32, 128, 0, 1, BATCH(544)),
    CASE(GemmStridedBatchedEx, 224, 224, 64, 0, 0, MIXED(half, "true") BATCH(160)),
    CASE(GemmStridedBatchedEx, 64, 224, 224, 0, 0, MIXED(half, "true") BATCH(160)),
    CASE(GemmEx, 4000, 224, 1000, 0, 0, MIXED(float, "false")),
    CASE(GemmEx, 4000, 224, 1000, 1, 0, MIXED(half, "true")),
    CASE(GemmEx, 1000, 224, 4000, 0, 0, MIXED(half, "false")),
    CASE(GemmEx, 1000, 224, 4000, 0, 0, MIXED(float, "false")),
    CASE(Sgemm, 1024, 7168, 1024, 1, 0, ""),
    CASE(SgemmStridedBatched, 64, 224, 224, 0, 0, BATCH(512)),
    CASE(SgemmStridedBatched, 64, 224, 224, 0, 0, BATCH(160)),
    NULL,
};

// Sets the test's problem and names; its metric's name still lacks the last word.
static bool read_case(struct arena *arena, const char *text, struct gemm_test *test,
                      struct error *error) {
    struct blas_case c = {0};
    test->metric_name = function_case_read(arena, text, keys, &c, error);
    if (!test->metric_name)
        return false;
    enum gemm_call call = GEMM_SINGLE + (unsigned)option_choice(functions, c.name);
    bool mixed = call >= GEMM_MIXED, half = text_equal(c.datatype, "half");
    if (half && !mixed)
        return REFUSE(error, "%s has no half type", c.name);
    if (c.batchCount > 1 && !strstr(c.name, "Batched"))
        return REFUSE(error, "%s takes no batchCount", c.name);
    enum element type = half ? ELEMENT_FP16 : ELEMENT_FP32;
    test->problem =
        (struct gemm_problem){half                         ? MATH_TENSOR_FP16
                              : mixed && c.use_tensor_core ? MATH_TENSOR_TF32
                                                           : MATH_FP32,
                              type,
                              type,
                              type,
                              c.m,
                              c.n,
                              c.k,
                              c.batchCount,
                              c.transa,
                              c.transb,
                              call,
                              .accumulates = call == GEMM_SINGLE || call == GEMM_SINGLE_BATCHED ||
                                             call == GEMM_MIXED_BATCHED,
                              .asks_for_tensor = c.use_tensor_core};
    test->what = arena_printf(arena, "%s %s%s%s", c.name, gemm_size_text(arena, c.m, c.n, c.k),
                              c.batchCount > 1 ? arena_printf(arena, " x%ld", c.batchCount) : "",
                              half ? " half" : "");
    return true;
}

static bool validate(struct arena *arena, const void *values, struct error *error) {
    const struct function_parameters *parameters = values;
    FOR_EACH (text, parameters->config_json_str)
        if (!read_case(arena, *text, &(struct gemm_test){0}, error))
            return FAIL_WITHIN(error, "config_json_str, case %td",
                               text - parameters->config_json_str.items + 1);
    return true;
}

static bool run_cublas_function(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    const struct function_parameters *shared = &parameters->shared;
    text_list cases =
        shared->config_json_str.count ? shared->config_json_str : text_list_of(default_cases);
    FOR_EACH (text, cases) {
        struct gemm_test test = {
            .metric = &metrics[TIME],
            .scale = 1e6,
            .counts = {shared->num_warmup, -1, shared->num_in_step, shared->num_steps},
            .seed = (uint64_t)shared->random_seed};
        if (!read_case(run->arena, *text, &test, run->error))
            return false;
        const char *name = test.metric_name;
        test.metric_name = arena_printf(run->arena, "%s_time", name);
        test.extra_tolerance = fmax(parameters->eps, 0) * (double)test.problem.k;
        bool right = gemm_engine_run(run, &test);
        if (parameters->correctness && (right || run->error->kind == ERROR_WRONG_DATA)) {
            bench_report(run, bench_value(run, &metrics[CORRECTNESS], right), "%s_correctness",
                         name);
            bench_report(run, bench_value(run, &metrics[ERROR_RATE], test.wrong_share),
                         "%s_error_rate", name);
        }
    }
    return true;
}

const struct benchmark cublas_function_benchmark = {
    .name = "cublas-function",
    .summary = "The time of single cuBLAS calls of the sizes that models make",
    .method =
        "A case has `name` (cublasSgemm, cublasCgemm, cublasGemmEx, cublasSgemmStridedBatched, "
        "cublasCgemm3mStridedBatched or cublasGemmStridedBatchedEx), `m`, `n`, `k`, `transa` and "
        "`transb`, and may have `batchCount`, `datatype` (float or half) and `use_tensor_core`. "
        "The calls are replayed from a graph, so the time is the GPU's and not the host's. "
        "Verified as in "
        "cublaslt-gemm.",
    .needs = NEEDS_ONE_GPU,
    .library = GPU_LIBRARY_BLAS,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .validate = validate,
    .run = run_cublas_function,
};
