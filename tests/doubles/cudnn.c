// Convolutions of planes, by adding each term to its place; assay's check gathers them instead.
#include <stdlib.h>
#include <string.h>

#include "node.h"
#include "product.h"
#include "vendor/cudnn.h"

#define PROTOTYPE(result, name, parameters) result name parameters;
CUDNN_FUNCTIONS(PROTOTYPE)

enum { NOT_SUPPORTED = 3000, EXECUTION_FAILED = 5000, WORKSPACE_BYTES = 4096, FASTEST = 2 };
enum { INPUT, FILTER, OUTPUT };

struct layout {
    enum element type;
    int sizes[4], strides[4];
};
struct operation {
    int padding[2], stride[2], dilation[2], mode;
};

static cudaStream_t handle_stream;

size_t cudnnGetVersion(void) {
    return 90000;
}

const char *cudnnGetErrorString(cudnnStatus_t status) {
    return status == NOT_SUPPORTED ? "CUDNN_STATUS_NOT_SUPPORTED" : "CUDNN_STATUS_EXECUTION_FAILED";
}

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
    if (has_fault("aborting-cudnn", 0))
        abort();
    *handle = &handle_stream;
    return has_fault("unfit-cudnn", 0) ? EXECUTION_FAILED : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
    *(cudaStream_t *)handle = stream;
    return CUDNN_STATUS_SUCCESS;
}

#define DESCRIPTOR(kind, type)                                                                     \
    cudnnStatus_t cudnnCreate##kind##Descriptor(void **made) {                                     \
        *made = calloc(1, sizeof(type));                                                           \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }                                                                                              \
    cudnnStatus_t cudnnDestroy##kind##Descriptor(void *made) {                                     \
        free(made);                                                                                \
        return CUDNN_STATUS_SUCCESS;                                                               \
    }

DESCRIPTOR(Tensor, struct layout)
DESCRIPTOR(Filter, struct layout)
DESCRIPTOR(Convolution, struct operation)

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t descriptor, cudnnDataType_t type,
                                         int rank, const int *sizes, const int *strides) {
    struct layout *layout = descriptor;
    layout->type = type == CUDNN_DATA_HALF ? ELEMENT_FP16 : ELEMENT_FP32;
    memcpy(layout->sizes, sizes, sizeof layout->sizes);
    memcpy(layout->strides, strides, sizeof layout->strides);
    return rank == 4 ? CUDNN_STATUS_SUCCESS : NOT_SUPPORTED;
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t descriptor, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int *sizes) {
    const int strides[] = {sizes[1] * sizes[2] * sizes[3], sizes[2] * sizes[3], sizes[3], 1};
    return cudnnSetTensorNdDescriptor(descriptor, type, rank, sizes, strides);
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t descriptor, int rank,
                                              const int *padding, const int *stride,
                                              const int *dilation, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t type) {
    *(struct operation *)descriptor = (struct operation){
        {padding[0], padding[1]}, {stride[0], stride[1]}, {dilation[0], dilation[1]}, mode};
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t descriptor,
                                          cudnnMathType_t math) {
    return CUDNN_STATUS_SUCCESS;
}

#define WORKSPACE(direction, lacking)                                                              \
    cudnnStatus_t cudnnGetConvolution##direction##WorkspaceSize(                                   \
        cudnnHandle_t handle, void *first, void *second, void *operation, void *third,             \
        int algorithm, size_t *bytes) {                                                            \
        *bytes = WORKSPACE_BYTES;                                                                  \
        return algorithm == (lacking) ? NOT_SUPPORTED : CUDNN_STATUS_SUCCESS;                      \
    }

WORKSPACE(Forward, CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD)
WORKSPACE(BackwardData, CUDNN_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD)
WORKSPACE(BackwardFilter, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD)

// Without padding, since its bytes identify the work.
struct call {
    const struct layout *layouts[3];
    const void *data[3];
    const struct operation *operation;
    int64_t result, algorithm;
};

static int count_of(const struct layout *layout) {
    return layout->sizes[0] * layout->sizes[1] * layout->sizes[2] * layout->sizes[3];
}

// Gives the coordinates of the element with this number, and returns its offset.
static int locate(const struct layout *layout, int number, int at[4]) {
    int offset = 0;
    for (int i = 3; i >= 0; number /= layout->sizes[i--])
        offset += (at[i] = number % layout->sizes[i]) * layout->strides[i];
    return offset;
}

// -1 in the padding.
static int input_offset(const struct call *call, const int *filter, const int *output) {
    const struct operation *operation = call->operation;
    const struct layout *input = call->layouts[INPUT];
    int offset = output[0] * input->strides[0] + filter[1] * input->strides[1];
    for (int i = 0; i < 2; i++) {
        int tap = operation->mode == CUDNN_CONVOLUTION
                      ? call->layouts[FILTER]->sizes[i + 2] - 1 - filter[i + 2]
                      : filter[i + 2];
        int place = output[i + 2] * operation->stride[i] - operation->padding[i] +
                    tap * operation->dilation[i];
        if (place < 0 || place >= input->sizes[i + 2])
            return -1;
        offset += place * input->strides[i + 2];
    }
    return offset;
}

static void add_terms(const struct call *call, double *sums) {
    int taps = count_of(call->layouts[FILTER]) / call->layouts[FILTER]->sizes[0];
    int64_t one = (call->result + 1) % 3, other = (call->result + 2) % 3;
    enum element type = call->layouts[INPUT]->type;
    for (int i = 0; i < count_of(call->layouts[OUTPUT]); i++) {
        int output[4], filter[4],
            offsets[3] = {[OUTPUT] = locate(call->layouts[OUTPUT], i, output)};
        for (int tap = 0; tap < taps; tap++) {
            offsets[FILTER] = locate(call->layouts[FILTER], output[1] * taps + tap, filter);
            offsets[INPUT] = input_offset(call, filter, output);
            if (offsets[INPUT] >= 0)
                sums[offsets[call->result]] +=
                    element_load(type, call->data[one], (uint64_t)offsets[one]) *
                    element_load(type, call->data[other], (uint64_t)offsets[other]);
        }
    }
}

static cudnnStatus_t convolve(cudnnHandle_t handle, const struct call *call,
                              size_t workspace_bytes) {
    struct stream *stream = *(cudaStream_t *)handle;
    const struct layout *layout = call->layouts[call->result];
    if (spend(stream, math_seconds(stream->gpu, 1e7, call->algorithm == FASTEST ? 256 : 128), call,
              sizeof *call)) {
        int at[4];
        double *sums = calloc((size_t)locate(layout, count_of(layout) - 1, at) + 1, sizeof *sums);
        add_terms(call, sums);
        for (int i = 0; i < count_of(layout); i++) {
            int offset = locate(layout, i, at);
            element_store(layout->type, (void *)call->data[call->result], offset,
                          sums[offset] * (has_fault("wrong-product", stream->gpu) ? 1.25 : 1));
        }
        free(sums);
    }
    return workspace_bytes >= WORKSPACE_BYTES ? CUDNN_STATUS_SUCCESS : NOT_SUPPORTED;
}

// The three calls differ in the order of their tensors.
#define DIRECTION(name, first, second, third, result)                                              \
    cudnnStatus_t cudnnConvolution##name(                                                          \
        cudnnHandle_t handle, const void *alpha, void *first##_layout, const void *first,          \
        void *second##_layout, const void *second, void *operation, int algorithm,                 \
        void *workspace, size_t workspace_bytes, const void *beta, void *third##_layout,           \
        void *third) {                                                                             \
        return convolve(                                                                           \
            handle,                                                                                \
            &(struct call){                                                                        \
                {x_layout, w_layout, y_layout}, {x, w, y}, operation, result, algorithm},          \
            workspace_bytes);                                                                      \
    }

DIRECTION(Forward, x, w, y, OUTPUT)
DIRECTION(BackwardData, w, y, x, INPUT)
DIRECTION(BackwardFilter, x, y, w, FILTER)
