#include "unit.h"

#include "bench/host/disk_pattern.h"
#include "measure/histogram.h"
#include "measure/statistics.h"

TEST(a_flipped_misplaced_or_stale_page_is_wrong) {
    enum { BYTES = 4 * DISK_PAGE };
    struct disk_pattern *pattern = NEW(arena, struct disk_pattern);
    uint8_t *buffer = NEW_ARRAY(arena, uint8_t, BYTES);
    disk_pattern_make(pattern);
    for (int i = 0; i < 500; i++) {
        uint64_t offset = random_below(1 << 30) * DISK_PAGE;
        disk_pattern_write(pattern, buffer, BYTES, offset, 7);
        assert_true(disk_pattern_holds(pattern, buffer, BYTES, offset, 7, false));
        assert_false(disk_pattern_holds(pattern, buffer, BYTES, offset, 9, true));
        assert_false(disk_pattern_holds(pattern, buffer, BYTES,
                                        offset + (1 + random_below(64)) * DISK_PAGE, 7, true));
        buffer[random_below(BYTES)] ^= (uint8_t)(1 << random_below(8));
        assert_false(disk_pattern_holds(pattern, buffer, BYTES, offset, ANY_GENERATION, false));
    }
}

TEST(percentiles_lie_within_a_percent_of_the_exact_ones) {
    for (int trial = 0; trial < 50; trial++) {
        enum { COUNT = 1000 };
        struct histogram *histogram = NEW(arena, struct histogram);
        double values[COUNT], scale = exp(25 * random_share());
        for (size_t i = 0; i < COUNT; i++) {
            values[i] = floor(scale * exp(random_normal()));
            histogram_add(histogram, (uint64_t)values[i]);
        }
        sort_numbers(values, COUNT);
        assert_near(histogram_quantile(histogram, 0.9495), values[949], 0.01 * values[949]);
    }
}

RUN_TESTS(CASE(a_flipped_misplaced_or_stale_page_is_wrong),
          CASE(percentiles_lie_within_a_percent_of_the_exact_ones))
