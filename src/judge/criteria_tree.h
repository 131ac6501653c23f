// A parsed criteria, as its parser and its evaluator share it.
#pragma once

#include "judge/criteria.h"

enum operation {
    NUMBER,
    ARGUMENT,
    STORED_COUNT,
    STORED_VALUE,
    STORED_MAP,
    STORED_VALUES,
    CHOOSE,
    OR,
    AND,
    NOT,
    NEGATE,
    COMPARE, // its operands alternate between values and the six below
    LESS_OR_EQUAL,
    GREATER_OR_EQUAL,
    EQUAL,
    UNEQUAL,
    LESS,
    GREATER,
    ADD,
    SUBTRACT,
    POWER,
    FLOOR_DIVIDE,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    ABS,
    BOOL,
    FLOAT,
    INT,
    LEN,
    MAXIMUM,
    MINIMUM,
    ROUND,
    SUM,
};

struct criteria {
    enum operation operation;
    double number;
    const struct stored *stored;
    const char *metric;
    bool may_be_truth;
    LIST(const struct criteria *) operands;
};
