#include <math.h>

#include "base/text.h"
#include "judge/criteria_tree.h"

// As with an exception in Python, the first trouble decides.
struct evaluation {
    double argument;
    enum { FINE, VALUE_MISSING, UNDEFINED } trouble;
};

static double give_up(struct evaluation *evaluation, bool missing) {
    if (evaluation->trouble == FINE)
        evaluation->trouble = missing ? VALUE_MISSING : UNDEFINED;
    return 0;
}

static double evaluate(struct evaluation *evaluation, const struct criteria *node);

static double operand(struct evaluation *evaluation, const struct criteria *node, size_t index) {
    return evaluate(evaluation, node->operands.items[index]);
}

static bool related(enum operation relation, double a, double b) {
    switch (relation) {
    case LESS_OR_EQUAL:
        return a <= b;
    case GREATER_OR_EQUAL:
        return a >= b;
    case EQUAL:
        return a == b;
    case UNEQUAL:
        return a != b;
    case LESS:
        return a < b;
    default:
        return a > b;
    }
}

static bool chain_holds(struct evaluation *evaluation, const struct criteria *node) {
    double left = operand(evaluation, node, 0);
    for (size_t i = 1; i < node->operands.count; i += 2) {
        double right = operand(evaluation, node, i + 1);
        if (!related(node->operands.items[i]->operation, left, right))
            return false;
        left = right;
    }
    return true;
}

// Takes the sign of the divisor.
static double floored_remainder(double a, double b) {
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double arithmetic(struct evaluation *evaluation, const struct criteria *node) {
    double a = operand(evaluation, node, 0), b = operand(evaluation, node, 1), result = 0;
    switch (node->operation) {
    case ADD:
        return a + b;
    case SUBTRACT:
        return a - b;
    case MULTIPLY:
        return a * b;
    case POWER:
        result = pow(a, b);
        break;
    case DIVIDE:
        result = a / b;
        break;
    case REMAINDER:
        result = floored_remainder(a, b);
        break;
    default:
        result = rint((a - floored_remainder(a, b)) / b);
    }
    return isfinite(result) ? result : give_up(evaluation, false);
}

static double reduce(struct evaluation *evaluation, const struct criteria *node) {
    const struct stored *stored =
        node->operands.count == 1 ? node->operands.items[0]->stored : NULL;
    double count = 0, sum = 0, least = HUGE_VAL, most = -HUGE_VAL;
    for (size_t i = 0; i < (stored ? stored->metrics.count : node->operands.count); i++) {
        double value = stored ? stored->values[i] : operand(evaluation, node, i);
        if (isnan(value))
            continue;
        count++;
        sum += value;
        least = fmin(least, value);
        most = fmax(most, value);
    }
    if (node->operation == LEN)
        return count;
    if (count == 0)
        return give_up(evaluation, true);
    return node->operation == SUM ? sum : node->operation == MINIMUM ? least : most;
}

static double stored_value(struct evaluation *evaluation, const struct criteria *node) {
    for (size_t i = 0; i < node->stored->metrics.count; i++)
        if (text_equal(node->stored->metrics.items[i], node->metric) &&
            !isnan(node->stored->values[i]))
            return node->stored->values[i];
    return give_up(evaluation, true);
}

// By the exact value, as Python does: 2.675 lies under the half.
static double rounded(double value, double digits) {
    if (digits < 0)
        return rint(value / pow(10, -digits)) * pow(10, -digits);
    char text[700];
    snprintf(text, sizeof text, "%.*f", (int)fmin(digits, 340), value);
    text_to_number(text, &value);
    return value;
}

static double evaluate(struct evaluation *evaluation, const struct criteria *node) {
    double first = 0;
    switch (node->operation) {
    case NUMBER:
        return node->number;
    case ARGUMENT:
        return evaluation->argument;
    case STORED_COUNT:
        return node->stored->count;
    case STORED_VALUE:
        return stored_value(evaluation, node);
    case CHOOSE:
        return operand(evaluation, node, operand(evaluation, node, 2) == 0);
    case OR:
    case AND:
        first = operand(evaluation, node, 0);
        return (first != 0) == (node->operation == OR) ? first : operand(evaluation, node, 1);
    case NOT:
        return operand(evaluation, node, 0) == 0;
    case NEGATE:
        return -operand(evaluation, node, 0);
    case COMPARE:
        return chain_holds(evaluation, node);
    case ABS:
        return fabs(operand(evaluation, node, 0));
    case BOOL:
        return operand(evaluation, node, 0) != 0;
    case FLOAT:
        return operand(evaluation, node, 0);
    case INT:
        return trunc(operand(evaluation, node, 0));
    case ROUND:
        first = operand(evaluation, node, 0);
        return rounded(first, node->operands.count > 1 ? operand(evaluation, node, 1) : 0);
    case LEN:
    case MAXIMUM:
    case MINIMUM:
    case SUM:
        return reduce(evaluation, node);
    default:
        return arithmetic(evaluation, node);
    }
}

bool criteria_violated(const struct criteria *criteria, double argument) {
    struct evaluation evaluation = {argument};
    double result = evaluate(&evaluation, criteria);
    return evaluation.trouble == FINE ? result != 0 : evaluation.trouble == UNDEFINED;
}
