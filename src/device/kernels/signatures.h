// Long sums with known answers, one for each path through a multiprocessor. None forgets an error,
// so one wrong step shows in the end. Each lane of a warp has its own inputs.
#pragma once

#include "device/kernels/element.h"

#ifdef __CUDA_ARCH__
#define UNROLL_NEXT_LOOP _Pragma("unroll")
#else
#define UNROLL_NEXT_LOOP
#endif

enum { LANES = 32, CHAINS = 4, STEPS_UNROLLED = 64 };

// Turns points about the origin with fused multiply-adds: 4 x CHAINS flops a step.
#define DEFINE_ORBIT(name, real, multiply_add)                                                     \
    SHARED uint64_t name(unsigned lane, unsigned steps) {                                          \
        real x[CHAINS], y[CHAINS], turn = (real)0.3183098861837907;                                \
        for (unsigned i = 0; i < CHAINS; i++) {                                                    \
            x[i] = (real)stream_input(lane, i);                                                    \
            y[i] = (real)stream_input(lane, CHAINS + i);                                           \
        }                                                                                          \
        for (unsigned step = 0; step < steps; step += STEPS_UNROLLED) {                            \
            UNROLL_NEXT_LOOP                                                                       \
            for (unsigned repeat = 0; repeat < STEPS_UNROLLED; repeat++) {                         \
                for (unsigned i = 0; i < CHAINS; i++)                                              \
                    x[i] = multiply_add(y[i], turn, x[i]);                                         \
                for (unsigned i = 0; i < CHAINS; i++)                                              \
                    y[i] = multiply_add(x[i], -turn, y[i]);                                        \
            }                                                                                      \
        }                                                                                          \
        uint64_t signature = 0;                                                                    \
        for (unsigned i = 0; i < CHAINS; i++)                                                      \
            signature = random_word(signature + bits_of_double((double)x[i]),                      \
                                    bits_of_double((double)y[i]));                                 \
        return signature;                                                                          \
    }

DEFINE_ORBIT(fp32_signature, float, fmaf)
DEFINE_ORBIT(fp64_signature, double, fma)

// Multiplies, adds, shifts and logic. Every step can be undone, so no two states merge.
SHARED uint64_t integer_signature(unsigned lane, unsigned steps) {
    uint32_t x[CHAINS];
    for (unsigned i = 0; i < CHAINS; i++)
        x[i] = (uint32_t)random_word(lane, i);
    for (unsigned step = 0; step < steps; step++) {
        for (unsigned i = 0; i < CHAINS; i++) {
            uint32_t product = x[i] * (x[(i + 1) % CHAINS] | 1) + step;
            x[i] = product ^ product >> 15;
        }
    }
    uint64_t signature = 0;
    for (unsigned i = 0; i < CHAINS; i++)
        signature = random_word(signature, x[i]);
    return signature;
}

// A warp adds a x b and then (drift - a) x b to each of its 16 x 8 tiles, with k = 16. The terms
// fill FP16's digits, yet the sums grow so slowly that FP32 holds them exactly.
enum { TILES = 4, TILE_ROWS = 16, TILE_COLUMNS = 8, TILE_DEPTH = 16, MOST_TENSOR_STEPS = 1024 };

SHARED int tile_input(uint64_t matrix, unsigned line, unsigned k) {
    return (int)((random_word(matrix, line * TILE_DEPTH + k) >> 32) * 511 >> 32) - 255;
}

SHARED int tile_a(unsigned row, unsigned k) {
    return tile_input(TILES, row, k);
}

SHARED int tile_drift(unsigned row, unsigned k) {
    return tile_a(row, k + TILE_ROWS * TILE_DEPTH) < 0 ? -1 : 1;
}

// A lane holds four sums of each tile: two neighbours in a row, and the two eight rows below.
SHARED uint64_t tensor_signature(unsigned lane, unsigned steps) {
    uint64_t signature = 0;
    for (unsigned i = 0; i < 4 * TILES; i++) {
        unsigned row = lane / 4 + i % 4 / 2 * 8, column = lane % 4 * 2 + i % 2;
        int sum = 0;
        for (unsigned k = 0; k < TILE_DEPTH; k++)
            sum += tile_drift(row, k) * tile_input(i / 4, column, k);
        signature = random_word(signature, bits_of_double(sum * (int)steps));
    }
    return signature;
}
