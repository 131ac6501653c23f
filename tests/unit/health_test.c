#include "unit.h"

#include "base/file.h"
#include "device/kernels/signatures.h"
#include "judge/health_rules.h"
#include "measure/timeline.h"

TEST(a_timeline_of_any_length_keeps_its_course) {
    for (int round = 0; round < 50; round++) {
        struct timeline timeline = {0};
        double length = 30 + (double)random_below(1000000);
        for (int i = 0; i < 5000; i++)
            timeline_add(&timeline, length * i / 5000, i < 2500 ? 700 : 500);
        number_list means = timeline_means(arena, &timeline),
                    late = timeline_late_means(arena, &timeline);
        assert_in_range(means.count, TIMELINE_STEPS / 2, TIMELINE_STEPS);
        assert_true(means.items[0] == 700 && fabs((double)means.count * timeline.step_seconds -
                                                  length) <= timeline.step_seconds);
        assert_true(late.count > 0);
        FOR_EACH (mean, late)
            assert_true(*mean == 500);
    }
}

TEST(every_bit_of_a_word_takes_both_values_alone) {
    for (int round = 0; round < 100; round++) {
        uint64_t address = 8 * random_below(1ULL << 44), walked = 0;
        for (unsigned pattern = 0; pattern < MEMORY_PATTERNS; pattern += 2)
            assert_true(memory_word(pattern, 0, address) == ~memory_word(pattern + 1, 0, address));
        for (unsigned pass = 0; pass < 64; pass++)
            walked ^= memory_word(PATTERN_WALKING_BIT, pass, address);
        assert_true(walked == UINT64_MAX);
        assert_true(memory_word(PATTERN_RANDOM, 0, address) !=
                    memory_word(PATTERN_RANDOM, 0, address ^ 8));
    }
}

TEST(known_answers_are_exact_in_their_formats) {
    int greatest = 0;
    for (uint64_t i = 0; i < 10000; i++) {
        int value = small_integer(1, i), input = tile_input(i, 0, 0);
        assert_true(element_decode(ELEMENT_BF16, element_encode(ELEMENT_BF16, value)) == value);
        assert_true(element_decode(ELEMENT_FP16, element_encode(ELEMENT_FP16, 1 - input)) ==
                    1 - input);
        greatest = value * value > greatest ? value * value : greatest;
    }
    assert_in_range(greatest * MOST_EXACT_TERMS, 1 << 23, 1 << 24);
}

TEST(the_manual_names_every_check) {
    size_t size = 0;
    const char *page = file_read(arena, "../docs/health.md", 1 << 20, &size, error);
    assert_non_null(page);
    for (const struct health_rule *rule = health_rules; rule->check; rule++)
        assert_non_null(strstr(page, arena_printf(arena, "`%s`", rule->check)));
}

RUN_TESTS(CASE(a_timeline_of_any_length_keeps_its_course),
          CASE(every_bit_of_a_word_takes_both_values_alone),
          CASE(known_answers_are_exact_in_their_formats), CASE(the_manual_names_every_check))
