#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "judge/criteria_tree.h"

struct parser {
    struct arena *arena;
    const char *rest, *parameter;
    const stored_list *stored;
    int depth;
    struct error *error;
};

static const char *const symbols[] = {[LESS_OR_EQUAL] = "<=",
                                      ">=",
                                      "==",
                                      "!=",
                                      "<",
                                      ">",
                                      "+",
                                      "-",
                                      "**",
                                      "//",
                                      "*",
                                      "/",
                                      "%",
                                      "abs",
                                      "bool",
                                      "float",
                                      "int",
                                      "len",
                                      "max",
                                      "min",
                                      "round",
                                      "sum"};

static bool is_letter(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool accept(struct parser *parser, const char *token) {
    parser->rest += strspn(parser->rest, " \t\r\n");
    if (!text_starts_with(parser->rest, token) ||
        (is_letter(*token) && is_letter(parser->rest[strlen(token)])))
        return false;
    parser->rest += strlen(token);
    return true;
}

// NUMBER when none of them comes.
static enum operation accept_one_of(struct parser *parser, enum operation first,
                                    enum operation last) {
    for (enum operation operation = first; operation <= last; operation++)
        if (accept(parser, symbols[operation]))
            return operation;
    return NUMBER;
}

static void *expected(struct parser *parser, const char *what) {
    if (*parser->rest)
        REFUSE(parser->error, "expected %s at '%.40s'", what, parser->rest);
    else
        REFUSE(parser->error, "expected %s at the end", what);
    return NULL;
}

static struct criteria *leaf(struct parser *parser, struct criteria node) {
    return arena_copy(parser->arena, &node, sizeof node);
}

static struct criteria *with_operand(struct parser *parser, struct criteria *node,
                                     const struct criteria *operand) {
    if (!node || !operand)
        return NULL;
    bool takes_values = node->operation == LEN || node->operation == MAXIMUM ||
                        node->operation == MINIMUM || node->operation == SUM;
    if ((operand->operation == STORED_MAP && node->operation != LEN) ||
        (operand->operation == STORED_VALUES && !takes_values)) {
        REFUSE(
            parser->error,
            "%s stores many values; use min, max, sum or len of its .values(), or name one metric",
            operand->stored->rule);
        return NULL;
    }
    LIST_ADD(parser->arena, node->operands, operand);
    return node;
}

static struct criteria *joined(struct parser *parser, enum operation operation,
                               const struct criteria *left, const struct criteria *right) {
    struct criteria *node = with_operand(
        parser, with_operand(parser, leaf(parser, (struct criteria){operation}), left), right);
    if (node && operation <= AND)
        node->may_be_truth = left->may_be_truth || right->may_be_truth;
    return node;
}

static const char *parse_subscript(struct parser *parser) {
    bool double_quote = accept(parser, "\"");
    const char *end = double_quote || accept(parser, "'")
                          ? strchr(parser->rest, double_quote ? '"' : '\'')
                          : NULL;
    if (!end)
        return expected(parser, "a name in quotes");
    const char *name = arena_printf(parser->arena, "%.*s", (int)(end - parser->rest), parser->rest);
    parser->rest = end + 1;
    return accept(parser, "]") ? name : expected(parser, "]");
}

static struct criteria *parse_stored(struct parser *parser) {
    const char *rule =
        accept(parser, "[") ? parse_subscript(parser) : expected(parser, "[\"RULE\"]");
    if (!rule)
        return NULL;
    struct criteria node = {STORED_COUNT};
    FOR_EACH (stored, *parser->stored)
        if (text_equal(stored->rule, rule))
            node.stored = stored;
    if (!node.stored) {
        REFUSE(parser->error, "'%.200s' is no earlier rule with store: true", rule);
        return NULL;
    }
    if (!node.stored->holds_values)
        return leaf(parser, node);
    if (accept(parser, "[")) {
        node.operation = STORED_VALUE;
        node.metric = parse_subscript(parser);
        return node.metric ? leaf(parser, node) : NULL;
    }
    node.operation = accept(parser, ".values()") ? STORED_VALUES : STORED_MAP;
    return leaf(parser, node);
}

static struct criteria *parse_expression(struct parser *parser);

static bool fits_function(const struct criteria *call) {
    size_t count = call->operands.count, collections = 0;
    FOR_EACH (operand, call->operands)
        collections +=
            (*operand)->operation == STORED_MAP || (*operand)->operation == STORED_VALUES;
    if (call->operation == MAXIMUM || call->operation == MINIMUM)
        return (count == 1) == (collections > 0);
    if (call->operation == LEN || call->operation == SUM)
        return count == 1 && collections;
    return count <= (call->operation == ROUND ? 2 : 1);
}

static struct criteria *parse_call(struct parser *parser, enum operation function) {
    struct criteria *call =
        accept(parser, "(")
            ? leaf(parser, (struct criteria){function, .may_be_truth = function == BOOL})
            : expected(parser, "(");
    while (call && (!call->operands.count || accept(parser, ",")))
        call = with_operand(parser, call, parse_expression(parser));
    if (!call)
        return NULL;
    if (!fits_function(call)) {
        REFUSE(parser->error, "%s cannot take these arguments", symbols[function]);
        return NULL;
    }
    return accept(parser, ")") ? call : expected(parser, ")");
}

static struct criteria *parse_atom(struct parser *parser) {
    if (accept(parser, parser->parameter))
        return parser->stored ? parse_stored(parser) : leaf(parser, (struct criteria){ARGUMENT});
    bool truth = accept(parser, "True");
    if (truth || accept(parser, "False"))
        return leaf(parser, (struct criteria){NUMBER, truth, .may_be_truth = true});
    if (accept(parser, "(")) {
        struct criteria *inner = parse_expression(parser);
        return !inner || accept(parser, ")") ? inner : expected(parser, ")");
    }
    enum operation function = accept_one_of(parser, ABS, SUM);
    if (function != NUMBER)
        return parse_call(parser, function);
    char *end = NULL;
    double number = strtod(parser->rest, &end);
    if (end == parser->rest || !(isdigit((unsigned char)*parser->rest) || *parser->rest == '.'))
        return expected(parser, "a number, the lambda's parameter, or abs, bool, float, int, len, "
                                "max, min, round or sum");
    parser->rest = end;
    return leaf(parser, (struct criteria){NUMBER, number});
}

// Every nesting passes through here.
static struct criteria *descend(struct parser *parser, struct criteria *(*parse)(struct parser *)) {
    if (++parser->depth > CRITERIA_MAX_DEPTH) {
        REFUSE(parser->error, "it is nested more than %d deep", CRITERIA_MAX_DEPTH);
        return NULL;
    }
    struct criteria *node = parse(parser);
    parser->depth--;
    return node;
}

static struct criteria *parse_unary(struct parser *parser) {
    enum operation sign = accept_one_of(parser, ADD, SUBTRACT);
    if (sign != NUMBER)
        return with_operand(parser, leaf(parser, (struct criteria){sign == ADD ? FLOAT : NEGATE}),
                            descend(parser, parse_unary));
    struct criteria *base = parse_atom(parser);
    return base && accept(parser, "**") ? joined(parser, POWER, base, descend(parser, parse_unary))
                                        : base;
}

static struct criteria *parse_term(struct parser *parser) {
    struct criteria *left = parse_unary(parser);
    for (enum operation operation;
         left && (operation = accept_one_of(parser, FLOOR_DIVIDE, REMAINDER));)
        left = joined(parser, operation, left, parse_unary(parser));
    return left;
}

static struct criteria *parse_sum(struct parser *parser) {
    struct criteria *left = parse_term(parser);
    for (enum operation operation; left && (operation = accept_one_of(parser, ADD, SUBTRACT));)
        left = joined(parser, operation, left, parse_term(parser));
    return left;
}

static struct criteria *parse_not(struct parser *parser) {
    if (accept(parser, "not"))
        return with_operand(parser, leaf(parser, (struct criteria){NOT, .may_be_truth = true}),
                            descend(parser, parse_not));
    struct criteria *first = parse_sum(parser);
    enum operation relation = first ? accept_one_of(parser, LESS_OR_EQUAL, GREATER) : NUMBER;
    if (relation == NUMBER)
        return first;
    struct criteria *chain =
        with_operand(parser, leaf(parser, (struct criteria){COMPARE, .may_be_truth = true}), first);
    for (; chain && relation != NUMBER; relation = accept_one_of(parser, LESS_OR_EQUAL, GREATER))
        chain = with_operand(parser,
                             with_operand(parser, chain, leaf(parser, (struct criteria){relation})),
                             parse_sum(parser));
    return chain;
}

static struct criteria *parse_and(struct parser *parser) {
    struct criteria *left = parse_not(parser);
    while (left && accept(parser, "and"))
        left = joined(parser, AND, left, parse_not(parser));
    return left;
}

static struct criteria *parse_or(struct parser *parser) {
    struct criteria *left = parse_and(parser);
    while (left && accept(parser, "or"))
        left = joined(parser, OR, left, parse_and(parser));
    return left;
}

static struct criteria *parse_choice(struct parser *parser) {
    struct criteria *value = parse_or(parser);
    if (!value || !accept(parser, "if"))
        return value;
    struct criteria *condition = parse_or(parser);
    if (!condition)
        return NULL;
    return accept(parser, "else")
               ? with_operand(parser, joined(parser, CHOOSE, value, parse_expression(parser)),
                              condition)
               : expected(parser, "else");
}

static struct criteria *parse_expression(struct parser *parser) {
    return descend(parser, parse_choice);
}

const struct criteria *criteria_parse(struct arena *arena, const char *text,
                                      const stored_list *stored, struct error *error) {
    struct parser parser = {arena, text, .stored = stored, .error = error};
    if (strlen(text) > CRITERIA_MAX_BYTES) {
        REFUSE(error, "it is longer than %d bytes", CRITERIA_MAX_BYTES);
        return NULL;
    }
    if (!accept(&parser, "lambda") || !accept(&parser, "") || !is_letter(*parser.rest) ||
        isdigit((unsigned char)*parser.rest))
        return expected(&parser, "'lambda NAME:'");
    const char *start = parser.rest;
    while (is_letter(*parser.rest))
        parser.rest++;
    parser.parameter = arena_printf(arena, "%.*s", (int)(parser.rest - start), start);
    const struct criteria *root =
        accept(&parser, ":") ? parse_expression(&parser) : expected(&parser, ":");
    if (root && accept(&parser, "") && *parser.rest)
        return expected(&parser, "an operator");
    if (root && !root->may_be_truth) {
        REFUSE(error, "it gives a value, not true or false");
        return NULL;
    }
    return root;
}
