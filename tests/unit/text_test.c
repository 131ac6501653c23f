#include "unit.h"

#include "device/kernels/element.h"

static const char *words_of(const char *line) {
    text_list words = {0};
    return text_split_words(arena, line, &words, error) ? text_join(arena, &words, "|") : NULL;
}

TEST(lines_split_as_in_a_shell) {
    assert_string_equal(words_of(" a  b\tc "), "a|b|c");
    assert_string_equal(words_of("'{\"m\": 1}' x\\ y"), "{\"m\": 1}|x y");
    assert_string_equal(words_of("$HOME `id` *"), "$HOME|`id`|*");
    assert_null(words_of("'open"));
    assert_error_has("never closed");
}

TEST(numbers_are_spelt_as_python_spells_them) {
    assert_string_equal(text_of_number(3).text, "3.0");
    assert_string_equal(text_of_number(0.00501).text, "0.00501");
    assert_string_equal(text_of_number(1e-7).text, "1e-07");
}

TEST(any_number_reads_back_unchanged) {
    for (int i = 0; i < 5000; i++) {
        double value = double_of_bits(random_below(UINT64_MAX)), read = 0;
        if (isfinite(value)) {
            assert_true(text_to_number(text_of_number(value).text, &read));
            assert_true(read == value);
        }
    }
}

TEST(one_slip_of_the_finger_finds_the_name) {
    text_list known = text_list_of((const char *[]){"num_warm_up", "num_loops", "mem_type",
                                                    "copy_type", "bidirectional", NULL});
    for (int i = 0; i < 200; i++) {
        const char *meant = known.items[random_below(known.count)];
        char *typed = arena_text(arena, meant);
        typed[random_below(strlen(typed))] = 'z';
        text_refuse_unknown(error, "parameter", typed, &known);
        assert_error_has(arena_printf(arena, "the nearest is '%s'", meant));
    }
}

RUN_TESTS(CASE(lines_split_as_in_a_shell), CASE(numbers_are_spelt_as_python_spells_them),
          CASE(any_number_reads_back_unchanged), CASE(one_slip_of_the_finger_finds_the_name))
