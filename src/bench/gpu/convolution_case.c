#include "bench/gpu/convolution_case.h"

#include "base/text.h"
#include "bench/gpu/function_case.h"

struct written {
    const char *name, *inputType, *convType;
    long algo, arrayLength, mode, tensorOp;
    integer_list inputDims, inputStride, filterDims, outputDims, outputStride, padA, filterStrideA,
        dilationA;
};

// By the tensor that each computes.
static const char *const functions[] = {[ROLE_INPUT] = "cudnnConvolutionBackwardData",
                                        [ROLE_FILTER] = "cudnnConvolutionBackwardFilter",
                                        [ROLE_OUTPUT] = "cudnnConvolutionForward",
                                        NULL};
static const char *const labels[] = {"data gradient", "filter gradient", "forward"};
static const char *const float_and_half[] = {"0", "2", NULL};

#define KEY(field) OPTION(struct written, field)
#define SIZES(field) KEY(field), .least = 1, .most = INT32_MAX

static const struct option_spec keys[] = {
    {KEY(name), .choices = functions},
    {KEY(algo), .most = 7},
    {KEY(arrayLength), .least = 2, .most = SPATIAL_RANK},
    {KEY(inputType), .choices = float_and_half},
    {KEY(convType), .choices = float_and_half},
    {KEY(mode), .most = 1},
    {KEY(tensorOp), .most = 1},
    {SIZES(inputDims)},
    {SIZES(inputStride)},
    {SIZES(filterDims)},
    {SIZES(outputDims)},
    {SIZES(outputStride)},
    {KEY(padA), .most = INT32_MAX},
    {SIZES(filterStrideA)},
    {SIZES(dilationA)},
    {0},
};

// Sizes of 1 fill the places that a plane leaves empty.
static bool take_lists(const struct written *c, struct convolution_tensors *all,
                       struct error *error) {
    // For the data gradient, SuperBench calls the gradient that comes in the input.
    struct tensor *in = &all->of[all->result == ROLE_INPUT ? ROLE_OUTPUT : ROLE_INPUT];
    struct tensor *out = &all->of[all->result == ROLE_INPUT ? ROLE_INPUT : ROLE_OUTPUT];
    const struct {
        const char *key;
        const integer_list *given;
        int64_t *values, filler;
        size_t rank;
    } lists[] = {
        {"inputDims", &c->inputDims, in->sizes, 1, TENSOR_RANK},
        {"inputStride", &c->inputStride, in->strides, 1, TENSOR_RANK},
        {"filterDims", &c->filterDims, all->of[ROLE_FILTER].sizes, 1, TENSOR_RANK},
        {"outputDims", &c->outputDims, out->sizes, 1, TENSOR_RANK},
        {"outputStride", &c->outputStride, out->strides, 1, TENSOR_RANK},
        {"padA", &c->padA, all->padding, 0, SPATIAL_RANK},
        {"filterStrideA", &c->filterStrideA, all->stride, 1, SPATIAL_RANK},
        {"dilationA", &c->dilationA, all->dilation, 1, SPATIAL_RANK},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        size_t count = lists[i].rank - SPATIAL_RANK + (size_t)c->arrayLength;
        if (lists[i].given->count != count)
            return REFUSE(error, "%s must hold %zu numbers", lists[i].key, count);
        for (size_t j = 0; j < lists[i].rank; j++)
            lists[i].values[j] = j < count ? lists[i].given->items[j] : lists[i].filler;
    }
    return true;
}

static bool pack_filter(struct tensor *filter, struct error *error) {
    int64_t stride = 1;
    for (int i = TENSOR_RANK - 1; i >= 0; i--) {
        filter->strides[i] = stride;
        stride *= filter->sizes[i];
        if (stride > INT32_MAX)
            return REFUSE(error, "the filter has more than %d elements", INT32_MAX);
    }
    return true;
}

// Elements that overlap would be written twice, and pass for wrong data.
static bool is_spread_out(const struct tensor *tensor) {
    for (int i = 0; i < TENSOR_RANK; i++)
        for (int j = 0; j < TENSOR_RANK; j++)
            if (i != j && tensor->sizes[i] > 1 && tensor->sizes[j] > 1 &&
                tensor->strides[i] <= tensor->strides[j] &&
                tensor->strides[i] * tensor->sizes[i] > tensor->strides[j])
                return false;
    return true;
}

static bool check_shapes(const struct convolution_tensors *all, struct error *error) {
    const int64_t *input = all->of[ROLE_INPUT].sizes, *filter = all->of[ROLE_FILTER].sizes;
    const char *key = all->result == ROLE_INPUT ? "inputDims" : "outputDims";
    if (input[1] != filter[1])
        return REFUSE(error, "the filter takes %ld channels, and the images have %ld", filter[1],
                      input[1]);
    int64_t expected[TENSOR_RANK] = {input[0], filter[0]};
    for (int i = 0; i < SPATIAL_RANK; i++) {
        int64_t room =
            input[i + 2] + 2 * all->padding[i] - all->dilation[i] * (filter[i + 2] - 1) - 1;
        if (room < 0)
            return REFUSE(error, "the filter is larger than the padded images");
        expected[i + 2] = room / all->stride[i] + 1;
    }
    for (int i = 0; i < TENSOR_RANK; i++)
        if (all->of[ROLE_OUTPUT].sizes[i] != expected[i])
            return REFUSE(error, "number %d of %s must be %ld, to fit the other sizes", i + 1, key,
                          expected[i]);
    return (is_spread_out(&all->of[ROLE_INPUT]) && is_spread_out(&all->of[ROLE_OUTPUT])) ||
           REFUSE(error, "the strides make elements overlap");
}

bool convolution_case_read(struct arena *arena, const char *text, struct convolution_case *read,
                           struct error *error) {
    struct written c = {0};
    const char *name = function_case_read(arena, text, keys, &c, error);
    if (!name)
        return false;
    bool half = text_equal(c.inputType, "2");
    struct convolution_tensors all = {.result =
                                          (enum convolution_role)option_choice(functions, c.name),
                                      .type = half ? ELEMENT_FP16 : ELEMENT_FP32,
                                      .flips_filter = c.mode == 0};
    if (!take_lists(&c, &all, error) || !pack_filter(&all.of[ROLE_FILTER], error) ||
        !check_shapes(&all, error))
        return false;
    const int64_t *filter = all.of[ROLE_FILTER].sizes;
    *read = (struct convolution_case){
        {all, (int)c.arrayLength, text_equal(c.convType, "2") ? ELEMENT_FP16 : ELEMENT_FP32,
         c.tensorOp, (int)c.algo},
        arena_printf(arena, "%s %ldx%ld convolution %ld to %ld, %s", half ? "FP16" : "FP32",
                     filter[2], filter[3], filter[1], filter[0], labels[all.result]),
        arena_printf(arena, "%s_time", name)};
    return true;
}

const char *convolution_case_text(struct arena *arena, struct layer layer,
                                  enum convolution_role result, bool half, int algorithm) {
    long in = result == ROLE_INPUT ? layer.filters : layer.channels,
         out = result == ROLE_INPUT ? layer.channels : layer.filters;
    return arena_printf(
        arena,
        "{name: %s, algo: %d, inputType: %d, convType: 0, tensorOp: %s, mode: 1, arrayLength: 2, "
        "inputDims: [32, %ld, 14, 14], inputStride: [%ld, 196, 14, 1], "
        "outputDims: [32, %ld, 14, 14], outputStride: [%ld, 196, 14, 1], "
        "filterDims: [%ld, %ld, %ld, %ld], padA: [%ld, %ld], filterStrideA: [1, 1], dilationA: [1, "
        "1]}",
        functions[result], algorithm, half ? 2 : 0, half ? "true" : "false", in, in * 196, out,
        out * 196, layer.filters, layer.channels, layer.side, layer.side, layer.side / 2,
        layer.side / 2);
}

text_list convolution_default_cases(struct arena *arena) {
    static const struct layer layers[] = {{128, 32, 3}, {256, 1024, 1}, {512, 512, 3}};
    static const int first_in_fp32[ROLES] = {
        [ROLE_INPUT] = 4, [ROLE_FILTER] = 0, [ROLE_OUTPUT] = 6};
    text_list cases = {0};
    for (enum convolution_role result = 0; result < ROLES; result++)
        for (size_t i = 0; i < 2 * COUNT_OF(layers); i++)
            LIST_ADD(arena, cases,
                     convolution_case_text(arena, layers[i / 2], result, i % 2,
                                           i ? 1 : first_in_fp32[result]));
    return cases;
}
