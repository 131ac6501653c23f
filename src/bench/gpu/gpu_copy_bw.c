#include <sys/param.h>

#include "base/text.h"
#include "bench/gpu/copy_engine.h"

struct parameters {
    text_list mem_type, copy_type;
    long size, num_warm_up, num_loops;
    long all_to_all_num_thread_blocks_per_rank, all_to_all_thread_block_size;
    bool bidirectional, check_data;
};

enum kind { HOST_TO_GPU, GPU_TO_HOST, GPU_TO_GPU, ONE_TO_ALL, ALL_TO_ONE, ALL_TO_ALL };
static const char *const kinds[] = {"htod",       "dtoh",       "dtod", "one_to_all",
                                    "all_to_one", "all_to_all", NULL};
static const char *const methods[] = {[COPY_BY_DMA] = "dma", [COPY_BY_KERNEL] = "sm", NULL};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(mem_type), "The copies to make", "htod dtoh dtod one_to_all all_to_one all_to_all",
     .choices = kinds},
    {PARAMETER(copy_type), "Copy with a kernel (sm) or the copy engine (dma)", "sm dma",
     .choices = methods},
    {PARAMETER(size), "Bytes in a copy", "268435456", .least = 1},
    {PARAMETER(num_warm_up), "Untimed copies; unset, until the readings settle"},
    {PARAMETER(num_loops), "Timed copies; unset, until the reading is precise", .least = 1},
    {PARAMETER(all_to_all_num_thread_blocks_per_rank),
     "Blocks for each peer in the three `all` kinds; 0 shares out the GPU", "0", .most = 65535},
    {PARAMETER(all_to_all_thread_block_size), "Threads in each of those blocks; 0 means 512", "0",
     .most = 1024},
    {PARAMETER(bidirectional), "Copy both ways at once, and count both"},
    {PARAMETER(check_data), "No effect: the data is always checked"},
    {0},
};

enum { FROM_HOST, TO_HOST, LOCAL, PAIR, FAN_OUT, FAN_IN, EXCHANGE };

static const struct metric metrics[] = {
    [FROM_HOST] = {"cpu_<to|and>_gpu<gpu>_by_<sm|dma>_under_numa<numa>_bw", "GB/s", BETTER_HIGHER,
                   RESOURCE_HOST_LINK, "From each NUMA node; `and` when bidirectional"},
    [TO_HOST] = {"gpu<gpu>_<to|and>_cpu_by_<sm|dma>_under_numa<numa>_bw", "GB/s", BETTER_HIGHER,
                 RESOURCE_HOST_LINK, "To each NUMA node"},
    [LOCAL] = {"gpu<gpu>_<to|and>_gpu<gpu>_by_<sm|dma>_bw", "GB/s", BETTER_HIGHER,
               RESOURCE_STACKED_MEMORY, "Within a GPU; bytes read and written both count"},
    [PAIR] = {"gpu<gpu>_<to|and>_gpu<peer>_<write|read>_by_<sm|dma>_bw", "GB/s", BETTER_HIGHER,
              RESOURCE_PEER_LINK, "Between two GPUs; the source writes, or the destination reads"},
    [FAN_OUT] = {"gpu<gpu>_to_gpu_all_write_by_sm_bw", "GB/s", BETTER_HIGHER, RESOURCE_PEER_LINK,
                 "All that one GPU sends to the others"},
    [FAN_IN] = {"gpu_all_to_gpu<gpu>_write_by_sm_bw", "GB/s", BETTER_HIGHER, RESOURCE_PEER_LINK,
                "All that one GPU receives from the others"},
    [EXCHANGE] = {"gpu_all_to_gpu_all_write_by_sm_bw", "GB/s", BETTER_HIGHER, RESOURCE_PEER_LINK,
                  "What the slowest GPU sends while all send to all"},
    {0},
};

struct sweep {
    struct bench_run *run;
    const struct parameters *parameters;
    struct copy_engine *engine;
    enum copy_method method;
    const char *joint; // "to" or "and"
};

static struct copy_test new_test(const struct sweep *sweep, int metric, const char *what,
                                 const char *name) {
    const struct parameters *parameters = sweep->parameters;
    return (struct copy_test){
        .what = arena_printf(sweep->run->arena, "%s (%s)", what, methods[sweep->method]),
        .metric_name = name,
        .metric = &metrics[metric],
        .method = sweep->method,
        .bytes = (size_t)parameters->size,
        .counts = {parameters->num_warm_up, parameters->num_loops, -1}};
}

// `back_by` does the copy in the other direction, if there is one.
static void run_pair(const struct sweep *sweep, struct copy_test test, struct copy_flow flow,
                     struct bench_gpu *back_by) {
    LIST_ADD(sweep->run->arena, test.flows, flow);
    if (sweep->parameters->bidirectional)
        LIST_ADD(sweep->run->arena, test.flows, (struct copy_flow){flow.to, flow.from, back_by});
    test.counted_bytes =
        (double)(test.bytes * test.flows.count) * (flow.from.gpu == flow.to.gpu ? 2 : 1);
    copy_engine_run(sweep->engine, &test);
}

static void copy_with_host(const struct sweep *sweep, struct bench_gpu *gpu, bool to_gpu) {
    struct arena *arena = sweep->run->arena;
    const char *device = arena_printf(arena, "gpu%ld", gpu->number);
    FOR_EACH (node, sweep->run->topology->nodes) {
        const char *name =
            arena_printf(arena, "%s_%s_%s_by_%s_under_numa%ld_bw", to_gpu ? "cpu" : device,
                         sweep->joint, to_gpu ? device : "cpu", methods[sweep->method], node->id);
        struct copy_place host = on_host(node->id);
        run_pair(sweep,
                 new_test(sweep, to_gpu ? FROM_HOST : TO_HOST,
                          to_gpu ? "Host to GPU copy" : "GPU to host copy", name),
                 (struct copy_flow){to_gpu ? host : on_gpu(gpu), to_gpu ? on_gpu(gpu) : host, gpu},
                 gpu);
    }
}

static void copy_to_gpus(const struct sweep *sweep, struct bench_gpu *from) {
    struct arena *arena = sweep->run->arena;
    const char *method = methods[sweep->method];
    FOR_EACH (to, sweep->run->gpus) {
        const char *pair =
            arena_printf(arena, "gpu%ld_%s_gpu%ld", from->number, sweep->joint, to->number);
        struct copy_flow written = {on_gpu(from), on_gpu(to), from};
        struct copy_flow read = {on_gpu(from), on_gpu(to), to};
        if (to == from) {
            run_pair(sweep,
                     new_test(sweep, LOCAL, "Copy within the GPU",
                              arena_printf(arena, "%s_by_%s_bw", pair, method)),
                     written, from);
        } else if ((from < to || !sweep->parameters->bidirectional) &&
                   copy_engine_connect(sweep->engine, from, to)) {
            run_pair(sweep,
                     new_test(sweep, PAIR, "GPU to GPU write",
                              arena_printf(arena, "%s_write_by_%s_bw", pair, method)),
                     written, to);
            run_pair(sweep,
                     new_test(sweep, PAIR, "GPU to GPU read",
                              arena_printf(arena, "%s_read_by_%s_bw", pair, method)),
                     read, from);
        }
    }
}

// A NULL source or destination stands for every GPU. Each flow carries one share of the size.
static void copy_among_all(const struct sweep *sweep, struct copy_test test,
                           const struct bench_gpu *source, const struct bench_gpu *destination) {
    struct bench_run *run = sweep->run;
    FOR_EACH (from, run->gpus) {
        FOR_EACH (to, run->gpus) {
            if (from == to || (source && from != source) || (destination && to != destination))
                continue;
            if (!copy_engine_connect(sweep->engine, from, to))
                return;
            LIST_ADD(run->arena, test.flows, (struct copy_flow){on_gpu(from), on_gpu(to), from});
        }
    }
    test.bytes = MAX(test.bytes / run->gpus.count, 1);
    test.counted_bytes = (double)(test.bytes * (run->gpus.count - 1));
    test.size =
        (struct launch_size){(uint64_t)sweep->parameters->all_to_all_num_thread_blocks_per_rank,
                             (unsigned)sweep->parameters->all_to_all_thread_block_size};
    copy_engine_run(sweep->engine, &test);
}

static void run_collective_kind(struct sweep *sweep, enum kind kind) {
    struct bench_run *run = sweep->run;
    sweep->method = COPY_BY_KERNEL;
    if (run->gpus.count < 2) {
        FAIL_AS(run->error, ERROR_UNSUPPORTED, "it takes at least two GPUs");
        bench_record_error(run, (struct subject){kinds[kind]});
    } else if (kind == ALL_TO_ALL) {
        copy_among_all(sweep, new_test(sweep, EXCHANGE, "All to all", metrics[EXCHANGE].name), NULL,
                       NULL);
    } else {
        bool out = kind == ONE_TO_ALL;
        FOR_EACH (gpu, run->gpus) {
            const char *name = arena_printf(run->arena,
                                            out ? "gpu%ld_to_gpu_all_write_by_sm_bw"
                                                : "gpu_all_to_gpu%ld_write_by_sm_bw",
                                            gpu->number);
            copy_among_all(
                sweep,
                new_test(sweep, out ? FAN_OUT : FAN_IN, out ? "One to all" : "All to one", name),
                out ? gpu : NULL, out ? NULL : gpu);
        }
    }
}

static bool run_gpu_copy_bw(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    struct sweep sweep = {run, parameters, copy_engine_new(run),
                          .joint = parameters->bidirectional ? "and" : "to"};
    FOR_EACH (kind_name, parameters->mem_type) {
        enum kind kind = (enum kind)option_choice(kinds, *kind_name);
        if (kind >= ONE_TO_ALL) {
            run_collective_kind(&sweep, kind);
            continue;
        }
        FOR_EACH (method_name, parameters->copy_type) {
            sweep.method = (enum copy_method)option_choice(methods, *method_name);
            FOR_EACH (gpu, run->gpus) {
                if (kind == GPU_TO_GPU)
                    copy_to_gpus(&sweep, gpu);
                else
                    copy_with_host(&sweep, gpu, kind == HOST_TO_GPU);
            }
        }
    }
    return true;
}

const struct benchmark gpu_copy_bw_benchmark = {
    .name = "gpu-copy-bw",
    .summary = "Copy speed between every NUMA node and GPU, and between every pair of GPUs",
    .method = "Measures each path alone. Every position holds its own random value, and every byte "
              "is checked. Pairs that cannot reach each other's memory are listed as unsupported. "
              "The three `all` kinds always copy with a kernel, and send size / GPUs to each peer.",
    .needs = NEEDS_ALL_GPUS,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_gpu_copy_bw,
};
