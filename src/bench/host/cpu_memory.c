#include <sys/param.h>

#include "base/text.h"
#include "bench/host/memory_engine.h"

struct parameters {
    text_list tests;
    long size, num_warm_up, num_loops;
    bool check_data;
};

enum { BANDWIDTH, LATENCY, MIXES };
static const char *const test_names[] = {"bandwidth_matrix", "latency_matrix", "max_bandwidth",
                                         NULL};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(tests), "What to measure", "bandwidth_matrix", .choices = test_names},
    {PARAMETER(size), "Bytes in an array; unset, 4 times the cache, or 256 MiB", .least = 4096},
    {PARAMETER(num_warm_up), "Untimed passes; unset, until the readings settle"},
    {PARAMETER(num_loops), "Timed passes; unset, until the reading is precise", .least = 1},
    {PARAMETER(check_data), "No effect: the data is always checked"},
    {0},
};

static const struct metric metrics[] = {
    [BANDWIDTH] = {"mem_bandwidth_matrix_numa_<numa>_<memory>_bw", "MB/s", BETTER_HIGHER,
                   RESOURCE_HOST_MEMORY, "All cores of the first node read the second's memory"},
    [LATENCY] = {"mem_latency_matrix_numa_<numa>_<memory>_lat", "ns", BETTER_LOWER,
                 RESOURCE_HOST_LATENCY, "One load by a core of the first node, on an idle machine"},
    [MIXES] = {"mem_max_bandwidth_<mix>_bw", "MB/s", BETTER_HIGHER, RESOURCE_HOST_MEMORY,
               "All cores on their own memory: all_reads, 3_1_reads-writes, 2_1_reads-writes, "
               "1_1_reads-writes and stream-triad_like"},
    {0},
};

// An ordinary store first reads its line, and so counts twice.
static const struct mix {
    const char *name;
    enum sweep_kind kind;
    enum stream_operation operation;
    double arrays_moved;
} mixes[] = {
    {"all_reads", SWEEP_READ, STREAM_COPY, 1},
    {"3_1_reads-writes", SWEEP_CACHED, STREAM_ADD, 4},
    {"2_1_reads-writes", SWEEP_CACHED, STREAM_COPY, 3},
    {"1_1_reads-writes", SWEEP_FILL, STREAM_COPY, 2},
    {"stream-triad_like", SWEEP_STREAMED, STREAM_TRIAD, 3},
};

static struct loop_counts counts_of(const struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    return (struct loop_counts){parameters->num_warm_up, parameters->num_loops, -1};
}

static size_t array_bytes(const struct bench_run *run, const integer_list *cores) {
    const struct parameters *parameters = run->parameters;
    return parameters->size != OPTION_UNSET ? (size_t)parameters->size
                                            : memory_default_bytes(run, cores);
}

struct mix_job {
    struct memory_arrays arrays;
    const struct mix *mix;
    const struct metric *metric;
    const char *name;
};

static bool measure_mix(struct bench_run *run, struct arena *scope, void *state) {
    const struct mix_job *job = state;
    struct measurement measurement;
    if (!memory_measure(run, scope, &job->arrays, job->mix->kind, job->mix->operation,
                        counts_of(run), &measurement))
        return false;
    double megabytes = memory_array_bytes(&job->arrays) * job->mix->arrays_moved * 1e-6;
    bench_report(run, bench_reading(run, job->metric, &measurement, megabytes), "%s", job->name);
    return true;
}

static bool measure_mixes(struct bench_run *run, struct arena *scope, void *state) {
    (void)state;
    integer_list cores = memory_all_cores(scope, run->topology);
    struct mix_job job = {.metric = &metrics[MIXES]};
    if (!memory_arrays_make(run, scope, &cores, &(integer_list){0}, array_bytes(run, &cores), false,
                            &job.arrays))
        return false;
    for (job.mix = mixes; job.mix < mixes + COUNT_OF(mixes); job.mix++) {
        job.name = arena_printf(scope, "mem_max_bandwidth_%s_bw", job.mix->name);
        const char *what =
            arena_printf(scope, "Host memory %s, %zu cores", job.mix->name, cores.count);
        bench_case(run, (struct subject){what, host_part(scope, run->topology)}, measure_mix, &job);
    }
    return true;
}

struct cell {
    const struct numa_node *reader;
    long memory;
};

static bool measure_bandwidth(struct bench_run *run, struct arena *scope, void *state) {
    struct cell *cell = state;
    const integer_list *cores = &cell->reader->cores;
    struct mix_job job = {.mix = mixes,
                          &metrics[BANDWIDTH],
                          arena_printf(scope, "mem_bandwidth_matrix_numa_%ld_%ld_bw",
                                       cell->reader->id, cell->memory)};
    return memory_arrays_make(run, scope, cores, &(integer_list){&cell->memory, 1},
                              array_bytes(run, cores), true, &job.arrays) &&
           measure_mix(run, scope, &job);
}

enum { STEPS_IN_PASS = 4095 };

struct chase {
    struct team *team;
    struct chain_link *links;
    uint64_t count, position, steps, steps_taken;
    char *filler;
    size_t filler_bytes;
};

static void lay_chain(void *state, size_t member) {
    (void)member;
    struct chase *chase = state;
    for (uint64_t i = 0; i < chase->count; i++)
        chase->links[i].next = chain_next(i, chase->count);
    // Pushes the last links written out of the cache.
    for (size_t i = 0; i < chase->filler_bytes; i += 64)
        chase->filler[i] = 1;
}

static void follow_chain(void *state, size_t member) {
    (void)member;
    struct chase *chase = state;
    chase->position = chain_follow(chase->links, chase->count, chase->position, chase->steps);
    chase->steps_taken += chase->steps;
}

static bool take_window(void *state, long iterations, struct window *window, struct error *error) {
    (void)error;
    struct chase *chase = state;
    chase->steps = (uint64_t)iterations * STEPS_IN_PASS;
    window->seconds = team_run(chase->team, follow_chain, chase);
    return true;
}

static bool measure_latency(struct bench_run *run, struct arena *scope, void *state) {
    const struct cell *cell = state;
    const integer_list *cores = &cell->reader->cores;
    size_t bytes = array_bytes(run, cores);
    if (!bench_require_fit(run, bytes, 2, host_usable_bytes(), "the host's free memory"))
        return false;
    // The first core serves most interrupts.
    integer_list core = {&cores->items[cores->count - 1], 1};
    struct chase chase = {team_start(scope, run->topology, &core, run->error), .count = 1,
                          .filler_bytes = MIN(cell->reader->cache_bytes, bytes)};
    while (2 * chase.count * sizeof *chase.links <= bytes)
        chase.count *= 2;
    chase.links = chase.team ? host_allocate(scope, run->topology, cell->memory,
                                             chase.count * sizeof *chase.links + chase.filler_bytes,
                                             run->error)
                             : NULL;
    if (!chase.links)
        return false;
    chase.filler = (char *)(chase.links + chase.count);
    bench_ask_patience(run, 10);
    team_run(chase.team, lay_chain, &chase);
    struct harness harness = bench_harness(run, host_memory_pace, counts_of(run));
    struct measurement measurement;
    if (!measure(scope, &harness, (struct sampler){take_window, &chase}, &measurement, run->error))
        return false;
    if (chase.position != chain_end(chase.count, chase.steps_taken))
        return FAIL_AS(run->error, ERROR_WRONG_DATA, "the chain of loads ended in the wrong place");
    bench_report(run, bench_reading(run, &metrics[LATENCY], &measurement, 1e9 / STEPS_IN_PASS),
                 "mem_latency_matrix_numa_%ld_%ld_lat", cell->reader->id, cell->memory);
    return true;
}

static void measure_matrix(struct bench_run *run, bool latency) {
    FOR_EACH (reader, run->topology->nodes) {
        FOR_EACH (memory, run->topology->nodes) {
            const char *what = latency ? "Host memory latency"
                                       : arena_printf(run->arena, "Host memory read, %zu cores",
                                                      reader->cores.count);
            if (reader != memory)
                what = arena_printf(run->arena, "%s, from NUMA node %ld to %ld", what, reader->id,
                                    memory->id);
            bench_case(run, (struct subject){what, arena_printf(run->arena, "numa%ld", memory->id)},
                       latency ? measure_latency : measure_bandwidth,
                       &(struct cell){reader, memory->id});
        }
    }
}

static bool run_cpu_memory(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    FOR_EACH (name, parameters->tests) {
        int test = option_choice(test_names, *name);
        if (test == MIXES)
            bench_case(run, (struct subject){"Host memory"}, measure_mixes, NULL);
        else
            measure_matrix(run, test == LATENCY);
    }
    return true;
}

const struct benchmark cpu_memory_benchmark = {
    .name = "cpu-memory-bw-latency",
    .summary =
        "Host memory bandwidth and latency between NUMA nodes, and under read and write mixes",
    .method = "One pinned thread on each core, with the widest vectors that the processor has. As "
              "in Intel MLC, a mix counts what the memory controller moves. Latency is one load in "
              "a random chain, on huge pages where the kernel grants them; a pass is 4,095 loads. "
              "Sums, outputs and the chain's end are checked.",
    .needs = NEEDS_HOST,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_cpu_memory,
};
