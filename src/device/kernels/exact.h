// Inputs of reductions whose every partial result is exact, in any order and grouping. An input and
// a result each take constant time, whatever the number of ranks: the ranks' parts telescope.
#pragma once

#include "device/kernels/element.h"

// In nccl-tests' order.
enum datum {
    DATUM_INT8,
    DATUM_UINT8,
    DATUM_INT32,
    DATUM_UINT32,
    DATUM_INT64,
    DATUM_UINT64,
    DATUM_HALF,
    DATUM_FLOAT,
    DATUM_DOUBLE,
    DATUM_BFLOAT16,
    DATUM_E4M3,
    DATUM_E5M2,
    DATA
};

enum reduction {
    REDUCE_SUM,
    REDUCE_PRODUCT,
    REDUCE_MAX,
    REDUCE_MIN,
    REDUCE_AVERAGE,
    REDUCE_SCALED_SUM, // odd ranks count twice
    REDUCTIONS
};

struct exact_case {
    enum datum type;
    enum reduction reduction;
    uint64_t ranks, seed;
    bool scales_first; // the library multiplies the parts of an average by 1/n, and then adds
};

SHARED bool datum_is_float(enum datum type) {
    return type >= DATUM_HALF;
}

SHARED enum element datum_format(enum datum type) {
    return type == DATUM_HALF       ? ELEMENT_FP16
           : type == DATUM_FLOAT    ? ELEMENT_FP32
           : type == DATUM_DOUBLE   ? ELEMENT_FP64
           : type == DATUM_BFLOAT16 ? ELEMENT_BF16
           : type == DATUM_E4M3     ? ELEMENT_FP8_E4M3
                                    : ELEMENT_FP8_E5M2;
}

SHARED unsigned datum_bytes(enum datum type) {
    return datum_is_float(type)   ? element_bits(datum_format(type)) / 8
           : type <= DATUM_UINT8  ? 1
           : type <= DATUM_UINT32 ? 4
                                  : 8;
}

SHARED uint64_t datum_mask(enum datum type) {
    unsigned bytes = datum_bytes(type);
    return bytes >= 8 ? ~(uint64_t)0 : ((uint64_t)1 << 8 * bytes) - 1;
}

// 0 for an unsigned type.
SHARED uint64_t datum_sign(enum datum type) {
    return datum_is_float(type) || type % 2 == 0 ? datum_mask(type) / 2 + 1 : 0;
}

SHARED uint64_t datum_load(enum datum type, const void *array, uint64_t index) {
    unsigned bytes = datum_bytes(type);
    return bytes == 1   ? ((const uint8_t *)array)[index]
           : bytes == 2 ? ((const uint16_t *)array)[index]
           : bytes == 4 ? ((const uint32_t *)array)[index]
                        : ((const uint64_t *)array)[index];
}

SHARED void datum_store(enum datum type, void *array, uint64_t index, uint64_t code) {
    unsigned bytes = datum_bytes(type);
    if (bytes == 1)
        ((uint8_t *)array)[index] = (uint8_t)code;
    else if (bytes == 2)
        ((uint16_t *)array)[index] = (uint16_t)code;
    else if (bytes == 4)
        ((uint32_t *)array)[index] = (uint32_t)code;
    else
        ((uint64_t *)array)[index] = code;
}

SHARED double datum_decode(enum datum type, uint64_t code) {
    return element_decode(datum_format(type), code);
}

SHARED uint64_t datum_encode(enum datum type, double value) {
    return element_encode(datum_format(type), value);
}

SHARED uint64_t datum_bias(enum datum type) {
    return ((uint64_t)1 << (element_exponent_bits(datum_format(type)) - 1)) - 1;
}

// The code of 2^(exponent - bias) times a random significand.
SHARED uint64_t datum_in_binade(enum datum type, uint64_t exponent, uint64_t random) {
    unsigned fraction_bits = element_fraction_bits(datum_format(type));
    return exponent << fraction_bits | random >> (64 - fraction_bits);
}

// One step of a reduction. Averages and scaled sums add.
SHARED uint64_t datum_combine(enum datum type, enum reduction reduction, uint64_t a, uint64_t b) {
    bool chooses = reduction == REDUCE_MAX || reduction == REDUCE_MIN;
    if (!datum_is_float(type)) {
        if (chooses)
            return ((a ^ datum_sign(type)) > (b ^ datum_sign(type))) == (reduction == REDUCE_MAX)
                       ? a
                       : b;
        return (reduction == REDUCE_PRODUCT ? a * b : a + b) & datum_mask(type);
    }
    double x = datum_decode(type, a), y = datum_decode(type, b);
    if (chooses)
        return (x > y) == (reduction == REDUCE_MAX) ? a : b;
    return datum_encode(type, reduction == REDUCE_PRODUCT ? x * y : x + y);
}

SHARED uint64_t datum_divide(enum datum type, uint64_t code, uint64_t ranks) {
    if (datum_is_float(type))
        return datum_encode(type, datum_decode(type, code) / (double)ranks);
    return code & datum_sign(type) ? -((-code & datum_mask(type)) / ranks) & datum_mask(type)
                                   : code / ranks;
}

// What one element's ranks have in common. Their places count from the pivot.
struct exact_element {
    const struct exact_case *of;
    uint64_t key, pivot;
};

SHARED struct exact_element exact_element_at(const struct exact_case *of, uint64_t index) {
    uint64_t key = random_word(of->seed, index);
    struct exact_element element = {of, key, (key >> 32) * of->ranks >> 32};
    return element;
}

// The inverse of an odd number, modulo 2^64.
SHARED uint64_t odd_inverse(uint64_t odd) {
    uint64_t inverse = odd;
    for (int step = 0; step < 5; step++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

// Whole multiples of one power of two, of one sign, whose total fits in the significand. With more
// ranks than that allows, the last places give zero.
SHARED uint64_t exact_float_sum(struct exact_element element, uint64_t from, uint64_t to) {
    enum datum type = element.of->type;
    uint64_t room = (uint64_t)2 << element_fraction_bits(datum_format(type));
    uint64_t active =
        element.of->ranks < room / 2 ? element.of->ranks : room / 2 - 1; // so that parts differ
    if (from >= active)
        return 0;
    to = to < active ? to : active;
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every format has room for at least 8
    uint64_t stride = room / (active + 1), total = (to - from) * stride +
                                                   random_word(element.key, to) % stride -
                                                   random_word(element.key, from) % stride;
    return datum_encode(type, (double)total * (double)(1 << (element.key & 3)) *
                                  (element.key & 4 ? -0.25 : 0.25));
}

// The pivot has the significand. The next few give 2 and 1/2 in turn, and all give signs.
SHARED uint64_t exact_float_product(struct exact_element element, uint64_t from, uint64_t to) {
    enum datum type = element.of->type;
    uint64_t bias = datum_bias(type), first = from < bias ? from : bias,
             last = to < bias ? to : bias;
    uint64_t sign =
        (random_word(element.key, from) ^ random_word(element.key, to)) & datum_sign(type);
    return sign | datum_in_binade(type, bias + last % 2 - first % 2, from ? 0 : element.key << 8);
}

// The pivot wins. Ordinals count the type's values, leaving out zeros and subnormals.
SHARED uint64_t exact_extreme(struct exact_element element, uint64_t place) {
    enum datum type = element.of->type;
    uint64_t least = datum_is_float(type) ? datum_in_binade(type, 1, 0) : 0,
             half = least ? 2 * datum_bias(type) * least : 0,
             top = least ? 2 * half - 1 : datum_mask(type);
    uint64_t ordinal = random_word(element.key, 0) % top + 1;
    ordinal = place ? random_word(element.key, place) % ordinal : ordinal;
    ordinal = element.of->reduction == REDUCE_MAX ? ordinal : top - ordinal;
    return !least           ? ordinal ^ datum_sign(type)
           : ordinal < half ? datum_sign(type) | (least + half - 1 - ordinal)
                            : least + ordinal - half;
}

// Two places give the same value, and the rest none, as a library may round each part when it
// divides.
SHARED uint64_t exact_float_average(struct exact_element element, uint64_t from, uint64_t to) {
    if (from > 1)
        return 0;
    uint64_t bias = datum_bias(element.of->type), exponent = bias;
    while (exponent < 2 * bias - 1 && element.of->ranks >> (exponent - bias))
        exponent++;
    bool may_vanish = exponent == 2 * bias - 1; // and a zero has no sure sign
    return (element.key & 1 && !may_vanish ? datum_sign(element.of->type) : 0) |
           datum_in_binade(element.of->type, exponent + (to - from > 1), element.key << 8);
}

// The reduction over places `from` to `to - 1`, which are one place or all.
SHARED uint64_t exact_over(struct exact_element element, uint64_t from, uint64_t to) {
    enum datum type = element.of->type;
    enum reduction reduction = element.of->reduction;
    if (reduction == REDUCE_MAX || reduction == REDUCE_MIN)
        return exact_extreme(element, from);
    if (datum_is_float(type))
        return reduction == REDUCE_PRODUCT   ? exact_float_product(element, from, to)
               : reduction != REDUCE_AVERAGE ? exact_float_sum(element, from, to)
                                             : exact_float_average(element, from, to);
    uint64_t first = random_word(element.key, from), last = random_word(element.key, to);
    return datum_mask(type) &
           (reduction == REDUCE_PRODUCT ? (last | 1) * odd_inverse(first | 1)
                                        : (last - first) << (reduction == REDUCE_SCALED_SUM));
}

// What a rank adds to the reduction, after any scaling of its own.
SHARED uint64_t exact_part(const struct exact_case *of, uint64_t rank, uint64_t index) {
    struct exact_element element = exact_element_at(of, index);
    uint64_t place = rank - element.pivot + (rank < element.pivot ? of->ranks : 0);
    return exact_over(element, place, place + 1);
}

SHARED uint64_t exact_input(const struct exact_case *of, uint64_t rank, uint64_t index) {
    uint64_t part = exact_part(of, rank, index);
    return of->reduction == REDUCE_SCALED_SUM && rank % 2 ? datum_divide(of->type, part, 2) : part;
}

SHARED uint64_t exact_result(const struct exact_case *of, uint64_t index) {
    uint64_t whole = exact_over(exact_element_at(of, index), 0, of->ranks);
    return of->reduction == REDUCE_AVERAGE ? datum_divide(of->type, whole, of->ranks) : whole;
}

// In units of the last place. Only a float average has any: 1/n may be rounded before it is used.
SHARED uint64_t exact_tolerance(const struct exact_case *of) {
    return of->scales_first && of->reduction == REDUCE_AVERAGE && datum_is_float(of->type) &&
                   of->ranks & (of->ranks - 1)
               ? 2
               : 0;
}

// For the collectives that only copy.
SHARED uint64_t exact_copied(const struct exact_case *of, uint64_t rank, uint64_t index) {
    return random_word(of->seed + (rank << 32), index) & datum_mask(of->type);
}
