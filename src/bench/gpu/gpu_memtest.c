#include <sys/param.h>

#include "base/text.h"
#include "bench/run.h"

struct parameters {
    long passes;
    double share;
};

static const struct option_spec options[] = {
    {OPTION(struct parameters, passes),
     "Times through the patterns; 64 walk every bit of each word", "8", .least = 1, .most = 1e6},
    {OPTION(struct parameters, share), "Percent of the free memory to test", "100", .least = 1,
     .most = 100},
    {0},
};

enum { WRITE, READ, TESTED_SIZE, TESTED_SHARE };

static const struct metric metrics[] = {
    {"write_bw", "GB/s", BETTER_HIGHER, RESOURCE_STACKED_MEMORY, "Writing a pattern"},
    {"read_bw", "GB/s", BETTER_HIGHER, RESOURCE_STACKED_MEMORY, "Reading and checking it"},
    {"tested_size", "GB", BETTER_NEITHER, RESOURCE_NONE, "The memory tested"},
    {"tested_share", "%", BETTER_NEITHER, RESOURCE_NONE, "The same, of the free memory"},
    {0},
};

static const char *const pattern_titles[MEMORY_PATTERNS] = {
    "address", "inverse address", "walking one", "walking zero", "random", "inverse random"};
static const double least_share_of_wanted = 0.9, most_share_when_busy = 25;

struct memtest {
    struct bench_gpu *gpu;
    LIST(struct memory_sweep) pieces;
    size_t free_bytes, bytes;
    number_list seconds[2]; // to write, and to read
};

// Free memory need not lie in one piece. The driver needs a little of it to start kernels.
static bool take_memory(struct bench_run *run, struct arena *scope, struct memtest *test) {
    const struct parameters *parameters = run->parameters;
    struct gpu *gpu = &test->gpu->device;
    if (!gpu->backend->free_bytes(gpu, &test->free_bytes, run->error))
        return false;
    double share = fmin(parameters->share, test->gpu->busy ? most_share_when_busy : 99.8);
    size_t wanted = (size_t)((double)test->free_bytes * share / 100);
    for (size_t size = wanted / 16 * 16; size > wanted / 512;) {
        void *piece = gpu_allocate(scope, gpu, size, run->error);
        if (!piece && run->error->kind != ERROR_UNAVAILABLE)
            return false;
        if (piece)
            LIST_ADD(scope, test->pieces, (struct memory_sweep){piece, size / 16});
        test->bytes += piece ? size : 0;
        size = (piece ? MIN(size, wanted - test->bytes) : size / 2) / 16 * 16;
    }
    return (test->bytes && (double)test->bytes >= least_share_of_wanted * (double)wanted) ||
           FAIL_AS(run->error, ERROR_UNAVAILABLE, "only %s of the %s free could be taken",
                   text_of_bytes((double)test->bytes).text,
                   text_of_bytes((double)test->free_bytes).text);
}

static bool sweep(struct bench_run *run, struct memtest *test, int direction) {
    struct gpu *gpu = &test->gpu->device;
    struct gpu_queue *queue = &gpu->queue;
    bool queued = gpu->backend->mark(queue, MARK_START, run->error);
    FOR_EACH (piece, test->pieces) {
        struct launch_size size = gpu_size_for_tiles(piece->pairs);
        queued =
            queued && (direction == WRITE
                           ? GPU_LAUNCH(queue, write_memory, size, run->error, *piece)
                           : GPU_LAUNCH(queue, check_memory, size, run->error, gpu->tally, *piece));
    }
    double seconds = 0;
    if (!queued || !gpu->backend->mark(queue, MARK_STOP, run->error) ||
        !gpu_wait(queue, run->error) ||
        !gpu->backend->seconds_between_marks(queue, &seconds, run->error))
        return false;
    LIST_ADD(run->arena, test->seconds[direction], seconds);
    bench_show_life(run);
    return true;
}

static bool plant(struct bench_run *run, struct memtest *test, unsigned pattern) {
    struct gpu *gpu = &test->gpu->device;
    const struct memory_sweep *last = &test->pieces.items[test->pieces.count - 1];
    if (pattern != PATTERN_RANDOM)
        return true;
    if (test->gpu->plant == PLANT_STALL)
        return plant_pause(gpu, PLANTED_STALL_SECONDS, run->error);
    return test->gpu->plant != PLANT_FLIPPED_BIT ||
           plant_flipped_bit(gpu, last->data, last->pairs * 16, run->error);
}

static bool test_pattern(struct bench_run *run, struct memtest *test, unsigned pass,
                         unsigned pattern) {
    FOR_EACH (piece, test->pieces) {
        piece->pass = pass;
        piece->pattern = pattern;
    }
    struct tally tally;
    if (!sweep(run, test, WRITE) || !plant(run, test, pattern) || !sweep(run, test, READ) ||
        !gpu_take_tally(&test->gpu->device, &tally, run->error))
        return false;
    if (tally.wrong)
        return FAIL_AS(run->error, ERROR_WRONG_DATA,
                       "wrong words: %llu, the first at address 0x%llx, in bits 0x%016llx (%s "
                       "pattern, pass %u)",
                       tally.wrong, ~tally.first_inverted, tally.bits, pattern_titles[pattern],
                       pass + 1);
    return tally.digest == test->bytes / 16 ||
           FAIL_AS(run->error, ERROR_WRONG_DATA, "%llu of %zu bytes were checked",
                   16 * tally.digest, test->bytes);
}

static bool test_memory(struct bench_run *run, struct arena *scope, void *state) {
    const struct parameters *parameters = run->parameters;
    struct memtest test = {state};
    if (!take_memory(run, scope, &test))
        return false;
    bench_report_value(run, &metrics[TESTED_SIZE], (double)test.bytes * 1e-9);
    bench_report_value(run, &metrics[TESTED_SHARE],
                       100.0 * (double)test.bytes / (double)test.free_bytes);
    for (unsigned pass = 0; pass < parameters->passes; pass++)
        for (unsigned pattern = 0; pattern < MEMORY_PATTERNS; pattern++)
            if (!test_pattern(run, &test, pass, pattern))
                return false;
    for (int direction = WRITE; direction <= READ; direction++) {
        struct measurement measurement = measurement_of_runs(scope, test.seconds[direction]);
        run->subject.what = direction == WRITE ? "Memory test, writing" : "Memory test, reading";
        struct reading reading =
            bench_reading(run, &metrics[direction], &measurement, (double)test.bytes * 1e-9);
        bench_set_memory_ceiling(&reading, &test.gpu->device);
        bench_report(run, reading, "%s", metrics[direction].name);
    }
    return true;
}

static bool run_gpu_memtest(struct bench_run *run) {
    bench_case(run, (struct subject){"Memory test", run->gpus.items->part}, test_memory,
               run->gpus.items);
    return true;
}

const struct benchmark gpu_memtest_benchmark = {
    .name = "gpu-memtest",
    .summary = "Patterns over the GPU's free memory; needs only the driver",
    .method =
        "A pass writes each word's address, a walking bit and random data, each also "
        "inverted, over all the memory, and reads each back. An error gives the count of "
        "wrong words, the first one's address in this process, and the bits. A pass needs 90% "
        "of the memory asked for. Of a GPU that another job uses it takes at most a quarter of "
        "what is free.",
    .needs = NEEDS_ONE_GPU,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_gpu_memtest,
};
