// Convolutions through cuDNN.
#include "vendor/cudnn.h"
#include "device/convolution.h"
#include "device/cuda/backend.h"

struct plan {
    struct convolution *convolution;
    cudnnHandle_t handle;
    cudnnTensorDescriptor_t input, output;
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t operation;
    void *workspace;
    size_t workspace_bytes;
};

struct algorithm {
    const struct plan *plan;
    int number;
};

// By the tensor that is computed. The unfused form of Winograd's method follows the fused one.
static const struct {
    int count, first_transform, winograd;
    unsigned varying; // a bit for each algorithm that sums with atomics
} families[ROLES] = {
    [ROLE_OUTPUT] = {CUDNN_CONVOLUTION_FWD_ALGO_COUNT, CUDNN_CONVOLUTION_FWD_ALGO_FFT,
                     CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD, 0},
    [ROLE_INPUT] = {CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT, CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT,
                    CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD,
                    1U << CUDNN_CONVOLUTION_BWD_DATA_ALGO_0},
    [ROLE_FILTER] = {CUDNN_CONVOLUTION_BWD_FILTER_ALGO_COUNT, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_FFT,
                     CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD,
                     1U << CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0 |
                         1U << CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3},
};

static void release(void *resource) {
    struct plan *plan = resource;
    if (plan->input)
        cudnn.cudnnDestroyTensorDescriptor(plan->input);
    if (plan->output)
        cudnn.cudnnDestroyTensorDescriptor(plan->output);
    if (plan->filter)
        cudnn.cudnnDestroyFilterDescriptor(plan->filter);
    if (plan->operation)
        cudnn.cudnnDestroyConvolutionDescriptor(plan->operation);
}

static cudnnDataType_t data_type(enum element type) {
    return type == ELEMENT_FP16 ? CUDNN_DATA_HALF : CUDNN_DATA_FLOAT;
}

static const int *narrowed(struct arena *scope, const int64_t *values, int count) {
    int *narrow = NEW_ARRAY(scope, int, (size_t)count);
    for (int i = 0; i < count; i++)
        narrow[i] = (int)values[i];
    return narrow;
}

static bool describe_tensor(struct arena *scope, const struct convolution *convolution,
                            enum convolution_role role, cudnnTensorDescriptor_t *descriptor,
                            struct error *error) {
    const struct tensor *tensor = &convolution->tensors.of[role];
    int rank = convolution->dimensions + 2;
    return CUDNN(error, cudnnCreateTensorDescriptor, descriptor) &&
           CUDNN(error, cudnnSetTensorNdDescriptor, *descriptor,
                 data_type(convolution->tensors.type), rank, narrowed(scope, tensor->sizes, rank),
                 narrowed(scope, tensor->strides, rank));
}

static bool describe(struct arena *scope, struct plan *plan, struct error *error) {
    const struct convolution *convolution = plan->convolution;
    const struct convolution_tensors *all = &convolution->tensors;
    int count = convolution->dimensions;
    return describe_tensor(scope, convolution, ROLE_INPUT, &plan->input, error) &&
           describe_tensor(scope, convolution, ROLE_OUTPUT, &plan->output, error) &&
           CUDNN(error, cudnnCreateFilterDescriptor, &plan->filter) &&
           CUDNN(error, cudnnSetFilterNdDescriptor, plan->filter, data_type(all->type),
                 CUDNN_TENSOR_NCHW, count + 2,
                 narrowed(scope, all->of[ROLE_FILTER].sizes, count + 2)) &&
           CUDNN(error, cudnnCreateConvolutionDescriptor, &plan->operation) &&
           CUDNN(error, cudnnSetConvolutionNdDescriptor, plan->operation, count,
                 narrowed(scope, all->padding, count), narrowed(scope, all->stride, count),
                 narrowed(scope, all->dilation, count),
                 all->flips_filter ? CUDNN_CONVOLUTION : CUDNN_CROSS_CORRELATION,
                 data_type(convolution->sum_type)) &&
           CUDNN(error, cudnnSetConvolutionMathType, plan->operation,
                 convolution->asks_for_tensor ? CUDNN_TENSOR_OP_MATH : CUDNN_DEFAULT_MATH);
}

static bool ask_workspace(const struct plan *plan, int number, size_t *bytes, struct error *error) {
    switch (plan->convolution->tensors.result) {
    case ROLE_OUTPUT:
        return CUDNN(error, cudnnGetConvolutionForwardWorkspaceSize, plan->handle, plan->input,
                     plan->filter, plan->operation, plan->output, number, bytes);
    case ROLE_INPUT:
        return CUDNN(error, cudnnGetConvolutionBackwardDataWorkspaceSize, plan->handle,
                     plan->filter, plan->output, plan->operation, plan->input, number, bytes);
    default:
        return CUDNN(error, cudnnGetConvolutionBackwardFilterWorkspaceSize, plan->handle,
                     plan->input, plan->output, plan->operation, plan->filter, number, bytes);
    }
}

static bool enqueue(struct gpu_queue *queue, void *state, struct error *error) {
    static const float one = 1, zero = 0;
    const struct algorithm *algorithm = state;
    const struct plan *plan = algorithm->plan;
    const struct convolution_tensors *all = &plan->convolution->tensors;
    void *input = all->of[ROLE_INPUT].data, *filter = all->of[ROLE_FILTER].data,
         *output = all->of[ROLE_OUTPUT].data;
    cuda_select(queue->gpu);
#define HOW plan->operation, algorithm->number, plan->workspace, plan->workspace_bytes, &zero
    switch (all->result) {
    case ROLE_OUTPUT:
        return CUDNN(error, cudnnConvolutionForward, plan->handle, &one, plan->input, input,
                     plan->filter, filter, HOW, plan->output, output);
    case ROLE_INPUT:
        return CUDNN(error, cudnnConvolutionBackwardData, plan->handle, &one, plan->filter, filter,
                     plan->output, output, HOW, plan->input, input);
    default:
        return CUDNN(error, cudnnConvolutionBackwardFilter, plan->handle, &one, plan->input, input,
                     plan->output, output, HOW, plan->filter, filter);
    }
}

static bool offer(struct arena *scope, struct plan *plan, int number, const char *remark,
                  struct error *error) {
    struct convolution *convolution = plan->convolution;
    size_t bytes = 0, usable = 0;
    if (!ask_workspace(plan, number, &bytes, error) ||
        !gpu_usable_bytes(convolution->gpu, &usable, error))
        return false;
    if (bytes > usable)
        return REFUSE(error, "algorithm %d wants more workspace than the GPU has free", number);
    plan->workspace_bytes = bytes > plan->workspace_bytes ? bytes : plan->workspace_bytes;
    struct algorithm algorithm = {plan, number};
    bool varies = families[convolution->tensors.result].varying >> number & 1;
    LIST_ADD(scope, convolution->algorithms,
             (struct gpu_algorithm){
                 {enqueue, arena_copy(scope, &algorithm, sizeof algorithm)},
                 varies,
                 remark,
                 number >= families[convolution->tensors.result].first_transform && !varies});
    return true;
}

static void offer_algorithms(struct arena *scope, struct plan *plan, struct error *error) {
    int wanted = plan->convolution->algorithm;
    enum convolution_role result = plan->convolution->tensors.result;
    if (wanted == EVERY_ALGORITHM) {
        for (int number = 0; number < families[result].count; number++)
            offer(scope, plan, number, arena_printf(scope, "algorithm %d was the fastest", number),
                  error);
    } else if (!offer(scope, plan, wanted, NULL, error) && wanted == families[result].winograd) {
        offer(scope, plan, wanted + 1,
              arena_printf(scope, "cuDNN has no algorithm %d here, so its unfused form, %d, ran",
                           wanted, wanted + 1),
              error);
    }
}

bool cudnn_prepare_convolution(struct arena *scope, struct convolution *convolution,
                               struct error *error) {
    struct cuda_gpu *gpu = cuda_select(convolution->gpu);
    if ((!gpu->cudnn && !CUDNN(error, cudnnCreate, &gpu->cudnn)) ||
        !CUDNN(error, cudnnSetStream, gpu->cudnn, convolution->gpu->queue.stream))
        return false;
    struct plan *plan = NEW(scope, struct plan);
    *plan = (struct plan){convolution, gpu->cudnn};
    arena_defer(scope, release, plan);
    if (!describe(scope, plan, error))
        return false;
    offer_algorithms(scope, plan, error);
    if (!convolution->algorithms.count)
        return false;
    if (plan->workspace_bytes)
        plan->workspace = gpu_allocate(scope, convolution->gpu, plan->workspace_bytes, error);
    return plan->workspace || !plan->workspace_bytes;
}
