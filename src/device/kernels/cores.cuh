// Known-answer tests that keep a record for each multiprocessor.
#pragma once

#include "device/kernels/common.cuh"

DEVICE void record_visit(struct unit_record *record, bool wrong, uint64_t start) {
    if (wrong)
        atomic_add(&record->wrong, 1);
    if (thread_in_block() == 0) {
        atomic_add(&record->blocks, 1);
        atomic_add(&record->nanoseconds, nanoseconds_now() - start);
    }
}

#define CORE_KERNEL(name, signature)                                                               \
    KERNEL(name) {                                                                                 \
        uint64_t unit = multiprocessor() % MOST_UNITS, start = nanoseconds_now();                  \
        unsigned lane = (unsigned)(thread_in_block() % LANES), rounds = 0;                         \
        bool wrong = false;                                                                        \
        do {                                                                                       \
            uint64_t found = signature(unforeseen(lane), in.test.steps);                           \
            wrong |= (found ^ (unit == in.test.wrong_unit)) != in.test.expected[lane];             \
        } while (unit == in.test.slow_unit && ++rounds < 2);                                       \
        record_visit(&in.test.records[unit], wrong, start);                                        \
    }

// Counts wrong words. Each thread reads what one of another warp wrote. Eight such blocks fill the
// largest shared memory.
DEVICE uint64_t shared_memory_errors(unsigned lane, unsigned steps) {
    enum { WORDS = 27 * 256 };
    BLOCK_SHARED volatile uint32_t words[WORDS];
    unsigned own = (unsigned)thread_in_block(), threads = (unsigned)threads_in_block();
    uint64_t errors = lane / LANES;
    for (unsigned step = 0; step < steps; step++) {
        uint32_t factor = (uint32_t)random_word(0, step / 2) | 1, inverse = step % 2 ? ~0U : 0;
        for (unsigned i = own; i < WORDS; i += threads)
            words[i] = (i + 1) * factor ^ inverse;
        block_barrier();
        for (unsigned i = (own + LANES + step) % threads; i < WORDS; i += threads)
            errors += words[i] != ((i + 1) * factor ^ inverse);
        block_barrier();
    }
    return errors;
}

CORE_KERNEL(cores_integer, integer_signature)
CORE_KERNEL(cores_fp32, fp32_signature)
CORE_KERNEL(cores_fp64, fp64_signature)
CORE_KERNEL(cores_shared_memory, shared_memory_errors)
