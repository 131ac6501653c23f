// What every unit test needs: cmocka, an arena, an error and seeded random numbers.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "base/text.h"
#include "device/kernels/data.h"

static struct arena test_arena, *const arena = &test_arena;
static struct error test_error, *const error = &test_error;
static uint64_t draws;

static inline int clean_up(void **state) {
    (void)state;
    arena_release(arena);
    *error = (struct error){0};
    draws = 0;
    return 0;
}

static inline uint64_t random_below(uint64_t limit) {
    return random_word(2027, draws++) % limit;
}

static inline double random_share(void) {
    return stream_input(2027, draws++);
}

static inline double random_normal(void) {
    double radius = sqrt(-2 * log(1 - random_share()));
    return radius * cos(2 * M_PI * random_share());
}

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_teardown(name, clean_up)
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

#define assert_near(value, expected, margin)                                                       \
    do {                                                                                           \
        if (!(fabs((value) - (expected)) <= (margin)))                                             \
            fail_msg("%s is %.17g, not %.17g", #value, (double)(value), (double)(expected));       \
    } while (0)

#define assert_error_has(part)                                                                     \
    do {                                                                                           \
        if (!strstr(error->message, part))                                                         \
            fail_msg("'%s' lacks '%s'", error->message, part);                                     \
    } while (0)
