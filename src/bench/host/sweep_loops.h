// The loops of sweep.c. It includes this once for each vector width, having defined NAME, BYTES,
// TARGET and STREAM_STORE.

#define EACH_VECTOR(statement)                                                                     \
    for (size_t i = 0; i < count; i += 4) {                                                        \
        _Pragma("GCC unroll 4") for (size_t j = i; j < i + 4; j++) statement;                      \
    }

#define OPERATION_CASE(operation)                                                                  \
    case operation:                                                                                \
        if (sweep->kind == SWEEP_STREAMED) {                                                       \
            EACH_VECTOR(STREAM_STORE((double *)&out[j], STREAM_RESULT(operation, a[j], b[j])))     \
        } else {                                                                                   \
            EACH_VECTOR(((volatile vector *)out)[j] = STREAM_RESULT(operation, a[j], b[j]))        \
        }                                                                                          \
        break;

// NOLINTNEXTLINE(readability-function-cognitive-complexity): the macros count eightfold
TARGET static uint64_t NAME(const struct sweep *sweep) {
    typedef double vector __attribute__((vector_size(BYTES)));
    typedef uint64_t words __attribute__((vector_size(BYTES), may_alias));
    const vector *a = (const vector *)sweep->a, *b = (const vector *)sweep->b;
    vector *out = (vector *)sweep->out;
    size_t count = sweep->count / (BYTES / sizeof(double));
    if (sweep->kind == SWEEP_READ) {
        words sums = {0};
        EACH_VECTOR(sums += ((const words *)a)[j])
        uint64_t sum = 0;
        for (size_t i = 0; i < BYTES / sizeof sum; i++)
            sum += sums[i];
        return sum;
    }
    if (sweep->kind == SWEEP_FILL) {
        vector value = (vector){0} + sweep->a[0];
        EACH_VECTOR(((volatile vector *)out)[j] = value)
        return 0;
    }
    switch (sweep->operation) {
        OPERATION_CASE(STREAM_COPY)
        OPERATION_CASE(STREAM_SCALE)
        OPERATION_CASE(STREAM_ADD)
    default:
        OPERATION_CASE(STREAM_TRIAD)
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    return 0;
}

#undef NAME
#undef BYTES
#undef TARGET
#undef STREAM_STORE
