#include "base/text.h"
#include "bench/gpu/gemm_engine.h"

struct parameters {
    long n, k, m, num_warmup, num_steps;
    text_list mode;
    const char *distributed_impl, *distributed_backend;
};

static bool check_mode(const char *value, struct error *error) {
    return text_equal(value, "nosharding") ||
           REFUSE(error, "%s shards over ranks, which this version cannot do", value);
}

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(n), "Rows of the product", "12288", .least = 1, .most = INT32_MAX},
    {PARAMETER(k), "Terms in each sum", "12288", .least = 1, .most = INT32_MAX},
    {PARAMETER(m), "Columns of the product", "16000", .least = 1, .most = INT32_MAX},
    {PARAMETER(mode), "Only nosharding runs", "nosharding",
     .choices = CHOICES("nosharding", "allreduce", "allgather"), .check = check_mode},
    {PARAMETER(num_warmup), "Untimed products; unset, until the readings settle"},
    {PARAMETER(num_steps), "Timed products; unset, until the reading is precise", .least = 1},
    {PARAMETER(distributed_impl), "No effect without sharding", "ddp"},
    {PARAMETER(distributed_backend), "No effect without sharding", "nccl"},
    {0},
};

static const struct metric metrics[] = {
    {"nosharding_time", "ms", BETTER_LOWER, RESOURCE_LIBRARY,
     "One product. The summary holds the slowest rank's; results.json has each",
     .reduces_to_max = true},
    {0},
};

static bool run_matmul(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    gemm_engine_run(
        run, &(struct gemm_test){.what = arena_printf(run->arena, "FP32 matmul %s",
                                                      gemm_size_text(run->arena, parameters->n,
                                                                     parameters->m, parameters->k)),
                                 .metric_name = metrics->name,
                                 .metric = metrics,
                                 .scale = 1e3,
                                 // A row-major n x m product is a column-major m x n one.
                                 .problem = {MATH_FP32, ELEMENT_FP32, ELEMENT_FP32, ELEMENT_FP32,
                                             parameters->m, parameters->n, parameters->k, 1,
                                             .call = GEMM_SINGLE},
                                 .counts = {parameters->num_warmup, parameters->num_steps, -1}});
    return true;
}

const struct benchmark matmul_benchmark = {
    .name = "pytorch-matmul",
    .summary = "The time of a large FP32 product, as torch.matmul computes it",
    .method = "Makes the cuBLAS call that PyTorch makes, without PyTorch, on random matrices; "
              "verified as in cublaslt-gemm. `matmul` names it too.",
    .needs = NEEDS_ONE_GPU,
    .library = GPU_LIBRARY_BLAS,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_matmul,
};
