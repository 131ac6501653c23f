// The tensor cores' part of the known-answer tests.
#pragma once

#include "device/kernels/cores.cuh"

DEVICE uint64_t multiply_tiles(unsigned lane, unsigned steps) {
    uint32_t a[2][4], b[TILES][2];
    float sums[TILES][4] = {};
    UNROLLED (i, 4) {
        unsigned row = lane / 4 + i % 2 * 8, k = lane % 4 * 2 + i / 2 * 8;
        int first = tile_a(row, k), second = tile_a(row, k + 1);
        a[0][i] = half_pair(first, second);
        a[1][i] = half_pair(tile_drift(row, k) - first, tile_drift(row, k + 1) - second);
    }
    UNROLLED (tile, TILES)
        UNROLLED (i, 2) {
            unsigned k = lane % 4 * 2 + i * 8;
            b[tile][i] =
                half_pair(tile_input(tile, lane / 4, k), tile_input(tile, lane / 4, k + 1));
        }
    for (unsigned step = 0; step < steps; step++)
        UNROLLED (half, 2)
            UNROLLED (tile, TILES)
                warp_multiply_add(a[half], b[tile], sums[tile]);
    uint64_t signature = 0;
    UNROLLED (i, 4 * TILES)
        signature = random_word(signature, bits_of_double(sums[i / 4][i % 4] + 0.0F));
    return signature;
}

CORE_KERNEL(cores_tensor, multiply_tiles)
