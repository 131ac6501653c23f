#include "unit.h"

#include "bench/benchmark.h"
#include "bench/gpu/convolution_case.h"
#include "bench/gpu/shapes.h"

TEST(every_description_is_whole_and_its_defaults_reach_a_worker) {
    for (const struct benchmark *const *each = benchmarks; *each; each++) {
        assert_true(each == benchmarks || strcmp(each[-1]->name, (*each)->name) < 0);
        assert_true((*each)->summary && (*each)->method && (*each)->metrics->name);
        struct invocation *sent = invocation_new(arena, *each);
        json_object *json = json_owned(arena, invocation_to_json(sent));
        struct invocation *received = invocation_from_json(arena, *each, json, error);
        assert_non_null(received);
        assert_true(json_object_equal(json, json_owned(arena, invocation_to_json(received))));
    }
}

static const char *expanded(const char *range) {
    integer_list values = {0};
    return range_expand(arena, range, 1, &values, error)
               ? json_line(json_owned(arena, json_integers(&values)))
               : NULL;
}

TEST(ranges_multiply_or_add) {
    assert_string_equal(expanded("16"), "[16]");
    assert_string_equal(expanded("16:64"), "[16,32,64]");
    assert_string_equal(expanded("2:60:x3"), "[2,6,18,54]");
    assert_string_equal(expanded("8:24:+8"), "[8,16,24]");
    assert_string_equal(expanded("8:24:1"), "[8]");
    assert_null(expanded("64:16"));
    assert_null(expanded("1:2000000000:+1"));
    assert_error_has("more than");
}

TEST(a_chain_passes_every_link_once) {
    for (uint64_t count = 2; count <= 1 << 16; count *= 2) {
        uint64_t steps = 1;
        for (uint64_t index = chain_next(0, count); index; index = chain_next(index, count))
            steps++;
        assert_int_equal(steps, count);
    }
}

TEST(the_default_convolutions_are_sound_and_distinct) {
    text_list cases = convolution_default_cases(arena), names = {0};
    FOR_EACH (text, cases) {
        struct convolution_case read;
        assert_true(convolution_case_read(arena, *text, &read, error));
        assert_false(text_list_has(&names, read.metric_name));
        LIST_ADD(arena, names, read.metric_name);
    }
    assert_int_equal(names.count, 18);
}

RUN_TESTS(CASE(a_chain_passes_every_link_once),
          CASE(the_default_convolutions_are_sound_and_distinct),
          CASE(every_description_is_whole_and_its_defaults_reach_a_worker),
          CASE(ranges_multiply_or_add))
