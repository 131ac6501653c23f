#include <stdlib.h>

#include "bench/comm/verify.h"
#include "bench/comm/world.h"
#include "unit.h"

// Rounding would pass unseen if it happened to cancel, so each step is also held against a wider
// type.
static uint64_t combined(const struct exact_case *data, uint64_t a, uint64_t b) {
    uint64_t result = datum_combine(data->type, data->reduction, a, b);
    if (datum_is_float(data->type)) {
        long double x = (long double)datum_decode(data->type, a),
                    y = (long double)datum_decode(data->type, b);
        long double truth = data->reduction == REDUCE_PRODUCT ? x * y
                            : data->reduction == REDUCE_MAX   ? fmaxl(x, y)
                            : data->reduction == REDUCE_MIN   ? fminl(x, y)
                                                              : x + y;
        assert_true((long double)datum_decode(data->type, result) == truth);
    }
    return result;
}

static bool divides_first(const struct exact_case *data) {
    return data->reduction == REDUCE_AVERAGE && datum_is_float(data->type) && data->scales_first;
}

// As a library may scale it: by a factor that was itself rounded, where the type can hold that.
static uint64_t scaled_input(const struct exact_case *data, uint64_t rank, uint64_t index) {
    uint64_t input = exact_input(data, rank, index);
    if (data->reduction == REDUCE_SCALED_SUM && rank % 2)
        return combined(data, input, input);
    if (!divides_first(data))
        return input;
    double factor = 1 / (double)data->ranks;
    if (datum_encode(data->type, factor) >= datum_in_binade(data->type, 1, 0))
        factor = datum_decode(data->type, datum_encode(data->type, factor));
    return datum_encode(data->type, datum_decode(data->type, input) * factor);
}

// Joins two partial results at a time: in a random tree, or in a random chain.
static void assert_exact(const struct exact_case *data, uint64_t *parts) {
    uint64_t index = random_below(1ULL << 40);
    for (uint64_t rank = 0; rank < data->ranks; rank++)
        parts[rank] = scaled_input(data, rank, index);
    for (uint64_t left = data->ranks; left > 1; left--) {
        uint64_t *one = &parts[random_below(left)], taken = *one;
        *one = parts[left - 1];
        uint64_t *other = &parts[index % 2 ? random_below(left - 1) : 0];
        *other = combined(data, *other, taken);
    }
    uint64_t found = data->reduction == REDUCE_AVERAGE && !divides_first(data)
                         ? datum_divide(data->type, *parts, data->ranks)
                         : *parts;
    assert_in_range(found - exact_result(data, index) + exact_tolerance(data), 0,
                    2 * exact_tolerance(data));
}

TEST(reductions_are_exact_in_any_order_and_grouping) {
    static const uint64_t sizes[] = {1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 255, 256, 1000, 2049, 100000};
    uint64_t *parts = NEW_ARRAY(arena, uint64_t, 100000);
    for (enum datum type = 0; type < DATA; type++)
        for (enum reduction reduction = 0; reduction < REDUCTIONS; reduction++)
            for (const uint64_t *ranks = sizes; ranks < sizes + COUNT_OF(sizes); ranks++)
                for (uint64_t tries = 2 + 2000 / *ranks; tries > 0; tries--)
                    assert_exact(&(struct exact_case){type, reduction, *ranks, random_below(1000),
                                                      tries % 2},
                                 parts);
}

TEST(integers_wrap_compare_and_divide_as_their_types_do) {
    assert_int_equal(datum_combine(DATUM_INT8, REDUCE_MAX, 0x80, 1), 1);
    assert_int_equal(datum_combine(DATUM_UINT8, REDUCE_MAX, 0x80, 1), 0x80);
    assert_int_equal(datum_combine(DATUM_UINT8, REDUCE_SUM, 200, 100), 44);
    assert_int_equal(datum_divide(DATUM_INT8, (uint8_t)-7, 2), (uint8_t)-3);
    assert_int_equal(datum_divide(DATUM_UINT8, 249, 2), 124);
}

enum { ELEMENTS = 2000, RANKS = 5 };

static void *reduced_without(const struct row *row, uint64_t absent) {
    void *result = NEW_ARRAY(arena, uint64_t, ELEMENTS);
    for (size_t i = 0; i < ELEMENTS; i++) {
        uint64_t first = !absent, whole = scaled_input(&row->data, first, i);
        for (uint64_t rank = first + 1; rank < RANKS; rank++)
            whole = rank == absent ? whole
                                   : combined(&row->data, whole, scaled_input(&row->data, rank, i));
        datum_store(row->data.type, result, i,
                    row->data.reduction == REDUCE_AVERAGE && !datum_is_float(row->data.type)
                        ? datum_divide(row->data.type, whole, RANKS)
                        : whole);
    }
    return result;
}

TEST(a_missing_rank_and_a_flipped_bit_are_seen_in_every_reduction) {
    for (enum datum type = 0; type < DATA; type++) {
        for (enum reduction reduction = 0; reduction < REDUCTIONS; reduction++) {
            struct row row = {programs, {type, reduction, RANKS, 7, true}, .count = ELEMENTS};
            uint64_t absent = random_below(RANKS), place = random_below(ELEMENTS);
            struct mistakes mistakes = verify_result(&row, reduced_without(&row, absent));
            assert_true(mistakes.count > ELEMENTS / RANKS / 2);
            assert_true(
                mistakes.source == (int)absent ||
                (reduction == REDUCE_AVERAGE && !datum_is_float(type) && mistakes.source < 0));
            void *whole = reduced_without(&row, RANKS);
            assert_int_equal(verify_result(&row, whole).count, 0);
            datum_store(type, whole, place,
                        datum_load(type, whole, place) ^ (exact_tolerance(&row.data) ? 8 : 1));
            mistakes = verify_result(&row, whole);
            assert_true(mistakes.count == 1 && mistakes.first == place && mistakes.source < 0);
        }
    }
}

static int colour_of_13(const char *split) {
    int colour = 0;
    setenv("NCCL_TESTS_SPLIT", split, 1);
    return world_colour(13, &colour, error) ? colour : -1;
}

TEST(splits_are_read_as_nccl_tests_reads_them) {
    assert_int_equal(colour_of_13("MOD 8"), 5);
    assert_int_equal(colour_of_13("div 8"), 1);
    assert_int_equal(colour_of_13("&0x7"), 5);
    assert_int_equal(colour_of_13("OR 0b10"), 15);
    assert_int_equal(colour_of_13("MOD 0"), -1);
    assert_int_equal(colour_of_13("AND x"), -1);
    setenv("NCCL_TESTS_SPLIT_MASK", "c", 1);
    assert_int_equal(colour_of_13("MOD 8"), 12);
}

RUN_TESTS(CASE(reductions_are_exact_in_any_order_and_grouping),
          CASE(integers_wrap_compare_and_divide_as_their_types_do),
          CASE(a_missing_rank_and_a_flipped_bit_are_seen_in_every_reduction),
          CASE(splits_are_read_as_nccl_tests_reads_them))
