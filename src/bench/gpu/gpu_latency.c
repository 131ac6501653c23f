#include "bench/gpu/gpu_latency.h"

#include "bench/gpu/paces.h"
#include "measure/gpu_timer.h"

// 2 MiB: more than the reader's own cache holds, and one huge page.
enum { LINKS = 16384, STEPS = 2047 };

struct chase {
    struct chase_arguments arguments;
    uint64_t steps_taken;
};

static bool enqueue(struct gpu_queue *queue, void *state, struct error *error) {
    struct chase *chase = state;
    chase->steps_taken += STEPS;
    return queue->gpu->backend->launch(queue, KERNEL_chase, gpu_size_for(1, 1), &chase->arguments,
                                       error);
}

static struct chain_link *make_chain(struct bench_run *run, struct arena *scope,
                                     const struct latency_test *test) {
    size_t bytes = LINKS * sizeof(struct chain_link);
    struct gpu *keeper = test->memory.gpu ? &test->memory.gpu->device : &test->reader->device;
    struct chain_link *links =
        test->memory.gpu
            ? gpu_allocate(scope, keeper, bytes, run->error)
            : host_allocate(scope, run->topology, test->memory.numa_node, bytes, run->error);
    bool made =
        links && (test->memory.gpu || gpu_pin(scope, keeper, links, bytes, run->error)) &&
        GPU_LAUNCH(&keeper->queue, fill_chain, gpu_full_size(keeper), run->error, links, LINKS) &&
        gpu_wait(&keeper->queue, run->error);
    return made ? links : NULL;
}

static bool run_test(struct bench_run *run, struct arena *scope, void *state) {
    const struct latency_test *test = state;
    struct gpu *gpu = &test->reader->device;
    struct chase chase = {{make_chain(run, scope, test), LINKS, &gpu->tally->digest, STEPS}};
    struct harness harness =
        bench_harness(run, test->memory.gpu ? memory_pace : host_link_pace, test->counts);
    struct measurement measurement;
    struct tally tally;
    if (!chase.arguments.links ||
        !gpu_measure(scope, &harness, &(struct lane){&gpu->queue, {enqueue, &chase}}, 1,
                     &measurement, run->error) ||
        !gpu_take_tally(gpu, &tally, run->error))
        return false;
    if (tally.digest != chain_end(LINKS, chase.steps_taken))
        return FAIL_AS(run->error, ERROR_WRONG_DATA, "the chain of loads ended in the wrong place");
    bench_report(run, bench_reading(run, test->metric, &measurement, 1e9 / STEPS), "%s",
                 test->metric_name);
    return true;
}

void gpu_latency_run(struct bench_run *run, struct latency_test *test) {
    const struct bench_gpu *peer = test->memory.gpu;
    bench_case(run,
               (struct subject){peer ? "Latency to another GPU" : "Latency to the host",
                                test->reader->part, peer ? peer->part : NULL},
               run_test, test);
}
