// The number formats of matrices and tensors, for the host and the device alike.
#pragma once

#include "device/kernels/data.h"

enum element {
    ELEMENT_FP64,
    ELEMENT_FP32,
    ELEMENT_FP16,
    ELEMENT_BF16,
    ELEMENT_FP8_E4M3,
    ELEMENT_FP8_E5M2,
    ELEMENT_FP4_E2M1,
    ELEMENT_INT32,
    ELEMENT_INT8,
};

SHARED unsigned element_bits(enum element type) {
    switch (type) {
    case ELEMENT_FP64:
        return 64;
    case ELEMENT_FP32:
    case ELEMENT_INT32:
        return 32;
    case ELEMENT_FP16:
    case ELEMENT_BF16:
        return 16;
    case ELEMENT_FP4_E2M1:
        return 4;
    default:
        return 8;
    }
}

// 0 for an integer.
SHARED unsigned element_exponent_bits(enum element type) {
    switch (type) {
    case ELEMENT_FP64:
        return 11;
    case ELEMENT_FP32:
    case ELEMENT_BF16:
        return 8;
    case ELEMENT_FP16:
    case ELEMENT_FP8_E5M2:
        return 5;
    case ELEMENT_FP8_E4M3:
        return 4;
    case ELEMENT_FP4_E2M1:
        return 2;
    default:
        return 0;
    }
}

SHARED unsigned element_fraction_bits(enum element type) {
    return element_bits(type) - 1 - element_exponent_bits(type);
}

SHARED double double_of_bits(uint64_t bits) {
    double value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

SHARED uint64_t bits_of_double(double value) {
    uint64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Moving a narrow float's fields into a double's leaves it too small by this power of two.
SHARED double element_rebias(enum element type) {
    uint64_t bias = (1U << (element_exponent_bits(type) - 1)) - 1;
    return double_of_bits((2046 - bias) << 52);
}

// The inverse of that, without a division.
SHARED double element_unbias(enum element type) {
    return double_of_bits(((uint64_t)2046 << 52) - bits_of_double(element_rebias(type)));
}

SHARED double element_decode(enum element type, uint64_t code) {
    unsigned bits = element_bits(type), exponent_bits = element_exponent_bits(type);
    if (exponent_bits == 0)
        return (double)((int64_t)(code << (64 - bits)) >> (64 - bits));
    uint64_t sign = code >> (bits - 1), magnitude = code - (sign << (bits - 1));
    unsigned fraction_bits = element_fraction_bits(type);
    bool not_finite = type == ELEMENT_FP8_E4M3
                          ? magnitude == 0x7f
                          : bits > 4 && magnitude >> fraction_bits == (1U << exponent_bits) - 1;
    if (not_finite)
        return NAN;
    return double_of_bits(sign << 63 | magnitude << (52 - fraction_bits)) * element_rebias(type);
}

// Rounds to the nearest code. The value must lie within the format's range.
SHARED uint64_t element_encode(enum element type, double value) {
    unsigned bits = element_bits(type);
    if (element_exponent_bits(type) == 0)
        return (uint64_t)(int64_t)value & (((uint64_t)1 << bits) - 1);
    uint64_t magnitude = bits_of_double(fabs(value) * element_unbias(type));
    unsigned dropped = 52 - element_fraction_bits(type);
    magnitude = (magnitude + (((uint64_t)1 << dropped) >> 1)) >> dropped;
    return (uint64_t)(value < 0) << (bits - 1) | magnitude;
}

// Uniform in -1..1, or over every code for integers and for a format as coarse as FP4.
SHARED uint64_t element_random(enum element type, uint64_t seed, uint64_t index) {
    uint64_t word = random_word(seed, index);
    if (element_exponent_bits(type) <= 2)
        return word >> (64 - element_bits(type));
    return element_encode(type, (double)(int64_t)word * (1.0 / 9223372036854775808.0));
}

SHARED double element_load(enum element type, const void *array, uint64_t index) {
    switch (element_bits(type)) {
    case 64:
        return ((const double *)array)[index];
    case 32:
        return element_decode(type, ((const uint32_t *)array)[index]);
    case 16:
        return element_decode(type, ((const uint16_t *)array)[index]);
    case 8:
        return element_decode(type, ((const uint8_t *)array)[index]);
    default:
        return element_decode(
            type, (uint64_t)((const uint8_t *)array)[index / 2] >> (index % 2 * 4) & 15);
    }
}
