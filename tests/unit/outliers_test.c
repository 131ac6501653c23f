#include "unit.h"

#include "judge/outliers.h"
#include "measure/statistics.h"

enum { GPUS = 8, METRICS = 12 };

// Chips differ by `spread`, readings by 0.4%, and one reading in a hundred stalls.
// The first `faulty` nodes lose `loss` on GPU 5.
static struct fleet_verdict judged(size_t nodes, double spread, size_t faulty, double loss) {
    struct fleet *fleet = fleet_new(arena);
    for (size_t node = 0; node < nodes; node++) {
        LIST_ADD(arena, fleet->nodes, arena_printf(arena, "n%zu", node));
        for (int gpu = 0; gpu < GPUS; gpu++) {
            double speed =
                exp(spread * random_normal()) * (node < faulty && gpu == 5 ? 1 - loss : 1);
            for (int i = 0; i < METRICS; i++) {
                char name[64];
                snprintf(name, sizeof name, "cublas-function/name_f_%d_time:%d", i, gpu);
                double time =
                    (10 + i) / speed * exp(0.004 * random_normal()) * (random_below(100) ? 1 : 1.1);
                fleet_add_entry(fleet, fleet_add_metric(fleet, name), node, time, NULL);
            }
        }
    }
    return judge_fleet(arena, fleet);
}

static size_t count_defective(struct fleet_verdict verdict, size_t first, size_t end) {
    size_t count = 0;
    for (size_t node = first; node < end; node++)
        count += node_verdict_status(&verdict.nodes[node]) == STATUS_DEFECTIVE;
    return count;
}

TEST(healthy_fleets_of_any_size_are_left_alone) {
    static const size_t sizes[] = {5, 6, 8, 12, 20, 40, 150};
    size_t accused = 0, nodes = 0;
    for (int trial = 0; trial < 210; trial++) {
        size_t size = sizes[(size_t)trial % COUNT_OF(sizes)];
        accused += count_defective(judged(size, 0.03 * random_share(), 0, 0), 0, size);
        nodes += size;
        arena_release(arena);
    }
    assert_in_range(accused, 0, nodes / 500);
}

TEST(a_fault_well_beyond_the_chips_spread_is_found_even_on_a_third) {
    for (int trial = 0; trial < 100; trial++) {
        size_t size = 9 + random_below(120), faulty = 1 + random_below(size / 3);
        double spread = 0.015 * random_share();
        struct fleet_verdict verdict =
            judged(size, spread, faulty, 0.06 + (size < 30 ? 14 : 9) * spread);
        assert_int_equal(count_defective(verdict, 0, faulty), faulty);
        assert_string_equal(verdict.nodes[0].findings.items->part, "gpu5");
        arena_release(arena);
    }
}

TEST(names_give_their_parts_and_directions) {
    static const struct {
        const char *name, *part, *peer;
        enum metric_role role;
        bool lower;
    } cases[] = {
        {"mem-bw:x/1/h2d_bw:3", "gpu3", NULL, METRIC_SPEED},
        {"matmul/nosharding_time", NULL, NULL, METRIC_SPEED, true},
        {"gpu-copy-bw/gpu2_to_gpu2_by_sm_bw", "gpu2", NULL, METRIC_SPEED},
        {"nvbandwidth/device_to_device_latency_sm_gpu1_gpu6_lat", "gpu1", "gpu6", METRIC_SPEED,
         true},
        {"nvbandwidth/host_to_device_memcpy_ce_sum_bw", NULL, NULL, METRIC_IGNORED},
        {"gpu-stream/STREAM_ADD_double_gpu_0_buffer_8_block_128_bw:4", "gpu4", NULL, METRIC_SPEED},
        {"ib-loopback/ib_write_bw_8388608:2", "nic2", NULL, METRIC_SPEED},
        {"disk-benchmark/nvme0n1_rand_read_read_lat_ns_99.9", "disk nvme0n1", NULL, METRIC_TAIL,
         true},
        {"bert_models/pytorch-bert-base/fp16_train_step_time", NULL, NULL, METRIC_SPEED, true},
        {"kernel-launch/event_overhead:1", "gpu1", NULL, METRIC_SPEED, true},
        {"cpu-hpl/tests_pass", NULL, NULL, METRIC_PASS_FLAG},
    };
    struct fleet *fleet = fleet_new(arena);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        fleet_add_metric(fleet, cases[i].name);
    const struct meaning *meanings = fleet_meanings(arena, fleet);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!text_equal(meanings[i].part, cases[i].part) ||
            !text_equal(meanings[i].peer, cases[i].peer) || meanings[i].role != cases[i].role ||
            meanings[i].lower_is_better != cases[i].lower)
            fail_msg("%s is misread", cases[i].name);
}

TEST(selecting_a_quantile_agrees_with_sorting) {
    for (int trial = 0; trial < 1000; trial++) {
        double values[40], share = random_share();
        size_t count = 1 + random_below(COUNT_OF(values)), kinds = 1 + random_below(50);
        for (size_t i = 0; i < count; i++)
            values[i] = (double)random_below(kinds);
        double selected = quantile_of(values, count, share);
        sort_numbers(values, count);
        assert_near(selected, sorted_quantile(values, count, share), 0);
    }
}

TEST(a_sparse_column_finds_exactly_its_nodes) {
    for (int trial = 0; trial < 200; trial++) {
        struct fleet *fleet = fleet_new(arena);
        uint64_t present = random_below(1 << 20);
        fleet_add_metric(fleet, "m");
        for (size_t node = 0; node < 20; node++) {
            LIST_ADD(arena, fleet->nodes, "n");
            if (present >> node & 1)
                fleet_add_entry(fleet, 0, node, (double)node, NULL);
        }
        for (size_t node = 0; node < 20; node++)
            assert_int_equal(fleet_value(fleet, 0, node) == (double)node, present >> node & 1);
    }
}

RUN_TESTS(CASE(healthy_fleets_of_any_size_are_left_alone),
          CASE(a_fault_well_beyond_the_chips_spread_is_found_even_on_a_third),
          CASE(names_give_their_parts_and_directions),
          CASE(selecting_a_quantile_agrees_with_sorting),
          CASE(a_sparse_column_finds_exactly_its_nodes))
