#include "bench/host/memory_engine.h"
#include "measure/statistics.h"

struct parameters {
    const char *cpu_arch;
    integer_list cores, numa_mem_nodes;
    long size;
};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(cores), "Processors to run a thread on; unset, one on each core", .most = 65535},
    {PARAMETER(numa_mem_nodes), "NUMA nodes to hold the arrays; unset, each thread's own",
     .most = 65535},
    {PARAMETER(size), "Bytes in each of the three arrays; unset, 4 times the cache, or 256 MiB",
     .least = 1},
    {PARAMETER(cpu_arch), "No effect: the vector width is taken from the processor", "other",
     .choices = CHOICES("other", "zen3", "zen4", "neo2")},
    {0},
};

enum { THREADS, THROUGHPUT, TIME };

static const struct metric metrics[] = {
    [THREADS] = {"threads", "threads", BETTER_NEITHER, RESOURCE_NONE, "How many ran"},
    [THROUGHPUT] = {"<copy|scale|add|triad>_throughput", "MB/s", BETTER_HIGHER,
                    RESOURCE_HOST_MEMORY, "Bytes read and written in the fastest pass"},
    [TIME] = {"<copy|scale|add|triad>_time_<avg|min|max>", "s", BETTER_LOWER, RESOURCE_HOST_MEMORY,
              "The time of a pass"},
    {0},
};

static const char *const operation_names[] = {"copy", "scale", "add", "triad"};

struct stream_job {
    struct memory_arrays arrays;
    enum stream_operation operation;
};

static bool measure_operation(struct bench_run *run, struct arena *scope, void *state) {
    const struct stream_job *job = state;
    struct measurement measurement;
    if (!memory_measure(run, scope, &job->arrays, SWEEP_STREAMED, job->operation, FREE_LOOP_COUNTS,
                        &measurement))
        return false;
    const char *name = operation_names[job->operation];
    double megabytes =
        memory_array_bytes(&job->arrays) * (stream_reads_both(job->operation) ? 3 : 2) * 1e-6;
    struct reading reading = bench_reading(run, &metrics[THROUGHPUT], &measurement, megabytes);
    double *seconds = measurement.samples.items;
    size_t count = measurement.samples.count;
    sort_numbers(seconds, count);
    reading.value = round_figure(megabytes / seconds[0]); // STREAM's own rule
    bench_report(run, reading, "%s_throughput", name);
    const double times[] = {mean_of(seconds, count), seconds[0], seconds[count - 1]};
    const char *const time_names[] = {"avg", "min", "max"};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        bench_report(run, bench_value(run, &metrics[TIME], round_figure(times[i])), "%s_time_%s",
                     name, time_names[i]);
    return true;
}

static bool run_cpu_stream(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    const struct topology *topology = run->topology;
    integer_list cores =
        parameters->cores.count ? parameters->cores : memory_all_cores(run->arena, topology);
    size_t bytes = parameters->size != OPTION_UNSET ? (size_t)parameters->size
                                                    : memory_default_bytes(run, &cores);
    struct stream_job job;
    if (!memory_arrays_make(run, run->arena, &cores, &parameters->numa_mem_nodes, bytes, false,
                            &job.arrays))
        return false;
    bench_report(run, bench_value(run, &metrics[THREADS], (double)cores.count), "threads");
    const char *part = host_part(run->arena, topology);
    for (job.operation = 0; job.operation < STREAM_OPERATIONS; job.operation++) {
        const char *what =
            arena_printf(run->arena, "Host memory %s, %zu core%s", operation_names[job.operation],
                         cores.count, cores.count == 1 ? "" : "s");
        bench_case(run, (struct subject){what, part}, measure_operation, &job);
    }
    return true;
}

const struct benchmark cpu_stream_benchmark = {
    .name = "cpu-stream",
    .summary = "Host memory bandwidth, with the four STREAM operations",
    .method = "Pinned threads pass over random doubles with the widest vectors that the processor "
              "has, and write past the caches. Every element of the output is compared with its "
              "exact value.",
    .needs = NEEDS_HOST,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_cpu_stream,
};
