#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "bench/host/memory_engine.h"
#include "measure/statistics.h"
#include "vendor/openblas.h"

struct parameters {
    long problemSize, coreCount, blockSize, blocks;
    const char *cpu_arch;
};

#define PARAMETER(field) OPTION(struct parameters, field)

static const struct option_spec options[] = {
    {PARAMETER(problemSize),
     "Equations; unset, 4096 times the cube root of the threads, as far as memory allows",
     .least = 1, .most = INT32_MAX},
    {PARAMETER(coreCount),
     "Half the threads, as SuperBench gives each of two ranks this many; unset or too many, one on "
     "each core",
     .least = 1, .most = 65535},
    {PARAMETER(blockSize), "No effect: OpenBLAS picks its own blocks", .least = 1},
    {PARAMETER(blocks), "No effect", .least = 1},
    {PARAMETER(cpu_arch), "No effect: the kernels are chosen by the processor's features"},
    {0},
};

enum { TESTS_PASS, TIME, THROUGHPUT };

static const struct metric metrics[] = {
    [TESTS_PASS] = {"tests_pass", "1 or 0", BETTER_HIGHER, RESOURCE_NONE,
                    "Whether the scaled residual is under 16; if not, the benchmark fails"},
    [TIME] = {"time", "s", BETTER_LOWER, RESOURCE_PROCESSOR, "To factor and solve"},
    [THROUGHPUT] = {"throughput", "GFLOPS", BETTER_HIGHER, RESOURCE_PROCESSOR,
                    "2/3 n^3 + 3/2 n^2 operations"},
    {0},
};

// The right-hand side is column n of the matrix, and becomes the solution.
struct system {
    struct team *team;
    size_t n, leading;
    double *matrix, *row_sums, *residuals;
    int *pivots;
};

static double entry(size_t row, size_t column) {
    return stream_input(column, row) - 0.5;
}

static void fill_columns(void *state, size_t member) {
    const struct system *system = state;
    for (size_t column = member; column <= system->n; column += team_size(system->team))
        for (size_t row = 0; row < system->n; row++)
            system->matrix[column * system->leading + row] = entry(row, column);
}

// Makes the entries anew, so that no copy of the matrix is needed.
static void check_rows(void *state, size_t member) {
    const struct system *system = state;
    const double *solution = system->matrix + system->n * system->leading;
    for (size_t row = member; row < system->n; row += team_size(system->team)) {
        double residual = -entry(row, system->n), sum = 0;
        for (size_t column = 0; column < system->n; column++) {
            residual += entry(row, column) * solution[column];
            sum += fabs(entry(row, column));
        }
        system->residuals[row] = residual;
        system->row_sums[row] = sum;
    }
}

static double largest(const double *values, size_t count) {
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = isnan(values[i]) ? HUGE_VAL : fmax(most, fabs(values[i]));
    return most;
}

// As HPL defines it, with 0.5 for the largest of the right-hand side.
static double scaled_residual(struct system *system) {
    size_t n = system->n;
    team_run(system->team, check_rows, system);
    double scale =
        largest(system->row_sums, n) * largest(system->matrix + n * system->leading, n) + 0.5;
    return largest(system->residuals, n) / (0x1p-53 * scale * (double)n);
}

static double solve(struct system *system) {
    int n = (int)system->n, leading = (int)system->leading, one = 1, status = 0;
    team_run(system->team, fill_columns, system);
    double started = clock_seconds();
    openblas.dgetrf_(&n, &n, system->matrix, &leading, system->pivots, &status);
    openblas.dgetrs_("N", &n, &one, system->matrix, &leading, system->pivots,
                     system->matrix + system->n * system->leading, &leading, &status, 1);
    return clock_seconds() - started;
}

static bool make_system(struct bench_run *run, struct arena *scope, const integer_list *cores,
                        struct system *system) {
    const struct parameters *parameters = run->parameters;
    double fitting = fmax(floor(sqrt((double)host_usable_bytes() / sizeof(double))) - 32, 1);
    double wanted = parameters->problemSize != OPTION_UNSET
                        ? (double)parameters->problemSize
                        : 64 * floor(fmin(4096 * cbrt((double)cores->count),
                                          fmax(sqrt((double)bench_host_share(run) / 32), 64)) /
                                     64);
    if (wanted > fitting)
        return REFUSE(run->error,
                      "%.0f equations take %s of memory; the largest problemSize that fits is %.0f",
                      wanted, text_of_bytes(8 * wanted * wanted).text,
                      64 * floor(fitting * 0.99 / 64));
    size_t n = (size_t)wanted;
    // An odd number of cache lines in a column keeps a row off one cache set.
    size_t leading = roundup(n, (size_t)16) + 8;
    *system = (struct system){team_start(scope, run->topology, cores, run->error),
                              n,
                              leading,
                              .row_sums = NEW_ARRAY(scope, double, n),
                              .residuals = NEW_ARRAY(scope, double, n),
                              .pivots = NEW_ARRAY(scope, int, n)};
    if (system->team)
        system->matrix = host_allocate(scope, run->topology, ANY_NUMA_NODE,
                                       (n + 1) * leading * sizeof(double), run->error);
    return system->matrix != NULL;
}

static bool measure_system(struct bench_run *run, struct arena *scope, void *state) {
    const integer_list *cores = state;
    struct system system;
    if (!make_system(run, scope, cores, &system))
        return false;
    double n = (double)system.n, gigaflops = (2.0 / 3 * n * n * n + 1.5 * n * n) * 1e-9;
    number_list seconds = {0};
    for (long i = 0; i < run->invocation->common.effort; i++) {
        // The library gives no sign of life; this allows for 1 GFLOPS on each core.
        bench_ask_patience(run, 4 + gigaflops / (double)cores->count / 30);
        LIST_ADD(scope, seconds, solve(&system));
        double residual = scaled_residual(&system);
        if (!(residual < 16)) {
            bench_report(run, bench_value(run, &metrics[TESTS_PASS], 0), "tests_pass");
            return FAIL_AS(run->error, ERROR_WRONG_DATA,
                           "the scaled residual is %.3g, where 16 is the limit", residual);
        }
    }
    struct measurement measurement = measurement_of_runs(scope, seconds);
    struct reading reading = bench_reading(run, &metrics[THROUGHPUT], &measurement, gigaflops);
    reading.remark = arena_printf(scope, "%zu equations on %d threads", system.n,
                                  openblas.openblas_get_num_threads());
    bench_report(run, bench_value(run, &metrics[TESTS_PASS], 1), "tests_pass");
    bench_report(run, bench_value(run, &metrics[TIME], round_figure(measurement.median)), "time");
    bench_report(run, reading, "throughput");
    return true;
}

static bool run_cpu_hpl(struct bench_run *run) {
    const struct parameters *parameters = run->parameters;
    integer_list cores = memory_all_cores(run->arena, run->topology);
    if (parameters->coreCount != OPTION_UNSET)
        cores.count = MIN(cores.count, 2 * (size_t)parameters->coreCount);
    if (!openblas_load((long)cores.count, run->error))
        return false;
    const char *what =
        arena_printf(run->arena, "Linpack, %zu core%s", cores.count, cores.count == 1 ? "" : "s");
    bench_case(run, (struct subject){what, host_part(run->arena, run->topology)}, measure_system,
               &cores);
    return true;
}

const struct benchmark cpu_hpl_benchmark = {
    .name = "cpu-hpl",
    .summary = "The processors' speed at solving a dense linear system (Linpack)",
    .method = "OpenBLAS factors a random matrix with partial pivoting, once, and the solution must "
              "pass HPL's residual test. The default size takes a few seconds; larger ones read "
              "higher, so compare only runs of one size.",
    .needs = NEEDS_HOST,
    .options = options,
    .parameters_size = sizeof(struct parameters),
    .metrics = metrics,
    .run = run_cpu_hpl,
};
