#include "base/text.h"
#include "bench/gpu/gpu_latency.h"
#include "measure/statistics.h"

struct parameters {
    text_list test_cases;
    long buffer_size, num_loops;
    bool skip_verification, disable_affinity, use_mean;
};

#define CE_AND_SM(name) name "_ce", name "_sm"

static const char *const case_names[] = {
    CE_AND_SM("host_to_device_memcpy"),
    CE_AND_SM("device_to_host_memcpy"),
    CE_AND_SM("host_to_device_bidirectional_memcpy"),
    CE_AND_SM("device_to_host_bidirectional_memcpy"),
    CE_AND_SM("host_to_all_memcpy"),
    CE_AND_SM("all_to_host_memcpy"),
    CE_AND_SM("host_to_all_bidirectional_memcpy"),
    CE_AND_SM("all_to_host_bidirectional_memcpy"),
    "host_device_latency_sm",
    "device_local_copy",
    CE_AND_SM("device_to_device_memcpy_read"),
    CE_AND_SM("device_to_device_memcpy_write"),
    CE_AND_SM("device_to_device_bidirectional_memcpy_read"),
    CE_AND_SM("device_to_device_bidirectional_memcpy_write"),
    CE_AND_SM("all_to_one_read"),
    CE_AND_SM("all_to_one_write"),
    CE_AND_SM("one_to_all_read"),
    CE_AND_SM("one_to_all_write"),
    "device_to_device_latency_sm",
    NULL,
};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(test_cases), "The cases to run; unset, all that the node allows",
     .choices = case_names},
    {PARAMETER(buffer_size), "MiB in a copy", "64", .least = 1, .most = 1 << 24},
    {PARAMETER(num_loops), "Samples; unset, until the reading is precise", .least = 1,
     .most = INT32_MAX},
    {PARAMETER(use_mean), "Report the mean of the samples, not the median"},
    {PARAMETER(disable_affinity), "Do not put host memory on each GPU's own NUMA node"},
    {PARAMETER(skip_verification), "Do not check the copied data"},
    {0},
};

enum { HOST, ALL_HOST, LOCAL, FAN, PAIR, HOST_LATENCY, PEER_LATENCY, SUM };

static const struct metric metrics[] = {
    [HOST] = {"<host_to_device|device_to_host>_<kind>_cpu0_gpu<gpu>_bw", "GB/s", BETTER_HIGHER,
              RESOURCE_HOST_LINK,
              "One GPU alone. When bidirectional, only the named direction counts"},
    [ALL_HOST] = {"<host_to_all|all_to_host>_<kind>_cpu0_gpu<gpu>_bw", "GB/s", BETTER_HIGHER,
                  RESOURCE_SHARED_HOST_LINK, "The same, while all the others copy too"},
    [LOCAL] = {"device_local_copy_gpu0_gpu<gpu>_bw", "GB/s", BETTER_HIGHER, RESOURCE_STACKED_MEMORY,
               "Within a GPU; each byte counts once"},
    [FAN] = {"<all_to_one|one_to_all>_<kind>_gpu0_gpu<gpu>_bw", "GB/s", BETTER_HIGHER,
             RESOURCE_PEER_LINK,
             "All that the others move to or from one GPU, or it to or from them"},
    [PAIR] = {"device_to_device_<kind>_gpu<gpu>_gpu<peer>_bw", "GB/s", BETTER_HIGHER,
              RESOURCE_PEER_LINK,
              "The first GPU reads from or writes to the second. When bidirectional, only that "
              "direction counts"},
    [HOST_LATENCY] = {"host_device_latency_sm_cpu0_gpu<gpu>_lat", "ns", BETTER_LOWER,
                      RESOURCE_LINK_LATENCY, "One load from host memory"},
    [PEER_LATENCY] = {"device_to_device_latency_sm_gpu<gpu>_gpu<peer>_lat", "ns", BETTER_LOWER,
                      RESOURCE_LINK_LATENCY, "One load from the second GPU's memory"},
    [SUM] = {"<case>_sum_bw", "GB/s", BETTER_HIGHER, RESOURCE_NONE,
             "Over the case's cells, unless one is missing"},
    {0},
};

// One case, whose name says all that it does.
struct sweep {
    struct bench_run *run;
    struct copy_engine *engine;
    const char *name;
    double sum;
    bool spoilt;
};

static bool says(const struct sweep *sweep, const char *word) {
    return strstr(sweep->name, word) != NULL;
}

static struct loop_counts counts_of(const struct sweep *sweep) {
    const struct parameters *parameters = sweep->run->parameters;
    return (struct loop_counts){-1, -1, -1, parameters->num_loops};
}

static struct copy_place host_beside(const struct sweep *sweep, const struct bench_gpu *gpu) {
    const struct parameters *parameters = sweep->run->parameters;
    return on_host(parameters->disable_affinity ? ANY_NUMA_NODE : gpu->numa_node);
}

static const char *cell_name(const struct sweep *sweep, const struct bench_gpu *row,
                             const struct bench_gpu *column) {
    return arena_printf(sweep->run->arena, "%s_%s%ld_gpu%ld_%s", sweep->name,
                        says(sweep, "host") ? "cpu" : "gpu", row ? row->number : 0, column->number,
                        says(sweep, "latency") ? "lat" : "bw");
}

// `test` has its metric and flows, of which `counted` count.
static void measure_cell(struct sweep *sweep, struct copy_test test, size_t counted) {
    const struct parameters *parameters = sweep->run->parameters;
    test.method = says(sweep, "_sm") ? COPY_BY_KERNEL : COPY_BY_DMA;
    test.what = arena_printf(sweep->run->arena, "%s%s (%s)", test.what,
                             says(sweep, "bidirectional") ? ", both ways" : "",
                             says(sweep, "_sm") ? "sm" : "dma");
    test.bytes = (size_t)parameters->buffer_size << 20;
    test.counted_bytes = (double)(test.bytes * counted);
    test.counts = counts_of(sweep);
    test.unchecked = parameters->skip_verification;
    test.uses_mean = parameters->use_mean;
    double gbps = copy_engine_run(sweep->engine, &test);
    sweep->sum += gbps;
    sweep->spoilt |= gbps == 0;
}

static void add_host_flows(const struct sweep *sweep, struct copy_test *test, struct bench_gpu *gpu,
                           bool background) {
    struct copy_place ends[] = {on_gpu(gpu), host_beside(sweep, gpu)};
    bool up = says(sweep, "host_to");
    LIST_ADD(sweep->run->arena, test->flows,
             (struct copy_flow){ends[up], ends[!up], gpu, background});
    if (says(sweep, "bidirectional"))
        LIST_ADD(sweep->run->arena, test->flows,
                 (struct copy_flow){ends[!up], ends[up], gpu, true});
}

static void copy_with_host(struct sweep *sweep, struct bench_gpu *gpu) {
    static const char *const labels[2][2] = {
        {"GPU to host copy", "Host to GPU copy"},
        {"GPU to host, all at once", "Host to GPU, all at once"}};
    bool all = says(sweep, "all_");
    struct copy_test test = {labels[all][says(sweep, "host_to")], cell_name(sweep, NULL, gpu),
                             &metrics[all ? ALL_HOST : HOST]};
    if (says(sweep, "bidirectional_memcpy_sm"))
        test.extra_repeats = 15; // as nvbandwidth does
    add_host_flows(sweep, &test, gpu, false);
    FOR_EACH (other, sweep->run->gpus)
        if (all && other != gpu)
            add_host_flows(sweep, &test, other, true);
    measure_cell(sweep, test, 1);
}

static void add_peer_flow(const struct sweep *sweep, struct copy_test *test, struct bench_gpu *by,
                          struct bench_gpu *other) {
    struct copy_place ends[] = {on_gpu(by), on_gpu(other)};
    bool reads = says(sweep, "read");
    LIST_ADD(sweep->run->arena, test->flows, (struct copy_flow){ends[reads], ends[!reads], by});
}

static void test_pair(struct sweep *sweep, struct bench_gpu *gpu, struct bench_gpu *peer) {
    const char *name = cell_name(sweep, gpu, peer);
    if (says(sweep, "latency")) {
        gpu_latency_run(sweep->run, &(struct latency_test){name, &metrics[PEER_LATENCY], gpu,
                                                           on_gpu(peer), counts_of(sweep)});
        return;
    }
    struct copy_test test = {says(sweep, "read") ? "GPU to GPU read" : "GPU to GPU write", name,
                             &metrics[PAIR]};
    add_peer_flow(sweep, &test, gpu, peer);
    if (says(sweep, "bidirectional")) {
        add_peer_flow(sweep, &test, peer, gpu);
        test.flows.items[1].background = true;
    }
    measure_cell(sweep, test, 1);
}

static void copy_with_peers(struct sweep *sweep, struct bench_gpu *gpu) {
    static const char *const labels[2][2] = {{"All write to one", "All read from one"},
                                             {"One writes to all", "One reads from all"}};
    bool one_works = says(sweep, "one_to");
    struct copy_test fan = {labels[one_works][says(sweep, "read")], cell_name(sweep, NULL, gpu),
                            &metrics[FAN]};
    FOR_EACH (peer, sweep->run->gpus) {
        if (peer == gpu)
            continue;
        if (!copy_engine_connect(sweep->engine, gpu, peer))
            sweep->spoilt = true;
        else if (says(sweep, "device_to_device"))
            test_pair(sweep, gpu, peer);
        else
            add_peer_flow(sweep, &fan, one_works ? gpu : peer, one_works ? peer : gpu);
    }
    if (fan.flows.count)
        measure_cell(sweep, fan, fan.flows.count);
}

static void test_gpu(struct sweep *sweep, struct bench_gpu *gpu) {
    if (says(sweep, "host_device_latency")) {
        gpu_latency_run(sweep->run,
                        &(struct latency_test){cell_name(sweep, NULL, gpu), &metrics[HOST_LATENCY],
                                               gpu, host_beside(sweep, gpu), counts_of(sweep)});
    } else if (says(sweep, "host")) {
        copy_with_host(sweep, gpu);
    } else if (says(sweep, "local")) {
        struct copy_test test = {"Copy within the GPU, counted once", cell_name(sweep, NULL, gpu),
                                 &metrics[LOCAL]};
        add_peer_flow(sweep, &test, gpu, gpu);
        measure_cell(sweep, test, 1);
    } else {
        copy_with_peers(sweep, gpu);
    }
}

static bool run_nvbandwidth(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    text_list names =
        parameters->test_cases.count ? parameters->test_cases : text_list_of(case_names);
    struct copy_engine *engine = copy_engine_new(run);
    size_t skipped = 0;
    FOR_EACH (name, names) {
        struct sweep sweep = {run, engine, *name};
        skipped += run->gpus.count < 2 && !says(&sweep, "host") && !says(&sweep, "local");
        FOR_EACH (gpu, run->gpus)
            test_gpu(&sweep, gpu);
        if (sweep.sum > 0 && !sweep.spoilt)
            bench_report(run, bench_value(run, &metrics[SUM], round_figure(sweep.sum)), "%s_sum_bw",
                         *name);
    }
    return !skipped || FAIL_AS(run->error, ERROR_UNSUPPORTED,
                               "the cases between GPUs (%zu) take at least two", skipped);
}

const struct benchmark nvbandwidth_benchmark = {
    .name = "nvbandwidth",
    .summary = "The copies and latencies of NVIDIA's nvbandwidth",
    .method = "`ce` copies with the copy engine and `sm` with a kernel. Every position holds its "
              "own random value, and every byte is checked. A latency is the time of one load in a "
              "chain through 2 MiB, whose end is checked.",
    .needs = NEEDS_ALL_GPUS,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_nvbandwidth,
};
