// The kernels, and the one structure that each takes as its argument.
#pragma once

#include "device/kernels/signatures.h"

#define KERNELS(X)                                                                                 \
    X(empty)                                                                                       \
    X(hold)                                                                                        \
    X(stamp)                                                                                       \
    X(fill_pattern)                                                                                \
    X(check_pattern)                                                                               \
    X(copy)                                                                                        \
    X(copy_both)                                                                                   \
    X(fill_stream)                                                                                 \
    X(stream)                                                                                      \
    X(check_stream)                                                                                \
    X(write_memory)                                                                                \
    X(check_memory)                                                                                \
    X(compare)                                                                                     \
    X(flip_bits)                                                                                   \
    X(cores_integer)                                                                               \
    X(cores_fp32)                                                                                  \
    X(cores_fp64)                                                                                  \
    X(cores_tensor)                                                                                \
    X(cores_shared_memory)                                                                         \
    X(fill_small_integers)                                                                         \
    X(multiply_small_integers)                                                                     \
    X(fill_elements)                                                                               \
    X(digest)                                                                                      \
    X(gemm_fp64)                                                                                   \
    X(gemm_fp16)                                                                                   \
    X(check_gemm)                                                                                  \
    X(check_convolution)                                                                           \
    X(fill_chain)                                                                                  \
    X(chase)

#define KERNEL_ID(name) KERNEL_##name,
enum kernel { KERNELS(KERNEL_ID) KERNEL_COUNT };

// What a checking kernel found. All zeros means nothing wrong.
struct tally {
    unsigned long long wrong;
    unsigned long long first_inverted; // ~position of the first wrong item
    unsigned long long digest;
    unsigned long long bits; // of a word, that were ever wrong; not every kernel says
};

SHARED void tally_note_wrong(struct tally *tally, uint64_t position) {
    tally->wrong++;
    if (~position > tally->first_inverted)
        tally->first_inverted = ~position;
}

struct empty_arguments {
    int unused;
};

// Where and when a multiprocessor's clock was read.
struct stamp {
    uint64_t unit, cycles, nanoseconds;
};

// Either pointer may be NULL.
struct hold_arguments {
    const volatile uint32_t *released;
    uint64_t longest_nanoseconds;
    struct stamp *at_release;
};

struct stamp_arguments {
    const struct stamp *earlier;
    struct stamp *now; // written only by the multiprocessor of `earlier`
};

struct fill_pattern_arguments {
    void *data;
    uint64_t bytes, seed;
};

struct check_pattern_arguments {
    struct tally *tally; // positions are byte offsets
    const void *data;
    uint64_t bytes, seed;
};

struct copy_arguments {
    void *to;
    const void *from;
    uint64_t bytes;
};

struct copy_both_arguments {
    struct copy_arguments ways[2]; // of one size, a multiple of 512
    unsigned repeats;              // of each element, before the next
};

struct fill_stream_arguments {
    double *data;
    uint64_t count, array;
};

struct stream_arguments {
    double *out;
    const double *a, *b;
    uint64_t count; // even
    enum stream_operation operation;
};

struct check_stream_arguments {
    struct tally *tally;
    const double *out;
    uint64_t count;
    enum stream_operation operation;
};

enum { TILE_ITEMS = 4 };

struct memory_sweep {
    void *data;
    uint64_t pairs; // of words
    unsigned pattern, pass;
};

struct write_memory_arguments {
    struct memory_sweep sweep;
};

struct check_memory_arguments {
    struct tally *tally; // positions are addresses; the digest counts pairs
    struct memory_sweep sweep;
};

struct compare_arguments {
    struct tally *tally; // positions are byte offsets; the digest counts launches
    const void *data, *expected;
    uint32_t pairs, period; // of words; `expected` repeats
};

struct flip_bits_arguments {
    uint64_t *word;
    uint64_t bits;
};

enum { MOST_UNITS = 1024, NO_UNIT = MOST_UNITS };

struct unit_record {
    unsigned long long wrong, blocks, nanoseconds;
};

struct core_test {
    struct unit_record *records; // MOST_UNITS of them
    uint64_t expected[LANES];
    unsigned steps;
    unsigned wrong_unit, slow_unit; // planted faults, or NO_UNIT
};

#define CORE_ARGUMENTS(name)                                                                       \
    struct name##_arguments {                                                                      \
        struct core_test test;                                                                     \
    }

CORE_ARGUMENTS(cores_integer);
CORE_ARGUMENTS(cores_fp32);
CORE_ARGUMENTS(cores_fp64);
CORE_ARGUMENTS(cores_tensor);
CORE_ARGUMENTS(cores_shared_memory);

struct fill_small_integers_arguments {
    uint64_t *data;
    uint64_t words, seed, period; // in elements
    enum element type;
};

// out = transposed a x b, of the matrices that the seeds give.
struct multiply_small_integers_arguments {
    void *out;
    enum element type; // FP32 or FP64
    uint64_t m, n, k, a_seed, b_seed;
};

struct fill_elements_arguments {
    uint64_t *data;
    uint64_t words, seed;
    enum element type;
};

struct digest_arguments {
    struct tally *tally;
    const uint64_t *data;
    uint64_t words;
};

// A sum may differ from its reference by `relative` x |reference| + `noise` x the root of the sum
// of its squared terms.
struct tolerance {
    double relative, noise;
};

// Column-major matrices. A complex element is two neighbouring real ones.
struct matrix {
    void *data;
    enum element type;
    uint64_t row_stride, column_stride, batch_stride;
};

enum { GEMM_TILE = 128, GEMM_THREADS = 256 };

// out = transposed a x b, column-major. A block computes a tile.
struct plain_gemm {
    const void *a, *b;
    void *out;
    int m, n, k; // k terms make whole 16 bytes; an FP16 term is a pair
};

struct gemm_fp64_arguments {
    struct plain_gemm product;
};

struct gemm_fp16_arguments {
    struct plain_gemm product;
};

struct check_gemm_arguments {
    struct tally *tally;
    struct matrix a, b, out;
    uint64_t m, n, k, batch, samples;
    bool is_complex;
    struct tolerance tolerance;
};

enum { TENSOR_RANK = 5, SPATIAL_RANK = 3 };

// Its dimensions are the batch (of a filter: the output channel), the channel, and three in space.
struct tensor {
    void *data;
    int64_t sizes[TENSOR_RANK], strides[TENSOR_RANK];
};

enum convolution_role { ROLE_INPUT, ROLE_FILTER, ROLE_OUTPUT, ROLES };

struct convolution_tensors {
    struct tensor of[ROLES];
    enum convolution_role result; // computed from the other two; unless the output, as a gradient
    enum element type;
    int64_t padding[SPATIAL_RANK], stride[SPATIAL_RANK], dilation[SPATIAL_RANK];
    bool flips_filter;
};

struct check_convolution_arguments {
    struct tally *tally;
    struct convolution_tensors tensors;
    uint64_t samples;
    struct tolerance tolerance;
};

struct fill_chain_arguments {
    struct chain_link *links;
    uint64_t count;
};

struct chase_arguments {
    const struct chain_link *links;
    uint64_t count;
    unsigned long long *position; // device memory; each launch goes on from the last
    unsigned steps;
};
