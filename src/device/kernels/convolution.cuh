// Recomputes elements of a convolution, or of its gradients, from the definition.
#pragma once

#include "device/kernels/math.cuh"

DEVICE double tensor_load(const struct convolution_tensors *all, enum convolution_role role,
                          const int64_t *at) {
    int64_t offset = 0;
    for (int i = 0; i < TENSOR_RANK; i++)
        offset += at[i] * all->of[role].strides[i];
    return element_load(all->type, all->of[role].data, (uint64_t)offset);
}

// Counts through the positions of a tensor, but for the dimension `fixed`. False after the last.
DEVICE bool advance(int64_t *at, const int64_t *sizes, int fixed) {
    for (int i = TENSOR_RANK - 1; i >= 0; i--) {
        if (i == fixed)
            continue;
        if (++at[i] < sizes[i])
            return true;
        at[i] = 0;
    }
    return false;
}

// A term joins one element of each tensor. Given the filter's and one other, finds the third;
// false when that falls in the padding or between two strides.
DEVICE bool complete_term(const struct convolution_tensors *all, int64_t at[ROLES][TENSOR_RANK]) {
    int64_t *input = at[ROLE_INPUT], *filter = at[ROLE_FILTER], *output = at[ROLE_OUTPUT];
    enum convolution_role missing = all->result == ROLE_INPUT ? ROLE_OUTPUT : ROLE_INPUT;
    at[missing][0] = missing == ROLE_INPUT ? output[0] : input[0];
    at[missing][1] = missing == ROLE_INPUT ? filter[1] : filter[0];
    for (int i = 2; i < TENSOR_RANK; i++) {
        int64_t tap = all->flips_filter ? all->of[ROLE_FILTER].sizes[i] - 1 - filter[i] : filter[i];
        int64_t shift = tap * all->dilation[i - 2] - all->padding[i - 2],
                stride = all->stride[i - 2];
        if (missing == ROLE_OUTPUT && (input[i] - shift) % stride)
            return false;
        at[missing][i] =
            missing == ROLE_INPUT ? output[i] * stride + shift : (input[i] - shift) / stride;
        if (at[missing][i] < 0 || at[missing][i] >= all->of[missing].sizes[i])
            return false;
    }
    return true;
}

DEVICE bool convolution_agrees(const struct convolution_tensors *all, uint64_t position,
                               struct tolerance tolerance) {
    int64_t at[ROLES][TENSOR_RANK] = {{0}}, *own = at[all->result];
    for (int i = TENSOR_RANK - 1; i >= 0; i--) {
        own[i] = (int64_t)position % all->of[all->result].sizes[i];
        position /= (uint64_t)all->of[all->result].sizes[i];
    }
    // The sum runs over one tensor, within the channel that it shares with the result.
    enum convolution_role summed = all->result == ROLE_FILTER ? ROLE_OUTPUT : ROLE_FILTER;
    enum convolution_role third = all->result == ROLE_INPUT ? ROLE_OUTPUT : ROLE_INPUT;
    int fixed = all->result == ROLE_OUTPUT ? 0 : 1;
    at[summed][fixed] = own[all->result == ROLE_FILTER ? 0 : 1];
    struct reference_sum reference = {0, 0};
    do {
        if (complete_term(all, at))
            add_term(&reference,
                     tensor_load(all, summed, at[summed]) * tensor_load(all, third, at[third]));
    } while (advance(at[summed], all->of[summed].sizes, fixed));
    // Transforms spread their error to the elements that have few terms, or none.
    reference.squares += 1;
    return agrees(tensor_load(all, all->result, own), reference, tolerance);
}

KERNEL(check_convolution) {
    struct tally own = {0, 0, 0};
    uint64_t total = 1;
    for (int i = 0; i < TENSOR_RANK; i++)
        total *= (uint64_t)in.tensors.of[in.tensors.result].sizes[i];
    FOR_EACH_INDEX (i, in.samples) {
        uint64_t position = sample_position(i, in.samples, total);
        if (!convolution_agrees(&in.tensors, position, in.tolerance))
            tally_note_wrong(&own, position);
    }
    hand_in(in.tally, &own);
}
