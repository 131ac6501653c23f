#include "unit.h"

#include "measure/harness.h"
#include "measure/statistics.h"

// Work that takes 1 ms, but twice that from iteration `slow_from` up to `slow_until`.
struct model {
    long slow_from, slow_until;
    double noise;
    long done;
};

static bool take(void *state, long iterations, struct window *window, struct error *unused) {
    (void)unused;
    struct model *model = state;
    for (long i = 0; i < iterations; i++, model->done++)
        window->seconds +=
            model->done >= model->slow_from && model->done < model->slow_until ? 2e-3 : 1e-3;
    window->seconds *= 1 + model->noise * random_normal();
    return true;
}

static const struct harness usual = {
    {-1, -1, -1}, {.window_seconds = 0.004, .precision = 0.003, .time_cap = 1, .least_windows = 6}};

static struct measurement measured(struct harness harness, struct model *model) {
    struct measurement measurement;
    assert_true(measure(arena, &harness, (struct sampler){take, model}, &measurement, error));
    return measurement;
}

TEST(steady_work_ends_early) {
    struct model model = {0, 3};
    struct measurement measurement = measured(usual, &model);
    assert_near(measurement.median, 1e-3, 1e-12);
    assert_true(measurement.settled);
    assert_in_range(model.done, 12, 50);
}

TEST(noisy_work_stops_at_the_cap_and_says_so) {
    struct model model = {.noise = 0.1};
    assert_false(measured(usual, &model).settled);
    assert_in_range(model.done, 900, 1100);
}

TEST(the_counts_of_the_user_are_obeyed) {
    for (int i = 0; i < 100; i++) {
        struct harness harness = usual;
        harness.counts =
            (struct loop_counts){1 + (long)random_below(50), 1 + (long)random_below(500), -1};
        struct model model = {0, harness.counts.warmup};
        assert_near(measured(harness, &model).median, 1e-3, 1e-12);
        assert_int_equal(model.done, harness.counts.warmup + harness.counts.timed);
    }
    struct harness harness = usual;
    harness.counts = (struct loop_counts){1, -1, 7, 18};
    struct model model = {0};
    assert_int_equal(measured(harness, &model).samples.count, 18);
    assert_int_equal(model.done, 1 + 7 * 18);
}

TEST(a_passing_disturbance_is_waited_out_and_a_lasting_one_is_not) {
    struct harness harness = usual;
    harness.pace.quiet_stretch = 8;
    harness.doubtful_seconds = 1.4e-3;
    assert_near(measured(harness, &(struct model){0, 600}).median, 1e-3, 1e-12);
    assert_near(measured(harness, &(struct model){0, INT32_MAX}).median, 2e-3, 1e-12);
}

TEST(one_lucky_window_does_not_make_a_reading) {
    struct harness harness = usual;
    harness.pace.quiet_stretch = 8;
    harness.counts = (struct loop_counts){1, -1, 1, 40};
    assert_near(measured(harness, &(struct model){3, INT32_MAX}).median, 2e-3, 1e-12);
}

TEST(the_interval_holds_the_true_median_19_times_in_20) {
    int held = 0, trials = 4000;
    for (int trial = 0; trial < trials; trial++) {
        double values[60], low = 0, high = 0;
        size_t count = 6 + random_below(COUNT_OF(values) - 6);
        for (size_t i = 0; i < count; i++)
            values[i] = exp(random_normal());
        sort_numbers(values, count);
        sorted_median_interval(values, count, &low, &high);
        held += low <= 1 && high >= 1;
    }
    assert_near((double)held / trials, 0.965, 0.02);
}

RUN_TESTS(CASE(steady_work_ends_early), CASE(noisy_work_stops_at_the_cap_and_says_so),
          CASE(the_counts_of_the_user_are_obeyed),
          CASE(a_passing_disturbance_is_waited_out_and_a_lasting_one_is_not),
          CASE(one_lucky_window_does_not_make_a_reading),
          CASE(the_interval_holds_the_true_median_19_times_in_20))
