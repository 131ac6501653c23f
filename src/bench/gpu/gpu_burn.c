// One thread keeps every GPU at work, and never waits for one, so it can name one that freezes.
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "bench/gpu/burn.h"
#include "measure/statistics.h"
#include "measure/timeline.h"
#include "node/vitals.h"

struct parameters {
    double time, swing, watchdog, share;
    long memory;
    const char *precision;
    bool doubles, tensor_core;
};

// Each of the first two groups starts with what draws most power.
static const char *const precision_names[] = {"bf16_tc", "fp16_tc", "fp32", "fp64_tc",
                                              "fp64",    "tf32_tc", NULL};
enum { FIRST_DOUBLE = 3 };
static const struct precision {
    enum gpu_math math;
    enum element type;
} precisions[] = {{MATH_TENSOR_BF16, ELEMENT_BF16}, {MATH_TENSOR_FP16, ELEMENT_FP16},
                  {MATH_FP32, ELEMENT_FP32},        {MATH_TENSOR_FP64, ELEMENT_FP64},
                  {MATH_FP64, ELEMENT_FP64},        {MATH_TENSOR_TF32, ELEMENT_FP32}};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(time), "Seconds of load", "10", .least = 0.01, .most = 1e7},
    {PARAMETER(precision), "Unset, BF16 or else the nearest that the GPU has",
     .choices = precision_names},
    {PARAMETER(doubles), "FP64, on the tensor cores if they have it"},
    {PARAMETER(tensor_core), "No effect: they are used unless `precision` says otherwise"},
    {PARAMETER(swing), "Load and rest all GPUs in step, with this period in seconds", .least = 0.02,
     .most = 3600},
    {PARAMETER(watchdog), "A GPU that is this many seconds late is frozen", "10", .least = 0.1},
    {PARAMETER(memory), "Take at most this many MiB of each GPU", .least = 1, .most = 1e9},
    {PARAMETER(share), "Take at most this percent of its free memory", "100", .least = 0.001,
     .most = 100},
    {0},
};

enum {
    SPEED,
    CLOCK,
    POWER,
    TEMPERATURE,
    COURSES,
    POWER_LIMIT = COURSES,
    PRODUCTS,
    PASS,
    TIME,
    ABORT
};

#define SUSTAINED(name, unit, summary)                                                             \
    { "gpu<gpu>_" name, unit, BETTER_NEITHER, RESOURCE_NONE, summary, .filed_under = "sustained" }

const struct metric gpu_burn_metrics[] = {
    {"gpu<gpu>_flops", "TFLOPS", BETTER_HIGHER, RESOURCE_SUSTAINED,
     "Checked products, in the last third of the time", .filed_under = "sustained"},
    SUSTAINED("clock", "MHz", "The clock then"),
    SUSTAINED("power", "W", "The power then"),
    SUSTAINED("temperature", "C", "The temperature then"),
    SUSTAINED("power_limit", "W", "The limit in force"),
    SUSTAINED("products", "products", "How many were checked"),
    {"gpu_<gpu>_pass", "1 or 0", BETTER_HIGHER, RESOURCE_NONE,
     "Whether all were right, to the end"},
    {"time", "s", BETTER_NEITHER, RESOURCE_NONE, "The parameter"},
    {"abort", "errors", BETTER_LOWER, RESOURCE_NONE, "1 if a GPU froze or failed"},
    {0},
};

enum { LEAST_PRODUCTS = 4, MOST_PAIRS_IN_ROUND = 100 };
static const double round_seconds = 0.1, gauge_seconds = 0.25, longest_product_seconds = 0.05;

struct station {
    struct burner burner;
    enum { RESTING, WORKING, FINISHED, WRONG, FAILED, FROZEN, UNTESTED } state;
    const char *what;
    double round_started, pair_seconds, next_gauges, power_limit;
    struct vitals_probe probe;
    struct timeline courses[COURSES]; // the speed as seconds a product
};

struct burn {
    struct bench_run *run;
    LIST(struct station) stations;
    double started;
};

static size_t choose_precision(const struct parameters *parameters, const struct gpu *gpu) {
    if (parameters->precision)
        return (size_t)option_choice(precision_names, parameters->precision);
    size_t choice = parameters->doubles ? FIRST_DOUBLE : 0;
    while (choice + 1 < COUNT_OF(precisions) && !gpu_has_math(gpu, precisions[choice].math))
        choice++;
    return choice;
}

static bool prepare(struct bench_run *run, struct arena *scope, struct station *station) {
    const struct parameters *parameters = run->parameters;
    struct gpu *gpu = &station->burner.gpu->device;
    size_t choice = choose_precision(parameters, gpu), usable = 0;
    struct precision precision = precisions[choice];
    if (!gpu_usable_bytes(gpu, &usable, run->error))
        return false;
    double allowed =
        fmin((double)usable * parameters->share / 100,
             parameters->memory > 0 ? ldexp((double)parameters->memory, 20) : HUGE_VAL);
    double flops = 1e12 * gpu_math_ceiling(&gpu->info, precision.math, gpu->info.rated_mhz);
    long side =
        gemm_side_within(MOST_EXACT_TERMS / 2, (size_t)fmin(allowed / 2, (double)usable / 8));
    while (flops > 0 && 4 * pow((double)side, 3) > flops * longest_product_seconds)
        side /= 2;
    station->what =
        arena_printf(run->arena, "%s %s", parameters->swing > 0 ? "Power swings," : "Sustained",
                     precision_names[choice]);
    // With k twice as long, the checks take half the share of the time.
    return burner_prepare(
        run, scope, &station->burner,
        (struct gemm_problem){precision.math, precision.type, precision.type,
                              precision.type == ELEMENT_FP64 ? ELEMENT_FP64 : ELEMENT_FP32, side,
                              side, 2 * side, 1, .transpose_a = true});
}

static void fail(struct bench_run *run, struct station *station) {
    enum error_kind kind = run->error->kind;
    station->state = kind == ERROR_WRONG_DATA                   ? WRONG
                     : kind == ERROR_FROZEN                     ? FROZEN
                     : outcome_of_error(kind) >= OUTCOME_FAILED ? FAILED
                                                                : UNTESTED;
    bench_record_error(run, (struct subject){station->what, station->burner.gpu->part});
}

static void read_gauges(struct arena *scope, struct station *station, double elapsed) {
    const json_object *facts = vitals_collect(scope, &station->probe, 0);
    static const char *const names[] = {[POWER] = "power", [TEMPERATURE] = "temperature"};
    for (size_t i = POWER; facts && i < COURSES; i++)
        if (json_object_object_get(facts, names[i]))
            timeline_add(&station->courses[i], elapsed, json_number_at(facts, names[i]));
    station->power_limit = facts ? json_number_at(facts, "power_limit") : station->power_limit;
    if (elapsed >= station->next_gauges) {
        vitals_ask(&station->probe, VITALS_GAUGES);
        station->next_gauges = elapsed + gauge_seconds;
    }
}

static bool look_at_round(const struct burn *burn, struct station *station) {
    const struct parameters *parameters = burn->run->parameters;
    struct error *error = burn->run->error;
    struct burner *burner = &station->burner;
    struct gpu *gpu = &burner->gpu->device;
    double lasted = clock_seconds() - station->round_started; // before asking: we may be suspended
    bool idle = false;
    struct burn_round round;
    if (!gpu->backend->is_idle(&gpu->queue, &idle, error))
        return false;
    if (!idle)
        return lasted < parameters->watchdog + (double)burner->in_round * station->pair_seconds ||
               FAIL_AS(error, ERROR_FROZEN, "it froze for %.1f s, after %ld right products", lasted,
                       burner->checked);
    if (!burner_end_round(burner, &round, error))
        return false;
    double elapsed = station->round_started - burn->started;
    station->state = RESTING;
    station->pair_seconds = 2 * lasted / (double)burner->in_round;
    timeline_add(&station->courses[SPEED], elapsed, round.product_seconds);
    if (round.clock_mhz > 0)
        timeline_add(&station->courses[CLOCK], elapsed, round.clock_mhz);
    return true;
}

static bool go_on(const struct burn *burn, struct station *station) {
    const struct parameters *parameters = burn->run->parameters;
    double elapsed = clock_seconds() - burn->started, left = parameters->time - elapsed;
    if (left <= 0 && station->burner.checked >= LEAST_PRODUCTS) {
        station->state = FINISHED;
        return true;
    }
    if (parameters->swing > 0 && left > 0) {
        left = parameters->swing / 2 - fmod(elapsed, parameters->swing);
        if (left <= 0)
            return true;
    }
    double pairs =
        station->pair_seconds > 0 ? fmin(left, round_seconds) / station->pair_seconds : 1;
    station->state = WORKING;
    station->round_started = burn->started + elapsed;
    return burner_start_round(&station->burner, lrint(fmin(fmax(pairs, 1), MOST_PAIRS_IN_ROUND)),
                              burn->run->error);
}

// Returns whether any GPU is still at work.
static bool tend(struct burn *burn) {
    struct arena scope = {0};
    bool active = false;
    FOR_EACH (station, burn->stations) {
        if ((station->state == WORKING && !look_at_round(burn, station)) ||
            (station->state == RESTING && !go_on(burn, station)))
            fail(burn->run, station);
        if (station->state <= WORKING)
            read_gauges(&scope, station, clock_seconds() - burn->started);
        active |= station->state <= WORKING;
    }
    arena_release(&scope);
    return active;
}

static void report(struct bench_run *run, const struct station *station, struct reading reading,
                   size_t metric) {
    const char *name = gpu_burn_metrics[metric].name;
    bench_report(run, reading, "%.*s%ld%s", (int)strcspn(name, "<"), name,
                 station->burner.gpu->number, strchr(name, '>') + 1);
}

static struct reading course_reading(struct bench_run *run, const struct station *station,
                                     size_t metric) {
    const struct timeline *course = &station->courses[metric];
    number_list late = timeline_late_means(run->arena, course);
    double tera = 1e-12 * gemm_operations(&station->burner.gemm->problem);
    struct measurement measurement = measurement_of_runs(run->arena, late);
    struct reading reading =
        metric == SPEED
            ? bench_reading(run, gpu_burn_metrics, &measurement, tera)
            : bench_value(run, &gpu_burn_metrics[metric], round_figure(measurement.median));
    reading.timeline = timeline_means(run->arena, course);
    reading.timeline_seconds = (double)course->count * course->step_seconds;
    for (size_t i = 0; metric == SPEED && i < reading.timeline.count; i++)
        reading.timeline.items[i] = round_figure(tera / reading.timeline.items[i]);
    return reading;
}

static void report_station(struct bench_run *run, const struct station *station) {
    run->subject = (struct subject){station->what, station->burner.gpu->part};
    report(run, station, bench_value(run, &gpu_burn_metrics[PASS], station->state == FINISHED),
           PASS);
    report(run, station,
           bench_value(run, &gpu_burn_metrics[PRODUCTS], (double)station->burner.checked),
           PRODUCTS);
    if (station->state != FINISHED)
        return;
    if (station->power_limit > 0)
        report(run, station, bench_value(run, &gpu_burn_metrics[POWER_LIMIT], station->power_limit),
               POWER_LIMIT);
    double clock_mhz = 0;
    for (size_t metric = TEMPERATURE; metric > SPEED; metric--) {
        if (!station->courses[metric].count)
            continue;
        struct reading reading = course_reading(run, station, metric);
        clock_mhz = metric == CLOCK ? rint(reading.value) : 0;
        report(run, station, reading, metric);
    }
    enum gpu_math math = station->burner.gemm->problem.math;
    struct reading speed = course_reading(run, station, SPEED);
    speed.clock_mhz = clock_mhz;
    speed.settled = speed.high - speed.low < 0.04 * speed.value;
    bench_set_math_ceiling(&speed, &station->burner.gpu->device, math, 1);
    if (math != MATH_TENSOR_BF16 && math != MATH_TENSOR_FP16)
        speed.ceiling = 0; // as for short products, the library's version decides too much
    report(run, station, speed, SPEED);
}

static bool run_gpu_burn(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    struct burn burn = {run};
    FOR_EACH (gpu, run->gpus)
        LIST_ADD(run->arena, burn.stations,
                 (struct station){{gpu},
                                  .what = "Burn",
                                  .probe = {gpu->device.backend, gpu->device.info.address}});
    FOR_EACH (station, burn.stations) {
        run->subject = (struct subject){"Preparing the burn", station->burner.gpu->part};
        bench_ask_patience(run, 1);
        if (!prepare(run, run->arena, station))
            fail(run, station);
    }
    run->subject = (struct subject){"Burning"};
    for (burn.started = clock_seconds(); tend(&burn); clock_sleep(2e-4))
        bench_show_life(run);

    bool aborted = false;
    FOR_EACH (station, burn.stations) {
        vitals_collect(run->arena, &station->probe, clock_seconds() + 1);
        if (station->state != UNTESTED)
            report_station(run, station);
        aborted |= station->state == FAILED || station->state == FROZEN;
        run->stuck |= station->state == FROZEN;
    }
    run->subject = (struct subject){0};
    bench_report_value(run, &gpu_burn_metrics[TIME], parameters->time);
    bench_report_value(run, &gpu_burn_metrics[ABORT], aborted);
    return true;
}

static bool validate(struct arena *arena, const void *values, struct error *error) {
    (void)arena;
    const struct parameters *parameters = values;
    return !parameters->doubles || !parameters->precision ||
           REFUSE(error, "give `doubles` or `precision`, not both");
}

const struct benchmark gpu_burn_benchmark = {
    .name = "gpu-burn",
    .summary = "Holds every GPU at its power limit with products, and checks each one",
    .method = "Two products take turns. One is of small integers, and must equal the exact answer "
              "from the integer units. One is of random data, and must equal its first result bit "
              "for bit. Every element of every product is compared, and a pass needs at least four "
              "products. Speed includes the checks. Its course over time, with that of the clock, "
              "power and temperature, is in results.json and the report; the summary has these "
              "figures under `sustained/`.",
    .needs = NEEDS_ALL_GPUS,
    .library = GPU_LIBRARY_GEMM,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = gpu_burn_metrics,
    .validate = validate,
    .run = run_gpu_burn,
};
