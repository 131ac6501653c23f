#pragma once

#include "device/kernels/common.cuh"

KERNEL(fill_pattern) {
    FOR_EACH_INDEX (i, in.bytes / 16) {
        struct word_pair pair = {random_word(in.seed, 2 * i), random_word(in.seed, 2 * i + 1)};
        ((struct word_pair *)in.data)[i] = pair;
    }
    FOR_EACH_INDEX (i, in.bytes % 16)
        ((uint8_t *)in.data)[in.bytes - 1 - i] = pattern_byte(in.seed, in.bytes - 1 - i);
}

KERNEL(check_pattern) {
    struct tally own = {0, 0, 0};
    FOR_EACH_INDEX (i, in.bytes / 16) {
        struct word_pair pair = ((const struct word_pair *)in.data)[i];
        if (pair.first != random_word(in.seed, 2 * i))
            tally_note_wrong(&own, 16 * i);
        if (pair.second != random_word(in.seed, 2 * i + 1))
            tally_note_wrong(&own, 16 * i + 8);
    }
    FOR_EACH_INDEX (i, in.bytes % 16)
        if (((const uint8_t *)in.data)[in.bytes - 1 - i] != pattern_byte(in.seed, in.bytes - 1 - i))
            tally_note_wrong(&own, in.bytes - 1 - i);
    hand_in(in.tally, &own);
}

// With a small grid, as across a link, each thread keeps several loads in flight.
KERNEL(copy) {
    enum { IN_FLIGHT = 4 };
    const struct word_pair *from = (const struct word_pair *)in.from;
    struct word_pair *to = (struct word_pair *)in.to;
    uint64_t count = in.bytes / 16, stride = threads_in_grid(), i = thread_in_grid();
    for (; i + (IN_FLIGHT - 1) * stride < count; i += IN_FLIGHT * stride) {
        struct word_pair held[IN_FLIGHT];
        UNROLLED (j, IN_FLIGHT)
            held[j] = from[i + j * stride];
        UNROLLED (j, IN_FLIGHT)
            to[i + j * stride] = held[j];
    }
    for (; i < count; i += stride)
        to[i] = from[i];
    FOR_EACH_INDEX (j, in.bytes % 16)
        ((uint8_t *)in.to)[in.bytes - 1 - j] = ((const uint8_t *)in.from)[in.bytes - 1 - j];
}

// Neighbouring warps copy in opposite directions. Two kernels would starve each other in turns.
KERNEL(copy_both) {
    FOR_EACH_INDEX (i, in.ways[0].bytes / 8) {
        uint64_t at = i / 64 * 32 + i % 32;
        struct copy_arguments way = i / 32 % 2 ? in.ways[1] : in.ways[0];
        for (unsigned repeat = 0; repeat < in.repeats; repeat++)
            copy_16_bytes_anew((struct word_pair *)way.to + at,
                               (const struct word_pair *)way.from + at);
    }
}

KERNEL(fill_stream) {
    FOR_EACH_INDEX (i, in.count)
        in.data[i] = stream_input(in.array, i);
}

KERNEL(stream) {
    FOR_EACH_INDEX (i, in.count / 2) {
        struct double_pair a = ((const struct double_pair *)in.a)[i], b = {0, 0};
        if (stream_reads_both(in.operation))
            b = ((const struct double_pair *)in.b)[i];
        struct double_pair out = {STREAM_RESULT(in.operation, a.first, b.first),
                                  STREAM_RESULT(in.operation, a.second, b.second)};
        ((struct double_pair *)in.out)[i] = out;
    }
}

KERNEL(check_stream) {
    struct tally own = {0, 0, 0};
    FOR_EACH_INDEX (i, in.count / 2) {
        struct double_pair out = ((const struct double_pair *)in.out)[i];
        if (out.first != stream_expected(in.operation, 2 * i))
            tally_note_wrong(&own, 2 * i);
        if (out.second != stream_expected(in.operation, 2 * i + 1))
            tally_note_wrong(&own, 2 * i + 1);
    }
    hand_in(in.tally, &own);
}

KERNEL(digest) {
    struct tally own = {0, 0, 0};
    FOR_EACH_INDEX (i, in.words)
        own.digest += random_word(in.data[i], i);
    hand_in(in.tally, &own);
}

DEVICE struct word_pair memory_pair(struct memory_sweep sweep, uint64_t index) {
    uint64_t address = (uintptr_t)sweep.data / 16 * 16 + 16 * index;
    struct word_pair pair = {memory_word(sweep.pattern, sweep.pass, address),
                             memory_word(sweep.pattern, sweep.pass, address | 8)};
    return pair;
}

KERNEL(write_memory) {
    FOR_EACH_TILE (first, in.sweep.pairs) {
        UNROLLED (j, TILE_ITEMS) {
            uint64_t i = first + j * threads_in_block();
            if (i < in.sweep.pairs)
                ((struct word_pair *)in.sweep.data)[i] = memory_pair(in.sweep, i);
        }
    }
}

DEVICE void compare_pair(struct tally *tally, struct word_pair found, struct word_pair expected,
                         uint64_t position) {
    uint64_t first = found.first ^ expected.first, second = found.second ^ expected.second;
    if (!(first | second))
        return;
    struct tally own = {0, 0, 0, first | second};
    if (first)
        tally_note_wrong(&own, position);
    if (second)
        tally_note_wrong(&own, position + 8);
    hand_in(tally, &own);
}

DEVICE void load_tile(struct word_pair *held, const void *data, uint64_t first, uint64_t pairs) {
    UNROLLED (j, TILE_ITEMS) {
        uint64_t i = first + j * threads_in_block();
        held[j] = ((const struct word_pair *)data)[i < pairs ? i : first];
    }
}

KERNEL(check_memory) {
    FOR_EACH_TILE (first, in.sweep.pairs) {
        struct word_pair held[TILE_ITEMS];
        load_tile(held, in.sweep.data, first, in.sweep.pairs);
        UNROLLED (j, TILE_ITEMS) {
            uint64_t i = first + j * threads_in_block();
            if (i < in.sweep.pairs)
                compare_pair(in.tally, held[j], memory_pair(in.sweep, i),
                             (uintptr_t)in.sweep.data + 16 * i);
            if (i + 1 == in.sweep.pairs)
                atomic_add(&in.tally->digest, in.sweep.pairs);
        }
    }
}

KERNEL(compare) {
    FOR_EACH_TILE (first, in.pairs) {
        struct word_pair held[TILE_ITEMS], expected[TILE_ITEMS];
        load_tile(held, in.data, first, in.pairs);
        UNROLLED (j, TILE_ITEMS)
            expected[j] = ((const struct word_pair *)
                               in.expected)[(uint32_t)(first + j * threads_in_block()) % in.period];
        UNROLLED (j, TILE_ITEMS) {
            uint64_t i = first + j * threads_in_block();
            if (i < in.pairs)
                compare_pair(in.tally, held[j], expected[j], 16 * i);
            if (i + 1 == in.pairs)
                atomic_add(&in.tally->digest, 1);
        }
    }
}

KERNEL(flip_bits) {
    *in.word ^= in.bits;
}

KERNEL(fill_chain) {
    FOR_EACH_INDEX (i, in.count)
        in.links[i].next = chain_next(i, in.count);
}

KERNEL(chase) {
    *in.position = chain_follow(in.links, in.count, *in.position, in.steps);
}
