#include "unit.h"

#include "judge/criteria.h"

static bool violated(const char *body, double x) {
    const struct criteria *criteria =
        criteria_parse(arena, arena_printf(arena, "lambda x: %s", body), NULL, error);
    if (!criteria)
        fail_msg("%s: %s", body, error->message);
    return criteria_violated(criteria, x);
}

TEST(expressions_mean_what_they_do_in_python) {
    static const char *const truths[] = {
        "-2**2 == -4",
        "2**3**2 == 512",
        "2**-1 == .5",
        "-7//2 == -4",
        "-7%3 == 2",
        "7%-3 == -2",
        "1+2*3 == 7",
        "8/4/2 == 1",
        "1<x<4",
        "not 3<x<4",
        "not x == 1 and x",
        "(0 or 5) == 5",
        "(x and 7) == 7",
        "True if x>5e-2 else False",
        "round(2.5) == 2",
        "round(2.675, 2) == 2.67",
        "round(1250, -2) == 1200",
        "int(-2.7) == -2",
        "max(1, x, 0) == abs(-2)",
        "True+True == x",
        "x>1 or 1/0>0",
        "1/(x-2) < 0",
        "x%0 > 9",
    };
    for (size_t i = 0; i < COUNT_OF(truths); i++)
        if (!violated(truths[i], 2))
            fail_msg("%s is not true", truths[i]);
    assert_false(violated("x>9 and 1/0>0", 2));
}

TEST(what_is_not_in_the_language_is_refused) {
    static const char *const texts[] = {"x>0",
                                        "lambda x:x+1",
                                        "lambda x:y>0",
                                        "lambda x:x.real>0",
                                        "lambda x:x>0;1",
                                        "lambda x:x[\"a\"]>0",
                                        "lambda x:min(x)>0",
                                        "lambda x:x>",
                                        "lambda x:x>nan",
                                        "lambda x:x=1",
                                        "lambda x,y:x>y",
                                        "lambda x:1 if x>0"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (criteria_parse(arena, texts[i], NULL, error))
            fail_msg("%s was taken", texts[i]);
    char deep[1024] = "lambda x:";
    memset(deep + strlen(deep), '(', 1000);
    assert_null(criteria_parse(arena, deep, NULL, error));
    assert_error_has("nested");
}

// Written with every bracket, beside its value.
static const char *random_expression(int depth, double x, double *value) {
    if (!depth || !random_below(4)) {
        *value = random_below(2) ? x : (double)random_below(9);
        return *value == x ? "x" : arena_printf(arena, "%g", *value);
    }
    double a = 0, b = 0;
    const char *left = random_expression(depth - 1, x, &a),
               *right = random_expression(depth - 1, x, &b);
    const double values[] = {a + b, a - b, a * b, a < b, a != 0 ? b : a, a != 0 ? a : b};
    uint64_t choice = random_below(COUNT_OF(values));
    *value = values[choice];
    return arena_printf(arena, "(%s %s %s)", left,
                        (const char *[]){"+", "-", "*", "<", "and", "or"}[choice], right);
}

TEST(random_expressions_have_their_values) {
    for (int i = 0; i < 2000; i++) {
        double x = random_normal(), value = 0;
        const char *text = random_expression(4, x, &value);
        assert_true(violated(arena_printf(arena, "%s == %.17g", text, value), x));
    }
}

TEST(a_damaged_criteria_is_taken_or_refused_with_a_reason) {
    double values[] = {1, NAN};
    struct stored stored[] = {{"a", false},
                              {"b", true, text_list_of((const char *[]){"m", "n", NULL}), values}};
    for (int i = 0; i < 5000; i++) {
        char *text = arena_text(
            arena, "lambda l: l['a']+l[\"b\"]['m']>len(l['b']) if min(l['b'].values()) else not 1");
        text[random_below(strlen(text))] = "()[]'\"+.,ab l1"[random_below(14)];
        *error->message = 0;
        const struct criteria *criteria =
            criteria_parse(arena, text, &(stored_list){stored, 2}, error);
        assert_true(criteria || *error->message);
        if (criteria)
            criteria_violated(criteria, 0);
    }
}

RUN_TESTS(CASE(expressions_mean_what_they_do_in_python),
          CASE(what_is_not_in_the_language_is_refused), CASE(random_expressions_have_their_values),
          CASE(a_damaged_criteria_is_taken_or_refused_with_a_reason))
