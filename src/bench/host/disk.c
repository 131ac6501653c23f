#include <stdlib.h>

#include "base/text.h"
#include "bench/host/disk_engine.h"
#include "measure/statistics.h"

enum { JOB_KINDS = 6 };

struct parameters {
    text_list block_devices;
    bool destroy_data, enable_seq_precond;
    long file_size, rand_precond_time;
    const char *verify;
    struct {
        long ramp_time, runtime, iodepth, numjobs;
    } jobs[JOB_KINDS];
};

static const char *const job_names[JOB_KINDS] = {"seq_read",  "seq_write",  "seq_readwrite",
                                                 "rand_read", "rand_write", "rand_readwrite"};

#define PARAMETER(field) OPTION(struct parameters, field)
#define OF_JOB(index, name, field)                                                                 \
    OPTION_NAMED(name "_" #field, struct parameters, jobs[index].field)
// clang-format off
#define JOB_OPTIONS(index, name, runtime_help, usual_runtime, usual_threads) \
    {OF_JOB(index, name, runtime), runtime_help, usual_runtime, .most = 1e7}, \
    {OF_JOB(index, name, ramp_time), "Untimed seconds; unset, 0.2", .most = 1e7}, \
    {OF_JOB(index, name, iodepth), "Operations in flight on each thread", "64", .least = 1, \
     .most = 4096}, \
    {OF_JOB(index, name, numjobs), "Threads", usual_threads, .least = 1, .most = 1024}
// clang-format on

static const char read_help[] = "Timed seconds; 0 is off; unset, until the reading is precise";
static const char write_help[] = "Timed seconds; 0 is off";

static const struct option_spec options[] = {
    {PARAMETER(block_devices),
     "Block devices, or directories to put a scratch file in. Several ranks share them out"},
    {PARAMETER(destroy_data),
     "Allow write jobs on a block device that is not in use and holds no file system"},
    {PARAMETER(file_size), "Bytes in a scratch file; unset, 1 GiB, or half of what is free",
     .least = 1 << 20},
    {PARAMETER(enable_seq_precond), "First write the whole target twice"},
    {PARAMETER(rand_precond_time), "Then write at random for this many seconds", "0", .most = 1e7},
    {PARAMETER(verify), "No effect: what assay wrote is always checked, and nothing else can be"},
    JOB_OPTIONS(0, "seq_read", read_help, NULL, "1"),
    JOB_OPTIONS(1, "seq_write", write_help, "0", "1"),
    JOB_OPTIONS(2, "seq_readwrite", write_help, "0", "1"),
    JOB_OPTIONS(3, "rand_read", read_help, NULL, "4"),
    JOB_OPTIONS(4, "rand_write", write_help, "0", "4"),
    JOB_OPTIONS(5, "rand_readwrite", write_help, "0", "4"),
    {0},
};

enum { BLOCK, IOPS, LATENCY };

static const struct metric metrics[] = {
    [BLOCK] = {"<disk>_<seq|rand>_<job>_bs", "bytes", BETTER_NEITHER, RESOURCE_NONE,
               "The block: 128 KiB for seq, 4 KiB for rand"},
    [IOPS] = {"<disk>_<seq|rand>_<job>_<read|write>_iops", "IOPS", BETTER_HIGHER, RESOURCE_DISK,
              "The mean rate; 0 for the direction that a job does not have. The remark gives MB/s"},
    [LATENCY] = {"<disk>_<seq|rand>_<job>_<read|write>_lat_ns_<95.0|99.0|99.9>", "ns", BETTER_LOWER,
                 RESOURCE_DISK, "Percentiles, from submission to completion"},
    {0},
};

static struct disk_request request_for(const struct parameters *parameters, const char *path) {
    bool writes = parameters->enable_seq_precond || parameters->rand_precond_time;
    for (size_t i = 0; i < JOB_KINDS; i++)
        writes |= parameters->jobs[i].runtime && strstr(job_names[i], "write");
    return (struct disk_request){path, writes, parameters->destroy_data, parameters->file_size};
}

static bool validate(struct arena *arena, const void *values, struct error *error) {
    const struct parameters *parameters = values;
    text_list names = {0};
    FOR_EACH (path, parameters->block_devices) {
        struct disk_request request = request_for(parameters, *path);
        const char *name = disk_name(arena, *path);
        if (!disk_check_request(&request, error))
            return false;
        if (text_list_has(&names, name))
            return REFUSE(error, "two of block_devices end in '%s', which names their metrics",
                          name);
        LIST_ADD(arena, names, name);
    }
    if (!request_for(parameters, NULL).writes && !parameters->jobs[0].runtime &&
        !parameters->jobs[3].runtime)
        return REFUSE(error, "every job's runtime is 0");
    return names.count || REFUSE(error, "block_devices must name a block device or a directory");
}

struct disk_test {
    const char *path, *name, *job_name;
    struct disk_target target;
    struct disk_job job;
    bool written_whole;
};

static void report_direction(struct bench_run *run, const struct disk_test *test,
                             const struct disk_outcome *outcome, int direction) {
    static const double percentiles[] = {95, 99, 99.9};
    const struct histogram *own = &outcome->latencies[direction];
    const char *name = arena_printf(run->arena, "%s_%s_%s", test->name, test->job_name,
                                    direction == DISK_READS ? "read" : "write");
    if (!own->total) {
        bench_report(run, bench_value(run, &metrics[IOPS], 0), "%s_iops", name);
        return;
    }
    double share = (double)own->total / (double)(own->total + outcome->latencies[!direction].total);
    struct reading reading = bench_reading(run, &metrics[IOPS], &outcome->measurement, share);
    reading.remark =
        arena_printf(run->arena, "%s MB/s%s",
                     text_of_figure(reading.value * (double)test->job.block_bytes * 1e-6).text,
                     direction == DISK_READS && !test->job.content_known
                         ? "; the data is not ours, so it is unchecked"
                         : "");
    bench_report(run, reading, "%s_iops", name);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++)
        bench_report(run,
                     bench_value(run, &metrics[LATENCY],
                                 rint(histogram_quantile(own, percentiles[i] / 100))),
                     "%s_lat_ns_%.1f", name, percentiles[i]);
}

static bool measure_job(struct bench_run *run, struct arena *scope, void *state) {
    const struct disk_test *test = state;
    struct disk_outcome *outcome = NEW(scope, struct disk_outcome);
    if (!disk_engine_run(run, scope, &test->target, &test->job, outcome))
        return false;
    if (test->job_name) {
        bench_report(run, bench_value(run, &metrics[BLOCK], (double)test->job.block_bytes),
                     "%s_%s_bs", test->name, test->job_name);
        report_direction(run, test, outcome, DISK_READS);
        report_direction(run, test, outcome, DISK_WRITES);
    }
    return true;
}

// The job's name gives its pattern. One without a name fills the target and reports nothing.
static bool run_job(struct bench_run *run, struct disk_test *test, const char *name,
                    struct disk_job job) {
    job.random = name && text_starts_with(name, "rand");
    job.block_bytes = job.random ? 4 << 10 : 128 << 10;
    job.write_percent = !name || !strstr(name, "read") ? 100 : strstr(name, "write") ? 20 : 0;
    job.content_known = test->written_whole;
    test->job = job;
    test->job_name = name;
    const char *what = arena_printf(run->arena, "Disk %s, %s", test->path,
                                    name ? name : "filling the scratch file");
    bool done =
        bench_case(run, (struct subject){what, arena_printf(run->arena, "disk %s", test->name)},
                   measure_job, test);
    test->written_whole |= done && job.passes;
    return done;
}

static bool test_disk(struct bench_run *run, struct arena *scope, void *state) {
    const struct parameters *parameters = run->parameters;
    struct disk_test *test = state;
    struct disk_request request = request_for(parameters, test->path);
    if (!disk_open(scope, &request, &test->target, run->error))
        return false;
    // A failed job has recorded its own error, and leaves the content in doubt for the later ones.
    bool fine = true;
    if (parameters->enable_seq_precond)
        fine = run_job(run, test, "seq_precond",
                       (struct disk_job){.depth = 64, .threads = 1, .passes = 2});
    else if (test->target.is_scratch)
        fine = run_job(run, test, NULL, (struct disk_job){.depth = 64, .threads = 1, .passes = 1});
    if (fine && parameters->rand_precond_time)
        fine = run_job(
            run, test, "rand_precond",
            (struct disk_job){.depth = 64, .threads = 4, .seconds = parameters->rand_precond_time});
    for (size_t i = 0; fine && i < JOB_KINDS; i++)
        if (parameters->jobs[i].runtime)
            fine = run_job(run, test, job_names[i],
                           (struct disk_job){.depth = parameters->jobs[i].iodepth,
                                             .threads = parameters->jobs[i].numjobs,
                                             .ramp_seconds = parameters->jobs[i].ramp_time,
                                             .seconds = parameters->jobs[i].runtime});
    return true;
}

// SuperBench's configs give each rank's NUMA node in this variable.
static bool keep_to_listed_node(struct bench_run *run) {
    const char *list = getenv("NUMA_NODES");
    if (!list || !*list)
        return true;
    text_list nodes = text_split(run->arena, list, ",");
    long node = 0;
    if ((size_t)run->rank >= nodes.count || !text_to_integer(nodes.items[run->rank], &node))
        return REFUSE(run->error, "NUMA_NODES has no number for rank %ld", run->rank);
    return topology_confine(run->topology, node, run->error);
}

static bool run_disk(struct bench_run *run) {
    const text_list *paths = &((const struct parameters *)run->parameters)->block_devices;
    if ((size_t)run->rank >= paths->count)
        return REFUSE(run->error, "block_devices has none for rank %ld; lower proc_num to %zu",
                      run->rank, paths->count);
    if (!keep_to_listed_node(run))
        return false;
    for (size_t i = (size_t)run->rank; i < paths->count; i += (size_t)run->ranks) {
        struct disk_test test = {paths->items[i], disk_name(run->arena, paths->items[i])};
        bench_case(
            run,
            (struct subject){"Opening the disk", arena_printf(run->arena, "disk %s", test.name)},
            test_disk, &test);
    }
    return true;
}

const struct benchmark disk_benchmark = {
    .name = "disk-benchmark",
    .summary = "Sequential and random speed of disks, with direct I/O",
    .method = "Keeps each thread's queue full through io_uring; mixed jobs read 80%. Every page "
              "written carries its place and its job. Where assay wrote the whole target (a "
              "scratch file, or after `enable_seq_precond`), each page read has that label checked "
              "and one read in eight is compared whole; other reads cannot be checked. After a "
              "job, 256 of each thread's writes are read back. A short run sees a drive's cache "
              "and a cloud disk's burst credit: set the times for sustained speed.",
    .needs = NEEDS_HOST,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .validate = validate,
    .run = run_disk,
};
