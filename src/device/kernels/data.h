// Test data and expected values. The host and the device compile this same text.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define SHARED static inline __host__ __device__
#else
#define SHARED static inline
#endif

// Sixty-four random bits that depend on nothing but the seed and the position. Because each
// position has its own, data that lands at the wrong address is wrong data.
SHARED uint64_t random_word(uint64_t seed, uint64_t index) {
    uint64_t x = (index + 1) * 0x9e3779b97f4a7c15ULL + seed * 0xd1342543de82ef95ULL;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93ULL;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93ULL;
    return x ^ (x >> 32);
}

// The bytes after a buffer's last whole word follow the same pattern.
SHARED uint8_t pattern_byte(uint64_t seed, uint64_t offset) {
    return (uint8_t)(random_word(seed, offset / 8) >> (offset % 8 * 8));
}

enum stream_operation { STREAM_COPY, STREAM_SCALE, STREAM_ADD, STREAM_TRIAD, STREAM_OPERATIONS };

// Forty-eight random bits: every STREAM result is then exact, fused or not.
SHARED double stream_input(uint64_t array, uint64_t index) {
    return (double)(int64_t)(random_word(array, index) >> 16) * (1.0 / 281474976710656.0);
}

SHARED bool stream_reads_both(enum stream_operation operation) {
    return operation == STREAM_ADD || operation == STREAM_TRIAD;
}

#define STREAM_RESULT(operation, a, b)                                                             \
    ((operation) == STREAM_COPY    ? (a)                                                           \
     : (operation) == STREAM_SCALE ? 11 * (a)                                                      \
     : (operation) == STREAM_ADD   ? (a) + (b)                                                     \
                                   : (b) + 11 * (a))

SHARED double stream_expected(enum stream_operation operation, uint64_t index) {
    double a = stream_input(0, index), b = stream_input(1, index);
    return STREAM_RESULT(operation, a, b);
}

// Two cache lines, since processors fetch lines in pairs.
struct chain_link {
    uint64_t next, unused[15];
};

// One cycle through all of `count` links, a power of two, in an order that no prefetcher foresees.
SHARED uint64_t chain_next(uint64_t index, uint64_t count) {
    return (index * 0xd1342543de82ef95ULL + 0x9e3779b97f4a7c15ULL) & (count - 1);
}

// Each load waits for the one before. The mask keeps a damaged link from leading outside.
SHARED uint64_t chain_follow(const volatile struct chain_link *links, uint64_t count,
                             uint64_t index, uint64_t steps) {
    for (uint64_t step = 0; step < steps; step++)
        index = links[index].next & (count - 1);
    return index;
}

SHARED uint64_t chain_end(uint64_t count, uint64_t steps) {
    uint64_t index = 0;
    for (uint64_t step = 0; step < steps % count; step++)
        index = chain_next(index, count);
    return index;
}

// Each odd pattern is the inverse of the one before, so every bit holds both its values.
enum memory_pattern {
    PATTERN_ADDRESS,
    PATTERN_WALKING_BIT = 2,
    PATTERN_RANDOM = 4,
    MEMORY_PATTERNS = 6
};

SHARED uint64_t memory_word(unsigned pattern, unsigned pass, uint64_t address) {
    uint64_t word = pattern < PATTERN_WALKING_BIT ? address
                    : pattern < PATTERN_RANDOM    ? (uint64_t)1 << (address / 8 + pass) % 64
                                                  : random_word(pass, address / 16);
    // The two words of an access share a hash, which would else take as long as the memory.
    if (pattern >= PATTERN_RANDOM && address & 8)
        word *= 0x9e3779b97f4a7c15ULL;
    return pattern % 2 ? ~word : word;
}

// Exact in every format of 16 bits or more. FP32 holds any sum of MOST_EXACT_TERMS products.
enum { MOST_EXACT_TERMS = 16384 };

SHARED int small_integer(uint64_t seed, uint64_t index) {
    return (int)((random_word(seed, index) >> 32) * 63 >> 32) - 31;
}
