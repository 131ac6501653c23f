// A plain matrix product, for the stand-ins of the matrix libraries.
#pragma once

#include "device/kernels/element.h"
#include "node.h"

struct operand {
    void *data;
    int64_t type, leading, batch_stride, transposed; // `type` is a cudaDataType_t
};

// Without padding, since its bytes identify the work.
struct product {
    struct operand a, b, out;
    int64_t m, n, k, batch;
    double beta, per_unit_and_clock;
};

enum element element_of(int64_t data_type);
void element_store(enum element type, void *array, int64_t index, double value);
void multiply(struct stream *stream, const struct product *product);
