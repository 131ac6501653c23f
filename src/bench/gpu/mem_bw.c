#include <sys/param.h>

#include "base/text.h"
#include "bench/gpu/copy_engine.h"

struct parameters {
    text_list mem_type;
    const char *memory;
    bool shmoo_mode;
    long sleep;
};

enum { TO_GPU, TO_HOST, WITHIN_GPU };
static const char *const directions[] = {"htod", "dtoh", "dtod", NULL};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(mem_type), "Directions to copy in", "htod dtoh dtod", .choices = directions},
    {PARAMETER(memory), "The kind of host memory", "pinned",
     .choices = CHOICES("pinned", "unpinned")},
    {PARAMETER(shmoo_mode), "No effect: one size, large enough to fill the link, is always used"},
    {PARAMETER(sleep), "Seconds of rest between directions", "0", .most = 3600},
    {0},
};

static const struct metric metrics[] = {
    [TO_GPU] = {"h2d_bw", "GB/s", BETTER_HIGHER, RESOURCE_HOST_LINK, "Host to GPU copy"},
    [TO_HOST] = {"d2h_bw", "GB/s", BETTER_HIGHER, RESOURCE_HOST_LINK, "GPU to host copy"},
    [WITHIN_GPU] = {"d2d_bw", "GB/s", BETTER_HIGHER, RESOURCE_STACKED_MEMORY,
                    "Copy within the GPU"},
    {0},
};

static bool run_mem_bw(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    struct bench_gpu *gpu = run->gpus.items;
    struct copy_engine *engine = copy_engine_new(run);
    struct copy_place host = on_host(gpu->numa_node);
    host.pageable = text_equal(parameters->memory, "unpinned");
    FOR_EACH (name, parameters->mem_type) {
        int direction = option_choice(directions, *name);
        size_t wanted = direction == WITHIN_GPU ? (size_t)1 << 30 : (size_t)64 << 20;
        struct copy_test test = {.what = metrics[direction].summary,
                                 .metric_name = metrics[direction].name,
                                 .metric = &metrics[direction],
                                 .bytes = MIN(wanted, gpu->device.info.memory_bytes / 16),
                                 .counts = FREE_LOOP_COUNTS};
        test.counted_bytes = (double)test.bytes * (direction == WITHIN_GPU ? 2 : 1);
        LIST_ADD(run->arena, test.flows,
                 (struct copy_flow){direction == TO_GPU ? host : on_gpu(gpu),
                                    direction == TO_HOST ? host : on_gpu(gpu), gpu});
        if (name != parameters->mem_type.items)
            bench_rest(run, (double)parameters->sleep);
        copy_engine_run(engine, &test);
    }
    return true;
}

const struct benchmark mem_bw_benchmark = {
    .name = "mem-bw",
    .summary = "Copy speed between the host and one GPU, and within the GPU",
    .method =
        "The copy engine moves 64 MiB to or from memory on the GPU's own NUMA node, and 1 GiB "
        "within the GPU, where bytes read and bytes written both count. Every byte is checked.",
    .needs = NEEDS_ONE_GPU,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_mem_bw,
};
