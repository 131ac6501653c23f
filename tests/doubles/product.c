#include "product.h"

#include <stdlib.h>
#include <string.h>

#include "vendor/cublas.h"

enum element element_of(int64_t data_type) {
    static const enum element elements[] = {
        [CUDA_R_64F] = ELEMENT_FP64,         [CUDA_R_32F] = ELEMENT_FP32,
        [CUDA_C_32F] = ELEMENT_FP32,         [CUDA_R_16F] = ELEMENT_FP16,
        [CUDA_R_16BF] = ELEMENT_BF16,        [CUDA_R_8F_E4M3] = ELEMENT_FP8_E4M3,
        [CUDA_R_8F_E5M2] = ELEMENT_FP8_E5M2, [CUDA_R_4F_E2M1] = ELEMENT_FP4_E2M1,
        [CUDA_R_32I] = ELEMENT_INT32,        [CUDA_R_8I] = ELEMENT_INT8,
    };
    return elements[data_type];
}

void element_store(enum element type, void *array, int64_t index, double value) {
    uint64_t code = element_encode(type, value);
    size_t bytes = element_bits(type) / 8;
    memcpy((char *)array + (size_t)index * bytes, &code, bytes);
}

static int64_t position(const struct operand *operand, int64_t batch, int64_t row, int64_t column) {
    int64_t within =
        operand->transposed ? column + row * operand->leading : row + column * operand->leading;
    return (batch * operand->batch_stride + within) * (operand->type == CUDA_C_32F ? 2 : 1);
}

// The rows of A, or the columns of B, one after another; imaginary parts are 0 for a real matrix.
static double *unpack(const struct operand *operand, int64_t batch, int64_t lines, int64_t k,
                      bool by_rows, int64_t part) {
    double *values = calloc((size_t)(lines * k), sizeof *values);
    for (int64_t line = 0; line < lines && (!part || operand->type == CUDA_C_32F); line++)
        for (int64_t j = 0; j < k; j++)
            values[line * k + j] = element_load(
                element_of(operand->type), operand->data,
                (uint64_t)(position(operand, batch, by_rows ? line : j, by_rows ? j : line) +
                           part));
    return values;
}

static double dot(const double *a, const double *b, int64_t k) {
    double sum = 0;
    for (int64_t j = 0; j < k; j++)
        sum += a[j] * b[j];
    return sum;
}

static void put(const struct product *p, double factor, int64_t index, double value) {
    enum element type = element_of(p->out.type);
    if (p->beta != 0)
        value += p->beta * element_load(type, p->out.data, (uint64_t)index);
    element_store(type, p->out.data, index, value * factor);
}

static void multiply_one(const struct product *p, int gpu, int64_t batch) {
    double *a[2], *b[2], factor = has_fault("wrong-product", gpu) ? 1.25 : 1;
    for (int part = 0; part < 2; part++) {
        a[part] = unpack(&p->a, batch, p->m, p->k, true, part);
        b[part] = unpack(&p->b, batch, p->n, p->k, false, part);
    }
    for (int64_t i = 0; i < p->m * p->n; i++) {
        int64_t row = i % p->m * p->k, column = i / p->m * p->k;
        int64_t index = position(&p->out, batch, i % p->m, i / p->m);
        double real = dot(a[0] + row, b[0] + column, p->k);
        if (p->out.type == CUDA_C_32F) {
            real -= dot(a[1] + row, b[1] + column, p->k);
            put(p, factor, index + 1,
                dot(a[0] + row, b[1] + column, p->k) + dot(a[1] + row, b[0] + column, p->k));
        }
        put(p, factor, index, real);
    }
    for (int part = 0; part < 2; part++) {
        free(a[part]);
        free(b[part]);
    }
}

void multiply(struct stream *stream, const struct product *p) {
    double operations = 2.0 * (double)(p->m * p->n * p->k * p->batch);
    if (!spend(stream, math_seconds(stream->gpu, operations, p->per_unit_and_clock), p, sizeof *p))
        return;
    for (int64_t batch = 0; batch < p->batch; batch++)
        multiply_one(p, stream->gpu, batch);
    spoil_if("flipped-product", stream->gpu, p->out.data, (size_t)(p->m * p->n));
    // These wait until the burn has prepared, and is in its rounds.
    if (stream->queries)
        spoil_if("flips-when-hot", stream->gpu, p->out.data, (size_t)(p->m * p->n));
    if (stream->queries && has_fault("slow-when-hot", stream->gpu))
        spend(stream, math_seconds(stream->gpu, operations, p->per_unit_and_clock), NULL, 0);
}
