#pragma once

#include "device/kernels/common.cuh"

KERNEL(fill_elements) {
    unsigned bits = element_bits(in.type), per_word = 64 / bits;
    FOR_EACH_INDEX (i, in.words) {
        uint64_t word = 0;
        for (unsigned j = 0; j < per_word; j++)
            word |= element_random(in.type, in.seed, i * per_word + j) << (j * bits);
        in.data[i] = word;
    }
}

KERNEL(fill_small_integers) {
    unsigned bits = element_bits(in.type), per_word = 64 / bits;
    FOR_EACH_INDEX (i, in.words) {
        uint64_t word = 0;
        for (unsigned j = 0; j < per_word; j++)
            word |= element_encode(in.type, small_integer(in.seed, (i * per_word + j) % in.period))
                    << (j * bits);
        in.data[i] = word;
    }
}

// On the integer units, and from the seeds: it shares nothing with the product that it checks.
KERNEL(multiply_small_integers) {
    FOR_EACH_INDEX (i, in.m * in.n) {
        uint64_t row = i % in.m * in.k, column = i / in.m * in.k;
        int sum = 0;
        for (uint64_t j = 0; j < in.k; j++)
            sum += small_integer(in.a_seed, row + j) * small_integer(in.b_seed, column + j);
        if (in.type == ELEMENT_FP64)
            ((double *)in.out)[i] = sum;
        else
            ((float *)in.out)[i] = (float)sum;
    }
}

// Sample `i` of `samples`: one random position in each equal stretch of `total`.
DEVICE uint64_t sample_position(uint64_t i, uint64_t samples, uint64_t total) {
    uint64_t start = i * total / samples, end = (i + 1) * total / samples;
    return start + random_word(total, i) % (end - start);
}

struct reference_sum {
    double sum, squares;
};

DEVICE void add_term(struct reference_sum *reference, double term) {
    reference->sum += term;
    reference->squares += term * term;
}

// False for a NaN.
DEVICE bool agrees(double value, struct reference_sum reference, struct tolerance tolerance) {
    return fabs(value - reference.sum) <=
           tolerance.relative * fabs(reference.sum) + tolerance.noise * sqrt(reference.squares);
}

DEVICE double matrix_load(const struct matrix *matrix, uint64_t batch, uint64_t row,
                          uint64_t column, unsigned part) {
    return element_load(matrix->type, matrix->data,
                        batch * matrix->batch_stride + row * matrix->row_stride +
                            column * matrix->column_stride + part);
}

KERNEL(check_gemm) {
    struct tally own = {0, 0, 0};
    FOR_EACH_INDEX (i, in.samples) {
        uint64_t position = sample_position(i, in.samples, in.m * in.n * in.batch);
        uint64_t row = position % in.m, column = position / in.m % in.n;
        uint64_t batch = position / in.m / in.n;
        struct reference_sum real = {0, 0}, imaginary = {0, 0};
        for (uint64_t j = 0; j < in.k; j++) {
            double a = matrix_load(&in.a, batch, row, j, 0);
            double b = matrix_load(&in.b, batch, j, column, 0);
            add_term(&real, a * b);
            if (in.is_complex) {
                double a_imaginary = matrix_load(&in.a, batch, row, j, 1);
                double b_imaginary = matrix_load(&in.b, batch, j, column, 1);
                add_term(&real, -a_imaginary * b_imaginary);
                add_term(&imaginary, a * b_imaginary);
                add_term(&imaginary, a_imaginary * b);
            }
        }
        // A library may get either part from terms of both, as the three-product method does.
        real.squares = imaginary.squares = real.squares + imaginary.squares;
        if (!agrees(matrix_load(&in.out, batch, row, column, 0), real, in.tolerance) ||
            (in.is_complex &&
             !agrees(matrix_load(&in.out, batch, row, column, 1), imaginary, in.tolerance)))
            tally_note_wrong(&own, position);
    }
    hand_in(in.tally, &own);
}
