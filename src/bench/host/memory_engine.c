#include "bench/host/memory_engine.h"

#include <sys/param.h>

const struct pace host_memory_pace = {.window_seconds = 0.005,
                                      .precision = 0.005,
                                      .time_cap = 0.25,
                                      .least_windows = 10,
                                      .quiet_stretch = 5};

size_t memory_default_bytes(const struct bench_run *run, const integer_list *processors) {
    size_t cache_bytes = 0;
    FOR_EACH (node, run->topology->nodes) {
        bool used = false;
        FOR_EACH (core, node->cores)
            FOR_EACH (processor, *processors)
                used |= *core == *processor;
        cache_bytes += used ? node->cache_bytes : 0;
    }
    return MIN(MAX(4 * cache_bytes, (size_t)256 << 20), bench_host_share(run) / 6);
}

integer_list memory_all_cores(struct arena *arena, const struct topology *topology) {
    integer_list cores = {0};
    FOR_EACH (node, topology->nodes)
        FOR_EACH (core, node->cores)
            LIST_ADD(arena, cores, *core);
    return cores;
}

const char *host_part(struct arena *arena, const struct topology *topology) {
    return topology->nodes.count == 1 ? arena_printf(arena, "numa%ld", topology->nodes.items->id)
                                      : NULL;
}

static void fill_inputs(void *state, size_t member) {
    const struct memory_arrays *arrays = state;
    for (size_t i = 0; i < arrays->share; i++) {
        arrays->a[member][i] = stream_input(0, member * arrays->share + i);
        if (arrays->b[member])
            arrays->b[member][i] = stream_input(1, member * arrays->share + i);
    }
}

bool memory_arrays_make(struct bench_run *run, struct arena *scope, const integer_list *processors,
                        const integer_list *nodes, size_t bytes, bool only_a,
                        struct memory_arrays *arrays) {
    size_t members = processors->count, count = only_a ? 1 : 3;
    if (!bench_require_fit(run, bytes, count, host_usable_bytes(), "the host's free memory"))
        return false;
    *arrays = (struct memory_arrays){
        .team = team_start(scope, run->topology, processors, run->error),
        .share = roundup(howmany(bytes, sizeof(double) * members), (size_t)SWEEP_STEP),
        .a = NEW_ARRAY(scope, double *, members),
        .b = NEW_ARRAY(scope, double *, members),
        .out = NEW_ARRAY(scope, double *, members)};
    if (!arrays->team)
        return false;
    // An odd number of cache lines between the arrays keeps them off each other's cache sets.
    size_t spacing = roundup(arrays->share, (size_t)512) + (size_t)8 * 149;
    bench_ask_patience(run, 10); // a virtual machine is slow to hand out fresh pages
    for (size_t i = 0; i < members; i++) {
        long node = nodes->count ? nodes->items[i % nodes->count] : ANY_NUMA_NODE;
        arrays->a[i] =
            host_allocate(scope, run->topology, node, count * spacing * sizeof(double), run->error);
        if (!arrays->a[i])
            return false;
        arrays->b[i] = only_a ? NULL : arrays->a[i] + spacing;
        arrays->out[i] = only_a ? NULL : arrays->b[i] + spacing;
    }
    team_run(arrays->team, fill_inputs, arrays);
    return true;
}

double memory_array_bytes(const struct memory_arrays *arrays) {
    return (double)(arrays->share * sizeof(double) * team_size(arrays->team));
}

struct pass {
    const struct memory_arrays *arrays;
    enum sweep_kind kind;
    enum stream_operation operation;
    long iterations;
    struct tally *tallies; // one for each member
};

static void sweep_share(void *state, size_t member) {
    const struct pass *pass = state;
    const struct memory_arrays *arrays = pass->arrays;
    struct sweep sweep = {pass->kind,        pass->operation,   arrays->out[member],
                          arrays->a[member], arrays->b[member], arrays->share};
    for (long i = 0; i < pass->iterations; i++)
        pass->tallies[member].digest = sweep_run(&sweep);
}

static bool take_window(void *state, long iterations, struct window *window, struct error *error) {
    (void)error;
    struct pass *pass = state;
    pass->iterations = iterations;
    window->seconds = team_run(pass->arrays->team, sweep_share, pass);
    return true;
}

// Also spoils the output, so that the next pass must write all of it to be right.
static void check_share(void *state, size_t member) {
    const struct pass *pass = state;
    size_t share = pass->arrays->share, first = member * share;
    double *out = pass->arrays->out[member];
    struct tally tally = {0};
    if (pass->kind == SWEEP_READ) {
        for (size_t i = 0; i < share; i++)
            tally.digest += bits_of_double(stream_input(0, first + i));
        if (tally.digest != pass->tallies[member].digest)
            tally_note_wrong(&tally, first);
    } else {
        for (size_t i = 0; i < share; i++) {
            if (out[i] != (pass->kind == SWEEP_FILL ? stream_input(0, first)
                                                    : stream_expected(pass->operation, first + i)))
                tally_note_wrong(&tally, first + i);
            out[i] = -1;
        }
    }
    pass->tallies[member] = tally;
}

bool memory_measure(struct bench_run *run, struct arena *scope, const struct memory_arrays *arrays,
                    enum sweep_kind kind, enum stream_operation operation,
                    struct loop_counts counts, struct measurement *measurement) {
    size_t members = team_size(arrays->team);
    struct pass pass = {arrays, kind, operation,
                        .tallies = NEW_ARRAY(scope, struct tally, members)};
    struct harness harness = bench_harness(run, host_memory_pace, counts);
    if (!measure(scope, &harness, (struct sampler){take_window, &pass}, measurement, run->error))
        return false;
    team_run(arrays->team, check_share, &pass);
    struct tally total = {0};
    for (size_t i = 0; i < members; i++) {
        total.wrong += pass.tallies[i].wrong;
        total.first_inverted = MAX(total.first_inverted, pass.tallies[i].first_inverted);
    }
    return bench_require_right(run, &total, kind == SWEEP_READ ? "sums" : "elements", "at index");
}
