#include "bench/run.h"

#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/statistics.h"
#include "results/message.h"
#include "vendor/library.h"

enum { MOST_SAMPLES_KEPT = 1000 };
// Drivers and libraries are slow to start on a cold node.
static const double starting_patience = 4;

void bench_ask_patience(struct bench_run *run, double patience) {
    json_object *body = json_object_new_object();
    subject_to_json(&run->subject, body);
    json_put_number(body, "patience", patience);
    message_send(run->channel, "doing", body);
    run->last_sign_of_life = clock_seconds();
}

void bench_show_life(struct bench_run *run) {
    if (clock_seconds() - run->last_sign_of_life > 0.1)
        bench_ask_patience(run, 1);
}

void bench_rest(struct bench_run *run, double seconds) {
    for (double end = clock_seconds() + seconds; clock_seconds() < end;) {
        clock_sleep(fmin(end - clock_seconds(), 0.1));
        bench_show_life(run);
    }
}

void bench_record_error(struct bench_run *run, struct subject subject) {
    struct problem problem = {outcome_of_error(run->error->kind), subject, run->error->message};
    message_send(run->channel, "problem", problem_to_json(&problem));
}

bool bench_case(struct bench_run *run, struct subject subject,
                bool (*work)(struct bench_run *run, struct arena *scope, void *state),
                void *state) {
    struct arena scope = {0};
    run->subject = subject;
    bench_ask_patience(run, 1);
    bool done = work(run, &scope, state);
    if (!done)
        bench_record_error(run, run->subject);
    arena_release(&scope);
    run->subject = (struct subject){0};
    return done;
}

static void before_window(void *run, double expected_seconds) {
    if (expected_seconds > 1)
        bench_ask_patience(run, 1 + expected_seconds / 10);
    else
        bench_show_life(run);
}

struct harness bench_harness(struct bench_run *run, struct pace pace, struct loop_counts counts) {
    return (struct harness){counts, pace, run->invocation->common.effort, before_window, run};
}

struct reading bench_value(const struct bench_run *run, const struct metric *metric, double value) {
    return (struct reading){.unit = metric->unit,
                            .run = run->repeat,
                            .value = value,
                            .lower_is_better = metric->better == BETTER_LOWER,
                            .reduces_to_max = metric->reduces_to_max,
                            .filed_under = metric->filed_under,
                            .subject = run->subject,
                            .resource = metric->resource};
}

static double in_unit(const struct metric *metric, double seconds, double scale) {
    return round_figure(metric->better == BETTER_LOWER ? seconds * scale : scale / seconds);
}

struct reading bench_reading(const struct bench_run *run, const struct metric *metric,
                             const struct measurement *measurement, double scale) {
    struct reading reading = bench_value(run, metric, in_unit(metric, measurement->median, scale));
    double one_end = in_unit(metric, measurement->low, scale);
    double other_end = in_unit(metric, measurement->high, scale);
    reading.low = MIN(one_end, other_end);
    reading.high = MAX(one_end, other_end);
    reading.settled = measurement->settled;
    reading.clock_mhz = rint(measurement->clock_mhz);
    reading.sample_count = (long)measurement->samples.count;
    size_t step = howmany(measurement->samples.count, MOST_SAMPLES_KEPT);
    for (size_t i = 0; i < measurement->samples.count; i += step)
        LIST_ADD(run->arena, reading.samples,
                 in_unit(metric, measurement->samples.items[i], scale));
    return reading;
}

void bench_set_math_ceiling(struct reading *reading, const struct gpu *gpu, enum gpu_math math,
                            double per_tera) {
    reading->rated_mhz = gpu->info.rated_mhz;
    double mhz = reading->clock_mhz > 0 ? reading->clock_mhz : reading->rated_mhz;
    reading->ceiling = gpu_math_ceiling(&gpu->info, math, mhz) * per_tera;
}

void bench_set_memory_ceiling(struct reading *reading, const struct gpu *gpu) {
    reading->resource =
        gpu->info.stacked_memory ? RESOURCE_STACKED_MEMORY : RESOURCE_GRAPHICS_MEMORY;
    reading->ceiling = gpu->info.memory_gbps;
}

void bench_report(struct bench_run *run, struct reading reading, const char *name_format, ...) {
    va_list arguments;
    va_start(arguments, name_format);
    reading.metric = arena_vprintf(run->arena, name_format, arguments);
    va_end(arguments);
    reading.ceiling = round_figure(reading.ceiling);
    message_send(run->channel, "reading", reading_to_json(&reading));
}

void bench_report_value(struct bench_run *run, const struct metric *metric, double value) {
    bench_report(run, bench_value(run, metric, round_figure(value)), "%s", metric->name);
}

bool bench_require_fit(struct bench_run *run, size_t bytes, size_t count, size_t usable,
                       const char *memory_name) {
    if (bytes <= usable / count)
        return true;
    size_t step = usable / count >= (size_t)1 << 24 ? (size_t)1 << 20 : 4096;
    size_t fitting = usable / count / step * step;
    return REFUSE(run->error,
                  "%zu x %s do not fit in %s; the largest size that fits is %zu bytes (%s)", count,
                  text_of_bytes((double)bytes).text, memory_name, fitting,
                  text_of_bytes((double)fitting).text);
}

bool bench_require_right(struct bench_run *run, const struct tally *tally, const char *items,
                         const char *place) {
    return !tally->wrong ||
           FAIL_AS(run->error, ERROR_WRONG_DATA, "wrong %s: %llu, the first %s %llu", items,
                   tally->wrong, place, ~tally->first_inverted);
}

bool bench_require_gpu_right(struct bench_run *run, struct gpu *gpu, const char *items,
                             const char *place) {
    struct tally tally;
    return gpu_take_tally(gpu, &tally, run->error) &&
           bench_require_right(run, &tally, items, place);
}

size_t bench_host_share(const struct bench_run *run) {
    return host_usable_bytes() / (size_t)MAX(run->ranks, 1);
}

static bool open_gpu(struct bench_run *run, struct arena *scope, void *state) {
    (void)scope;
    struct bench_gpu *gpu = state;
    if (!gpu->device.backend->describe(gpu->device.ordinal, &gpu->device.info, run->error))
        return false;
    const struct node_gpu *known =
        inventory_find_gpu(run->inventory, gpu->device.info.address.text);
    gpu->number = known && run->numbers_gpus_by_node ? known->index : gpu->device.ordinal;
    gpu->numa_node =
        known && topology_node(run->topology, known->numa_node) ? known->numa_node : ANY_NUMA_NODE;
    gpu->part = run->subject.part =
        known ? known->part : arena_printf(run->arena, "gpu%ld", gpu->number);
    gpu->busy = known && known->state == GPU_BUSY;
    gpu->plant = text_equal(gpu->part, run->planted_part) ? run->plant : PLANT_NONE;
    if (gpu->busy && !run->force)
        return FAIL_AS(run->error, ERROR_UNAVAILABLE, "%s; --force tests it anyway", known->why);
    bench_ask_patience(run, starting_patience);
    return gpu_open(run->arena, &gpu->device, run->error);
}

static bool open_backend(struct bench_run *run, const struct gpu_backend *backend) {
    const struct benchmark *benchmark = run->invocation->benchmark;
    int count = 0;
    run->subject = (struct subject){"Loading libraries", "node"};
    bench_ask_patience(run, starting_patience * starting_patience);
    if (!backend->load(benchmark->library, run->error))
        return false;
    run->subject = (struct subject){"Starting the driver"};
    bench_ask_patience(run, starting_patience);
    if (!backend->count(&count, run->error))
        return false;
    if (!count) // a GPU that was picked for this worker has gone
        return FAIL_AS(run->error, run->numbers_gpus_by_node ? ERROR_FAILED : ERROR_UNAVAILABLE,
                       "the driver shows this process no GPU");
    run->gpus.items = NEW_ARRAY(run->arena, struct bench_gpu, (size_t)count);
    for (int i = 0; i < (benchmark->needs == NEEDS_ONE_GPU ? 1 : count); i++) {
        struct bench_gpu *gpu = &run->gpus.items[run->gpus.count];
        *gpu = (struct bench_gpu){
            .device = {.backend = backend,
                       .ordinal = benchmark->needs == NEEDS_ONE_GPU && run->shares_gpus
                                      ? (int)run->rank % count
                                      : i}};
        run->gpus.count += bench_case(run, (struct subject){"Opening the GPU"}, open_gpu, gpu);
    }
    return true;
}

static bool prepare(struct bench_run *run) {
    const struct invocation *invocation = run->invocation;
    run->parameters = invocation->parameters;
    run->topology = topology_load(run->arena, run->error);
    if (!run->topology || (invocation->common.numa != OPTION_UNSET &&
                           !topology_confine(run->topology, invocation->common.numa, run->error)))
        return false;
    if (invocation->benchmark->needs == NEEDS_HOST)
        return true;
    for (const struct gpu_backend *const *backend = gpu_backends; *backend; backend++)
        if (open_backend(run, *backend))
            return true;
    return false;
}

static void say_done(struct bench_run *run) {
    text_list versions = library_versions(run->arena);
    message_send(run->channel, "done", json_texts(&versions));
}

void bench_execute(struct bench_run *run) {
    const struct benchmark *benchmark = run->invocation->benchmark;
    struct arena *lasting = run->arena;
    bool fine = prepare(run);
    bool equipped = benchmark->needs == NEEDS_HOST || run->gpus.count;
    for (; fine && equipped && run->repeat < run->invocation->common.run_count; run->repeat++) {
        struct arena scope = {0};
        run->arena = &scope;
        fine = benchmark->run(run);
        if (run->stuck) {
            say_done(run);
            _exit(0);
        }
        arena_release(&scope);
        run->arena = lasting;
    }
    if (!fine)
        bench_record_error(run, (struct subject){0});
    say_done(run);
}
