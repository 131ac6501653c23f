#include <sys/param.h>

#include "base/text.h"
#include "bench/gpu/convolution_case.h"
#include "bench/gpu/function_case.h"
#include "bench/gpu/verified_work.h"

struct parameters {
    struct function_parameters shared;
    bool enable_auto_algo;
};

static const struct option_spec options[] = {
    FUNCTION_OPTIONS("Untimed samples; unset, until the readings settle"),
    {OPTION(struct parameters, enable_auto_algo), "Try every algorithm and keep the fastest"},
    {0},
};

static const struct metric metrics[] = {
    {"name_<function>_<keys>_time", "us", BETTER_LOWER, RESOURCE_LIBRARY_CALL,
     "Device time of one call"},
    {0},
};

static bool validate(struct arena *arena, const void *values, struct error *error) {
    const struct function_parameters *parameters = values;
    FOR_EACH (text, parameters->config_json_str)
        if (!convolution_case_read(arena, *text, &(struct convolution_case){0}, error))
            return FAIL_WITHIN(error, "config_json_str, case %td",
                               text - parameters->config_json_str.items + 1);
    return true;
}

// From its first element to its last.
static double span_of(const struct tensor *tensor) {
    double span = 1;
    for (int i = 0; i < TENSOR_RANK; i++)
        span += (double)(tensor->sizes[i] - 1) * (double)tensor->strides[i];
    return span;
}

static long count_of(const struct tensor *tensor) {
    long count = 1;
    for (int i = 0; i < TENSOR_RANK; i++)
        count *= tensor->sizes[i];
    return count;
}

static bool make_tensors(struct bench_run *run, struct arena *scope,
                         struct convolution *convolution) {
    const struct function_parameters *parameters = run->parameters;
    struct convolution_tensors *all = &convolution->tensors;
    double bytes[ROLES], total = 0;
    size_t usable = 0;
    for (enum convolution_role role = 0; role < ROLES; role++)
        total += bytes[role] = element_array_bytes(all->type, span_of(&all->of[role]));
    if (!gpu_usable_bytes(convolution->gpu, &usable, run->error))
        return false;
    if (total > (double)usable) {
        double per_image = (total - bytes[ROLE_FILTER]) / (double)all->of[ROLE_INPUT].sizes[0];
        double images = floor(((double)usable - bytes[ROLE_FILTER]) / per_image);
        return REFUSE(run->error, "the tensors take %s, and the GPU has %s to give; %s would fit",
                      text_of_bytes(total).text, text_of_bytes((double)usable).text,
                      images >= 1 ? arena_printf(scope, "a batch of %.0f", images) : "no batch");
    }
    for (enum convolution_role role = 0; role < ROLES; role++) {
        uint64_t seed =
            role == all->result ? 0 : (uint64_t)parameters->random_seed * ROLES + role + 1;
        all->of[role].data =
            element_array(run, scope, convolution->gpu, all->type, span_of(&all->of[role]), seed);
        if (!all->of[role].data)
            return false;
    }
    return true;
}

static struct check_convolution_arguments describe_check(const struct convolution *convolution) {
    const struct convolution_tensors *all = &convolution->tensors;
    const struct tensor *result = &all->of[all->result], *filter = &all->of[ROLE_FILTER];
    long terms = all->result == ROLE_FILTER ? count_of(&all->of[ROLE_OUTPUT]) / filter->sizes[0]
                                            : count_of(filter) / result->sizes[1];
    // cuDNN may round FP32 inputs to TF32.
    struct tolerance tolerance = tolerance_for(
        convolution->sum_type == ELEMENT_FP16 ? MATH_FP16 : MATH_TENSOR_TF32, all->type, terms);

    return (struct check_convolution_arguments){
        convolution->gpu->tally, *all, (uint64_t)MIN(count_of(result), MOST_CHECKED_SAMPLES),
        tolerance};
}

struct check {
    struct check_convolution_arguments arguments;
    const struct verified_work *verified;
};

static bool enqueue_check(struct gpu_queue *queue, void *state, struct error *error) {
    const struct check *check = state;
    struct check_convolution_arguments arguments = check->arguments;
    if (check->verified->chosen->transforms)
        arguments.tolerance.noise += 0x1p-4;
    return queue->gpu->backend->launch(queue, KERNEL_check_convolution,
                                       gpu_size_for(arguments.samples, 32), &arguments, error);
}

static bool measure_case(struct bench_run *run, struct arena *scope, void *state) {
    const struct parameters *parameters = run->parameters;
    const struct function_parameters *shared = &parameters->shared;
    struct convolution_case *test = state;
    struct convolution *convolution = &test->convolution;
    struct gpu *gpu = convolution->gpu = &run->gpus.items->device;
    if (parameters->enable_auto_algo)
        convolution->algorithm = EVERY_ALGORITHM;
    bench_ask_patience(run, 16); // cuDNN loads its engines only now
    if (!make_tensors(run, scope, convolution) ||
        !gpu->backend->prepare_convolution(scope, convolution, run->error))
        return false;
    struct check check = {describe_check(convolution)};
    const struct tensor *result = &convolution->tensors.of[convolution->tensors.result];
    long warmup = shared->num_warmup * (shared->num_warmup > 0 ? MAX(shared->num_in_step, 1) : 1);
    struct verified_work verified = {
        gpu,
        convolution->algorithms,
        .always_search = true,
        .least_warmup = 0.25,
        .counts = {warmup, -1, shared->num_in_step, shared->num_steps},
        .search_counts = FREE_LOOP_COUNTS,
        .check_samples = {enqueue_check, &check},
        .out = result->data,
        .out_bytes = (size_t)element_array_bytes(convolution->tensors.type, span_of(result))};
    check.verified = &verified;
    if (!verified_work_measure(run, scope, &verified))
        return false;
    struct reading reading = bench_reading(run, metrics, &verified.measurement, 1e6);
    reading.remark = verified.chosen->remark;
    bench_report(run, reading, "%s", test->metric_name);
    return true;
}

static bool run_case(struct bench_run *run, struct arena *scope, void *state) {
    if (measure_case(run, scope, state))
        return true;
    gpu_wait(&run->gpus.items->device.queue, run->error); // the GPU's own error, if it has one
    return false;
}

static bool run_cudnn_function(struct bench_run *run) {
    const struct function_parameters *parameters = run->parameters;
    text_list cases = parameters->config_json_str.count ? parameters->config_json_str
                                                        : convolution_default_cases(run->arena);
    FOR_EACH (text, cases) {
        struct convolution_case test;
        if (!convolution_case_read(run->arena, *text, &test, run->error))
            return false;
        bench_case(run, (struct subject){test.what, run->gpus.items->part}, run_case, &test);
    }
    return true;
}

const struct benchmark cudnn_function_benchmark = {
    .name = "cudnn-function",
    .summary = "The time of cuDNN's convolutions and their gradients",
    .method =
        "A case has `name` (cudnnConvolutionForward, cudnnConvolutionBackwardData or "
        "cudnnConvolutionBackwardFilter), `algo`, `arrayLength` (2 or 3), `inputType` and "
        "`convType` (0 float, 2 half), `mode`, `tensorOp`, `inputDims`, `inputStride`, "
        "`filterDims`, `outputDims`, `outputStride`, `padA`, `filterStrideA` and `dilationA`. Up "
        "to 16,384 elements of the result are recomputed from the definition, and all must repeat "
        "bit for bit unless the algorithm sums with atomics. Where cuDNN lacks fused Winograd, as "
        "from Hopper on, the unfused form runs and the reading's remark says so.",
    .needs = NEEDS_ONE_GPU,
    .library = GPU_LIBRARY_CONVOLUTION,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .validate = validate,
    .run = run_cudnn_function,
};
