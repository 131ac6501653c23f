#include "unit.h"

#include "judge/judge.h"

enum { GPUS = 8 };

// Judges BF16 readings, each a share of what a healthy GPU reaches, as `check` would.
static struct node_verdict judged(const double *first, const double *second, size_t count) {
    struct inventory *inventory = NEW(arena, struct inventory);
    struct step step = {0};
    for (long i = 0; i < (long)count; i++) {
        const char *part = arena_printf(arena, "gpu%ld", i);
        LIST_ADD(arena, inventory->gpus, (struct node_gpu){i, part, "0000:00:00.0", "Model"});
        struct reading reading = {
            "flops",         "TFLOPS",          .value = 790 * first[i], .subject = {"GEMM", part},
            RESOURCE_MATRIX, .sample_count = 6, .ceiling = 860};
        struct launch launch = {&step, .result = {"gemm", 1}};
        LIST_ADD(arena, launch.result.readings, reading);
        if (second) {
            launch.second_result = NEW(arena, struct result);
            reading.value = 790 * second[i];
            LIST_ADD(arena, launch.second_result->readings, reading);
        }
        LIST_ADD(arena, step.launches, launch);
    }
    struct node_verdict verdict;
    judge_node(arena, inventory, &(struct plan){{&step, 1}}, &(struct terms){0}, &verdict);
    return verdict;
}

static enum status status_of(const double *first, const double *second, size_t count) {
    struct node_verdict verdict = judged(first, second, count);
    return node_verdict_status(&verdict);
}

TEST(one_slow_reading_neither_convicts_nor_passes) {
    assert_int_equal(status_of((double[]){0.5}, NULL, 1), STATUS_INCOMPLETE);
    assert_int_equal(status_of((double[]){0.5}, (double[]){1}, 1), STATUS_OK);
    assert_int_equal(status_of((double[]){0.5}, (double[]){0.5}, 1), STATUS_DEFECTIVE);
}

TEST(a_node_that_is_slow_throughout_fails_by_its_ceiling) {
    const double shares[] = {0.6, 0.6, 0.6, 0.6};
    assert_int_equal(judged(shares, shares, 4).findings.count, 4);
}

TEST(exactly_the_slow_gpus_are_named) {
    for (int trial = 0; trial < 300; trial++) {
        double shares[GPUS];
        size_t slow = random_below(GPUS / 2 + 1), first_slow = random_below(GPUS - slow + 1);
        for (size_t i = 0; i < GPUS; i++)
            shares[i] =
                i - first_slow < slow ? 0.3 + 0.55 * random_share() : 0.97 + 0.06 * random_share();
        struct node_verdict verdict = judged(shares, shares, GPUS);
        assert_int_equal(verdict.findings.count, slow);
        for (size_t i = 0; i < slow; i++) {
            assert_string_equal(verdict.findings.items[i].part,
                                arena_printf(arena, "gpu%zu", first_slow + i));
            assert_int_equal(verdict.findings.items[i].severity, SEVERITY_DEFECT);
        }
    }
}

RUN_TESTS(CASE(one_slow_reading_neither_convicts_nor_passes),
          CASE(a_node_that_is_slow_throughout_fails_by_its_ceiling),
          CASE(exactly_the_slow_gpus_are_named))
