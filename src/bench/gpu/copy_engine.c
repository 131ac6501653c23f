#include "bench/gpu/copy_engine.h"

#include <sys/param.h>

#include "base/text.h"
#include "bench/gpu/paces.h"
#include "measure/gpu_timer.h"
#include "measure/statistics.h"
#include "node/pci.h"

struct buffer {
    struct copy_place place;
    void *memory;
    bool taken;
};

enum connection { CONNECTION_UNTRIED, CONNECTION_MADE, CONNECTION_IMPOSSIBLE };

struct copy_engine {
    struct bench_run *run;
    struct arena pool;
    LIST(struct buffer) buffers;
    size_t buffer_bytes;
    uint64_t seed; // new for each flow, so that what an earlier test left is wrong
    enum connection *connections;
    const struct copy_test *test;
    double last_gbps;
};

struct transfer {
    const struct copy_flow *flow;
    struct copy_arguments arguments;
    struct launch_size size;
    uint64_t seed;
    unsigned repeats;
};

static void release_pool(void *resource) {
    struct copy_engine *engine = resource;
    arena_release(&engine->pool);
    engine->buffers = (__typeof__(engine->buffers)){0};
}

struct copy_engine *copy_engine_new(struct bench_run *run) {
    struct copy_engine *engine = NEW(run->arena, struct copy_engine);
    engine->run = run;
    engine->seed = (uint64_t)run->repeat << 32;
    engine->connections = NEW_ARRAY(run->arena, enum connection, run->gpus.count * run->gpus.count);
    arena_defer(run->arena, release_pool, engine);
    return engine;
}

static struct peer_path path_between(const struct bench_run *run, struct gpu *gpu,
                                     struct gpu *peer) {
    return gpu->backend->peer_path(gpu, peer, run->inventory->has_gpu_switch);
}

static bool connect_pair(struct bench_run *run, struct arena *scope, void *state) {
    (void)scope;
    struct gpu **pair = state;
    if (pair[0]->backend->reach(pair[0], pair[1], run->error) &&
        pair[1]->backend->reach(pair[1], pair[0], run->error))
        return true;
    if (run->error->kind == ERROR_UNSUPPORTED && path_between(run, pair[0], pair[1]).links)
        run->error->kind = ERROR_FAILED; // they are wired for it
    return false;
}

bool copy_engine_connect(struct copy_engine *engine, struct bench_gpu *gpu,
                         struct bench_gpu *peer) {
    struct bench_run *run = engine->run;
    struct bench_gpu *low = MIN(gpu, peer), *high = MAX(gpu, peer);
    enum connection *connection =
        &engine->connections[(size_t)(low - run->gpus.items) * run->gpus.count +
                             (size_t)(high - run->gpus.items)];
    if (*connection == CONNECTION_UNTRIED)
        *connection = bench_case(run, (struct subject){"GPU to GPU copy", low->part, high->part},
                                 connect_pair, (struct gpu *[]){&low->device, &high->device})
                          ? CONNECTION_MADE
                          : CONNECTION_IMPOSSIBLE;
    return *connection == CONNECTION_MADE;
}

static bool same_place(struct copy_place a, struct copy_place b) {
    return a.gpu == b.gpu && a.numa_node == b.numa_node && a.pageable == b.pageable;
}

// Counts what the test needs of one GPU's memory, or of the host's, against what is there.
static bool require_room(struct copy_engine *engine, struct bench_gpu *gpu) {
    size_t needed = 0, usable = gpu ? 0 : host_usable_bytes();
    if (gpu && !gpu_usable_bytes(&gpu->device, &usable, engine->run->error))
        return false;
    FOR_EACH (flow, engine->test->flows)
        needed += (size_t)(flow->from.gpu == gpu) + (flow->to.gpu == gpu);
    FOR_EACH (buffer, engine->buffers)
        usable += buffer->place.gpu == gpu ? engine->buffer_bytes : 0;
    return bench_require_fit(engine->run, engine->buffer_bytes, MAX(needed, 1), usable,
                             gpu ? "the GPU's free memory" : "the host's free memory");
}

static void *take_buffer(struct copy_engine *engine, struct copy_place place, struct gpu *user) {
    FOR_EACH (buffer, engine->buffers) {
        if (!buffer->taken && same_place(buffer->place, place)) {
            buffer->taken = true;
            return buffer->memory;
        }
    }
    struct bench_run *run = engine->run;
    size_t bytes = engine->buffer_bytes;
    if (!require_room(engine, place.gpu))
        return NULL;
    void *memory =
        place.gpu ? gpu_allocate(&engine->pool, &place.gpu->device, bytes, run->error)
                  : host_allocate(&engine->pool, run->topology, place.numa_node, bytes, run->error);
    if (!memory ||
        (!place.gpu && !place.pageable && !gpu_pin(&engine->pool, user, memory, bytes, run->error)))
        return NULL;
    LIST_ADD(&engine->pool, engine->buffers, (struct buffer){place, memory, true});
    bench_show_life(run);
    return memory;
}

// The GPU that fills or checks a buffer: its owner, or for host memory the one that copies.
static struct gpu *keeper(const struct copy_flow *flow, struct copy_place place) {
    return place.gpu ? &place.gpu->device : &flow->by->device;
}

// Kernels cannot reach pageable memory, so it is pinned while they fill or check it.
static bool expose(struct arena *scope, const struct copy_flow *flow, struct copy_place place,
                   const void *memory, size_t bytes, struct error *error) {
    return !place.pageable || gpu_pin(scope, &flow->by->device, (void *)memory, bytes, error);
}

static bool fill_source(const struct transfer *transfer, struct error *error) {
    const struct copy_flow *flow = transfer->flow;
    const struct copy_arguments *copy = &transfer->arguments;
    struct gpu *gpu = keeper(flow, flow->from);
    struct arena scope = {0};
    bool filled = expose(&scope, flow, flow->from, copy->from, copy->bytes, error) &&
                  GPU_LAUNCH(&gpu->queue, fill_pattern, gpu_full_size(gpu), error,
                             (void *)copy->from, copy->bytes, transfer->seed) &&
                  gpu_wait(&gpu->queue, error);
    arena_release(&scope);
    return filled;
}

static bool check_destination(struct bench_run *run, struct arena *scope,
                              const struct transfer *transfer) {
    const struct copy_flow *flow = transfer->flow;
    const struct copy_arguments *copy = &transfer->arguments;
    struct gpu *gpu = keeper(flow, flow->to);
    return expose(scope, flow, flow->to, copy->to, copy->bytes, run->error) &&
           GPU_LAUNCH(&gpu->queue, check_pattern, gpu_full_size(gpu), run->error, gpu->tally,
                      copy->to, copy->bytes, transfer->seed) &&
           bench_require_gpu_right(run, gpu, "8-byte words", "at byte");
}

static bool enqueue_dma(struct gpu_queue *queue, void *state, struct error *error) {
    const struct copy_arguments *copy = &((struct transfer *)state)->arguments;
    return queue->gpu->backend->copy(queue, copy->to, copy->from, copy->bytes, error);
}

static bool enqueue_kernel(struct gpu_queue *queue, void *state, struct error *error) {
    struct transfer *transfer = state;
    return queue->gpu->backend->launch(queue, KERNEL_copy, transfer->size, &transfer->arguments,
                                       error);
}

// `state` is the first of two transfers.
static bool enqueue_both_ways(struct gpu_queue *queue, void *state, struct error *error) {
    const struct transfer *pair = state;
    return GPU_LAUNCH(queue, copy_both, gpu_size_for(pair->arguments.bytes / 8, 1024), error,
                      {pair[0].arguments, pair[1].arguments}, pair->repeats);
}

// Gives one kernel each GPU's copies to and from the host. Returns how many lanes remain.
static size_t join_opposite_lanes(const struct copy_test *test, struct lane *lanes) {
    size_t kept = 0;
    for (size_t i = 0; i < test->flows.count; i++) {
        const struct copy_flow *flow = &test->flows.items[i];
        lanes[kept] = lanes[i];
        if (test->method == COPY_BY_KERNEL && test->bytes % 512 == 0 && i + 1 < test->flows.count &&
            flow[1].by == flow->by && !(flow->from.gpu && flow->to.gpu)) {
            lanes[kept].work.enqueue = enqueue_both_ways;
            i++;
        }
        kept++;
    }
    return kept;
}

// Across a link, the kernels that one GPU runs at once must all fit on it together.
static struct launch_size kernel_size(const struct copy_test *test, const struct copy_flow *flow) {
    enum { THREADS = 512 };
    if (flow->from.gpu == flow->to.gpu)
        return gpu_size_for(test->bytes / 16, 256);
    uint64_t sharing = 0, units = (uint64_t)flow->by->device.info.units;
    FOR_EACH (other, test->flows)
        sharing += other->by == flow->by;
    return (struct launch_size){test->size.blocks ? test->size.blocks
                                                  : MAX(units * 2 / MAX(sharing, 2), 1),
                                test->size.threads ? test->size.threads : THREADS};
}

static bool prepare_lane(struct copy_engine *engine, struct arena *scope, struct transfer *transfer,
                         struct lane *lane) {
    const struct copy_test *test = engine->test;
    const struct copy_flow *flow = transfer->flow;
    struct gpu *gpu = &flow->by->device;
    struct copy_arguments *copy = &transfer->arguments;
    copy->bytes = test->bytes;
    copy->from = take_buffer(engine, flow->from, gpu);
    copy->to = copy->from ? take_buffer(engine, flow->to, gpu) : NULL;
    transfer->seed = ++engine->seed;
    transfer->repeats = 1 + test->extra_repeats;
    transfer->size = kernel_size(test, flow);
    if (!copy->to || !fill_source(transfer, engine->run->error))
        return false;
    *lane = (struct lane){gpu_open_queue(scope, gpu, engine->run->error),
                          {test->method == COPY_BY_DMA ? enqueue_dma : enqueue_kernel, transfer},
                          flow->background,
                          flow->from.pageable || flow->to.pageable};
    return lane->queue != NULL;
}

// Asked right after the load, since an idle link drops to a slower generation.
static void set_host_link_ceiling(struct arena *scope, struct reading *reading, struct gpu *gpu) {
    struct host_link link = gpu->backend->host_link(gpu);
    bool slot_known = pci_limit_to_slot(gpu->info.address, &link);
    int generation = MAX(link.best_generation, link.generation);
    int width = MAX(link.best_width, link.width);
    reading->ceiling = pcie_ceiling(generation, width);
    reading->remark = pci_link_shortfall(scope, link);

    // A virtual machine hides the slot, which may well offer no more.
    if (reading->remark && !slot_known)
        reading->least_ceiling = pcie_ceiling(link.generation, link.width);
}

static void set_ceiling(const struct bench_run *run, struct arena *scope,
                        const struct copy_test *test, struct reading *reading) {
    const struct copy_flow *flow = test->flows.items;
    struct bench_gpu *from = flow->from.gpu, *to = flow->to.gpu;
    if (from == to) {
        bench_set_memory_ceiling(reading, &from->device);
        reading->ceiling *= test->counted_bytes / (2.0 * (double)(test->bytes * test->flows.count));
        return;
    }
    if (from && to) {
        struct peer_path path = path_between(run, &from->device, &to->device);
        if (path.links_up < path.links)
            reading->remark =
                arena_printf(scope, "%d of %d NVLinks are up", path.links_up, path.links);
        reading->subject.what = arena_printf(scope, "%s over %s", test->what, path.name);
        reading->ceiling = test->flows.count == 1 ? path.gbps : 0;
        return;
    }
    set_host_link_ceiling(scope, reading, &flow->by->device);
    reading->ceiling *= test->counted_bytes / (double)test->bytes;
    reading->least_ceiling *= test->counted_bytes / (double)test->bytes;
}

static bool run_test(struct bench_run *run, struct arena *scope, void *state) {
    struct copy_engine *engine = state;
    const struct copy_test *test = engine->test;
    size_t count = test->flows.count;
    struct transfer *transfers = NEW_ARRAY(scope, struct transfer, count);
    struct lane *lanes = NEW_ARRAY(scope, struct lane, count);
    if (!engine->buffers.count && !require_room(engine, test->flows.items->by))
        return false; // the lower limit, as a rule
    for (size_t i = 0; i < count; i++) {
        transfers[i].flow = &test->flows.items[i];
        if (!prepare_lane(engine, scope, &transfers[i], &lanes[i]))
            return false;
    }
    bool crosses_host_link = !test->flows.items->from.gpu || !test->flows.items->to.gpu;
    struct harness harness =
        bench_harness(run, crosses_host_link ? host_link_pace : memory_pace, test->counts);
    if (test->counts.windows > 0) // few samples, so each is longer
        harness.pace.window_seconds *= 4;
    if (crosses_host_link && count == 1 && !lanes->blocks) {
        struct reading foreseen = {0};
        set_ceiling(run, scope, test, &foreseen);
        if (foreseen.ceiling > 0)
            harness.doubtful_seconds = test->counted_bytes * 1e-9 / (0.6 * foreseen.ceiling);
    }
    struct measurement measurement;
    if (!gpu_measure(scope, &harness, lanes, join_opposite_lanes(test, lanes), &measurement,
                     run->error))
        return false;
    if (test->uses_mean)
        measurement.median = mean_of(measurement.samples.items, measurement.samples.count);
    struct reading reading = bench_reading(run, test->metric, &measurement,
                                           test->counted_bytes * transfers->repeats * 1e-9);
    set_ceiling(run, scope, test, &reading);
    for (size_t i = 0; i < count && !test->unchecked; i++) {
        const struct copy_flow *flow = transfers[i].flow;
        if (!check_destination(run, scope, &transfers[i])) {
            run->subject.part = flow->from.gpu ? flow->from.gpu->part : flow->by->part;
            run->subject.peer = flow->from.gpu && flow->to.gpu && flow->to.gpu != flow->from.gpu
                                    ? flow->to.gpu->part
                                    : NULL;
            return false;
        }
    }
    bench_report(run, reading, "%s", test->metric_name);
    engine->last_gbps = reading.value;
    return true;
}

// The GPUs at the ends of the first flow; of one that fans out or in, only the common one.
static struct subject subject_of(const struct copy_test *test) {
    const struct copy_flow *first = test->flows.items;
    struct bench_gpu *from = first->from.gpu, *to = first->to.gpu;
    if (!from || !to || from == to)
        return (struct subject){test->what, first->by->part};
    bool all_have_source = true, all_have_destination = true;
    FOR_EACH (flow, test->flows) {
        all_have_source &= flow->from.gpu == from || flow->to.gpu == from;
        all_have_destination &= flow->from.gpu == to || flow->to.gpu == to;
    }
    if (all_have_source && all_have_destination)
        return (struct subject){test->what, from->part, to->part};
    return (struct subject){test->what, all_have_source        ? from->part
                                        : all_have_destination ? to->part
                                                               : NULL};
}

double copy_engine_run(struct copy_engine *engine, const struct copy_test *test) {
    if (test->bytes != engine->buffer_bytes)
        release_pool(engine);
    engine->buffer_bytes = test->bytes;
    FOR_EACH (buffer, engine->buffers)
        buffer->taken = false;
    engine->test = test;
    return bench_case(engine->run, subject_of(test), run_test, engine) ? engine->last_gbps : 0;
}
