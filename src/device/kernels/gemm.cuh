// Matrix products on the ordinary cores. A thread sums 8 x 8 elements; the tile's inputs pass
// through shared memory, one slab of k being fetched while the one before is used.
#pragma once

#include "device/kernels/arguments.h"

struct fp64_terms {
    typedef double term;
    typedef double result;
    static __device__ term multiply_add(term a, term b, term sum) {
        return fma(a, b, sum);
    }
    static __device__ result finish(term sum) {
        return sum;
    }
};

// Two halves in a word: the even and the odd terms have a sum each.
struct fp16_terms {
    typedef uint32_t term;
    typedef uint16_t result;
    static __device__ term multiply_add(term a, term b, term sum) {
        return half_pair_multiply_add(a, b, sum);
    }
    static __device__ result finish(term sum) {
        return (result)half_pair_multiply_add(sum >> 16, 0x3c00, sum);
    }
};

template <class terms> DEVICE void multiply_tile(const struct plain_gemm in) {
    typedef typename terms::term term;
    enum {
        SLAB = 64 / sizeof(term),
        WIDTH = 16 / sizeof(term),                         // terms in the widest load
        FETCHES = GEMM_TILE * SLAB / WIDTH / GEMM_THREADS, // pieces of each matrix, by each thread
        GROUP = 8, // columns of tiles that run together, and share the cache
    };
    struct __attribute__((aligned(16))) piece {
        term of[WIDTH];
    };
    __shared__ struct piece slabs[2][2][SLAB][GEMM_TILE / WIDTH + 1];

    int tile_rows = (in.m - 1) / GEMM_TILE + 1, tile_columns = (in.n - 1) / GEMM_TILE + 1;
    int first_column = blockIdx.x / (GROUP * tile_rows) * GROUP,
        within = blockIdx.x % (GROUP * tile_rows);
    int group = min((int)GROUP, tile_columns - first_column);
    const int origin[2] = {within / group * GEMM_TILE, (first_column + within % group) * GEMM_TILE};
    int fetch_k = threadIdx.x % 4 * WIDTH, fetch_line = threadIdx.x / 4;
    // Shared memory serves a wide load in half the time when lanes 1 or 2 apart read the same
    // piece.
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const int own[2] = {lane / 2 % 8 + warp % 2 * 8, lane % 2 + lane / 16 * 2 + warp / 2 * 4};

    const term *sources[2][FETCHES];
    UNROLLED (side, 2)
        UNROLLED (i, FETCHES) {
            int line =
                min(origin[side] + fetch_line + i * GEMM_TILE / FETCHES, (side ? in.n : in.m) - 1);
            sources[side][i] = (const term *)(side ? in.b : in.a) + (int64_t)line * in.k + fetch_k;
        }

    term sums[8][8] = {};
    struct piece fetched[2][FETCHES];
    for (int k = 0, filling = 0; k < in.k + SLAB; k += SLAB, filling ^= 1) {
        UNROLLED (side, 2)
            UNROLLED (i, FETCHES)
                fetched[side][i] =
                    k + fetch_k < in.k ? *(const struct piece *)(sources[side][i] + k) : piece{};
        if (k) {
            UNROLLED (step, SLAB) {
                struct piece held[2][8 / WIDTH];
                UNROLLED (side, 2)
                    UNROLLED (i, 8 / WIDTH)
                        held[side][i] = slabs[filling ^ 1][side][step][own[side] + 16 * i];
                UNROLLED (i, 8)
                    UNROLLED (j, 8)
                        sums[i][j] =
                            terms::multiply_add(held[0][i / WIDTH].of[i % WIDTH],
                                                held[1][j / WIDTH].of[j % WIDTH], sums[i][j]);
            }
        }
        UNROLLED (side, 2)
            UNROLLED (i, FETCHES)
                UNROLLED (j, WIDTH)
                    ((term *)
                         slabs[filling][side][fetch_k + j])[fetch_line + i * GEMM_TILE / FETCHES] =
                        fetched[side][i].of[j];
        __syncthreads();
    }

    UNROLLED (i, 8)
        UNROLLED (j, 8) {
            int row = origin[0] + (own[0] + i / WIDTH * 16) * WIDTH + i % WIDTH;
            int column = origin[1] + (own[1] + j / WIDTH * 16) * WIDTH + j % WIDTH;
            if (row < in.m && column < in.n)
                ((typename terms::result *)in.out)[(int64_t)column * in.m + row] =
                    terms::finish(sums[i][j]);
        }
}

KERNEL_OF_BLOCKS(gemm_fp64, GEMM_THREADS, 1) {
    multiply_tile<fp64_terms>(in.product);
}

KERNEL_OF_BLOCKS(gemm_fp16, GEMM_THREADS, 2) {
    multiply_tile<fp16_terms>(in.product);
}
