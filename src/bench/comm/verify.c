#include "bench/comm/verify.h"

#include "bench/comm/world.h"

enum { MOST_CLUES = 256 };

static void show_life(size_t index) {
    if (index % 65536 == 0)
        world_pulse++;
}

static bool is_near(const struct row *row, uint64_t found, uint64_t expected) {
    return found == expected || (program_reduces(row->program) &&
                                 (found > expected ? found - expected : expected - found) <=
                                     exact_tolerance(&row->data));
}

static uint64_t expected_at(const struct row *row, size_t index) {
    show_life(index);
    struct origin origin = row_origin(row, index);
    return origin.rank < 0 ? exact_result(&row->data, origin.index)
                           : exact_copied(&row->data, (uint64_t)origin.rank, origin.index);
}

void verify_prepare(const struct row *row, const struct collective_call *call) {
    bool reduces = program_reduces(row->program);
    for (size_t i = 0, count = row_received(row); i < count; i++)
        datum_store(call->type, call->receive, i, ~expected_at(row, i));
    for (size_t i = 0, count = row_sent(row); i < count; i++) {
        show_life(i);
        datum_store(call->type, call->send, i,
                    reduces ? exact_input(&row->data, (uint64_t)row->rank, i)
                            : exact_copied(&row->data, (uint64_t)row->rank, row_own_index(row, i)));
    }
}

// Whether the rank's part is just what each of these elements lacks.
static bool explains(const struct row *row, int rank, const void *received, const size_t *clues,
                     size_t count) {
    const struct exact_case *data = &row->data;
    for (const size_t *index = clues; index < clues + count; index++) {
        uint64_t part = exact_part(data, (uint64_t)rank, row_origin(row, *index).index);
        part =
            data->reduction == REDUCE_AVERAGE ? datum_divide(data->type, part, data->ranks) : part;
        if (!is_near(row,
                     datum_combine(data->type, data->reduction,
                                   datum_load(data->type, received, *index), part),
                     expected_at(row, *index)))
            return false;
    }
    return true;
}

static int missing_rank(const struct row *row, const void *received, const size_t *clues,
                        size_t count) {
    int suspect = -1, suspects = 0;
    for (int rank = 0; rank < (int)row->data.ranks; rank++) {
        if (explains(row, rank, received, clues, count)) {
            suspect = rank;
            suspects++;
        }
    }
    return suspects == 1 ? suspect : -1;
}

struct mistakes verify_result(const struct row *row, const void *received) {
    enum { LEAST_CLUES = 4 }; // fewer fit some rank by chance
    struct mistakes mistakes = {.source = -1};
    size_t clues[MOST_CLUES];

    for (size_t i = 0, count = row_received(row); i < count; i++) {
        uint64_t found = datum_load(row->data.type, received, i), expected = expected_at(row, i);
        if (is_near(row, found, expected))
            continue;
        int source = row_origin(row, i).rank;
        if (!mistakes.count)
            mistakes = (struct mistakes){0, i, found, expected, source};
        mistakes.source = source == mistakes.source ? source : -1;
        if (mistakes.count < MOST_CLUES)
            clues[mistakes.count] = i;
        mistakes.count++;
    }
    if (program_reduces(row->program) && mistakes.count >= LEAST_CLUES) {
        mistakes.source = missing_rank(row, received, clues,
                                       mistakes.count < MOST_CLUES ? mistakes.count : MOST_CLUES);
        mistakes.is_missing = mistakes.source >= 0;
    }
    return mistakes;
}
