#include "report/collectives.h"

#include <unistd.h>

#include "base/text.h"

#define SAY(report, ...) ((report)->out ? (void)fprintf((report)->out, __VA_ARGS__) : (void)0)

static struct short_text local_time(void) {
    struct short_text text;
    time_t now = time(NULL);
    strftime(text.text, sizeof text.text, "%F %T", localtime_r(&now, &(struct tm){0}));
    return text;
}

static void begin_json(const struct collective_report *report) {
    const struct trial_settings *settings = &report->trial->settings;
    const struct world *world = report->trial->world;
    json_object *json = report->json;
    json_put_integer(json, "version", 3);
    json_put_text(json, "start_time", local_time().text);
    json_object *environment = json_put(json, "env", json_object_new_array());
    for (char **variable = environ; *variable; variable++) // the rest may hold secrets
        if (text_starts_with(*variable, "NCCL_"))
            json_append(environment, json_object_new_string(*variable));
    json_put_text(json, "library", world->place.library);
    json_object *config = json_put(json, "config", json_object_new_object());
    json_put_integer(config, "nthreads", 1);
    json_put_integer(config, "ngpus", 1);
    json_put_integer(config, "minimum_bytes", (long)settings->least_bytes);
    json_put_integer(config, "maximum_bytes", (long)settings->most_bytes);
    json_put_integer(config, settings->step_factor > 1 ? "step_factor" : "step_bytes",
                     settings->step_factor > 1 ? settings->step_factor
                                               : (long)settings->step_bytes);
    json_put_integer(config, "warmup_iters", settings->warm_ups);
    json_put_integer(config, "iterations", settings->iterations);
    json_put_integer(config, "aggregated_iterations", settings->aggregated);
    json_put_integer(config, "validation", settings->checks);
    json_put_integer(config, "graph", 0);
    json_put_text(config, "blocking_collectives", settings->blocking ? "true" : "false");
    json_object *devices = json_put(config, "devices", json_object_new_array());
    for (int rank = 0; rank < world->place.ranks; rank++) {
        json_object *device = json_append(devices, json_object_new_object());
        json_put_integer(device, "rank", rank);
        json_put_integer(device, "group", world->members[rank].colour);
        json_put_integer(device, "pid", world->members[rank].process);
        json_put_text(device, "hostname", world->members[rank].host);
    }
    json_put(json, "results", json_object_new_array());
    json_put(json, "errors", json_object_new_array());
}

void collective_report_begin(struct collective_report *report, const struct program *program) {
    const struct trial_settings *settings = &report->trial->settings;
    const struct world *world = report->trial->world;
    bool multiplies = settings->step_factor > 1;
    report->failed_checks = report->checked_rows = report->cells = 0;
    report->bus_total = 0;
    SAY(report, "# assay version " ASSAY_VERSION " on %s\n# Collective test starting: %s_perf\n",
        world->place.library, program->name);
    SAY(report,
        "# nThread 1 nGpus 1 minBytes %zu maxBytes %zu step: %zu(%s) warmup iters: %ld iters: %ld "
        "agg iters: %ld validation: %ld graph: 0 unalign: %ld\n#\n# Using devices\n",
        settings->least_bytes, settings->most_bytes,
        multiplies ? (size_t)settings->step_factor : settings->step_bytes,
        multiplies ? "factor" : "bytes", settings->warm_ups, settings->iterations,
        settings->aggregated, settings->checks, settings->misalignment);
    for (int rank = 0; rank < world->place.ranks; rank++)
        SAY(report, "#  Rank %2d Group %2d Pid %6d on %10s host memory\n", rank,
            world->members[rank].colour, world->members[rank].process, world->members[rank].host);
    SAY(report, "#\n# %73s %30s\n# %10s  %12s  %8s  %6s  %6s", "out-of-place", "in-place", "size",
        "count", "type", "redop", "root");
    for (int half = 0; half < 2; half++)
        SAY(report, "  %7s  %6s  %6s  %6s", "time", "algbw", "busbw", "#wrong");
    SAY(report, "%s\n# %10s  %12s%26s", report->shows_timestamps ? "  timestamp" : "", "(B)",
        "(elements)", "");
    for (int half = 0; half < 2; half++)
        SAY(report, "  %7s  %6s  %6s  %6s", "(us)", "(GB/s)", "(GB/s)", "");
    SAY(report, "\n");
    if (report->json)
        begin_json(report);
}

// With as many decimals as fit, up to two.
static struct short_text cell(double value, int width) {
    struct short_text text = {"N/A"};
    for (int decimals = 2; !isnan(value) && decimals >= -1; decimals--)
        if (snprintf(text.text, sizeof text.text, decimals < 0 ? "%.*e" : "%.*f",
                     decimals < 0 ? width - 6 : decimals, value) <= width)
            break;
    return text;
}

static void add_json_row(const struct collective_report *report, const struct row *row,
                         const struct half halves[2], const char *reduction, const char *root) {
    json_object *json =
        json_append(json_object_object_get(report->json, "results"), json_object_new_object());
    json_put_integer(json, "size", (long)row_bytes(row));
    json_put_integer(json, "count", (long)row->count);
    json_put_text(json, "type", datum_names[row->data.type]);
    json_put_text(json, "redop", reduction);
    json_put_text(json, "root", root);
    for (const struct half *half = halves; half < halves + 2; half++) {
        if (isnan(half->seconds))
            continue;
        json_object *figures =
            json_put(json, half == halves ? "out_of_place" : "in_place", json_object_new_object());
        json_put_number(figures, "time", 1e6 * half->seconds);
        json_put_number(figures, "alg_bw", row_algorithm_bandwidth(row, half->seconds));
        json_put_number(figures, "bus_bw", row_bus_bandwidth(row, half->seconds));
        json_put(figures, "nwrong",
                 isnan(half->wrong) ? NULL : json_object_new_int64((int64_t)half->wrong));
    }
    json_put_integer(json, "actual_iterations", report->trial->settings.iterations);
}

// In one piece, so that no log line lands in its middle.
void collective_report_row(void *context, const struct row *row, const struct half halves[2]) {
    struct collective_report *report = context;
    struct arena scope = {0};
    const struct program *program = row->program;
    const char *reduction = program->shows_reduction ? reduction_names[row->data.reduction]
                            : program->is_hypercube  ? ""
                                                     : "none",
               *root = arena_printf(&scope, "%6d", program->has_root ? row->root : -1),
               *line = arena_printf(&scope, "%12zu  %12zu  %8s  %6s  %s", row_bytes(row),
                                    row->count, datum_names[row->data.type], reduction, root);
    for (const struct half *half = halves; half < halves + 2; half++) {
        double bus = row_bus_bandwidth(row, half->seconds);
        line = arena_printf(
            &scope, "%s  %7s  %6s  %6s  %6s", line, cell(1e6 * half->seconds, 7).text,
            cell(row_algorithm_bandwidth(row, half->seconds), 6).text, cell(bus, 6).text,
            isnan(half->wrong) ? "N/A" : arena_printf(&scope, "%g", half->wrong));
        report->failed_checks += (long)half->failed;
        report->cells += !isnan(bus);
        report->bus_total += isnan(bus) ? 0 : bus;
    }
    report->checked_rows += row_bytes(row) && report->trial->settings.checks;
    SAY(report, "%s%s%s\n", line, report->shows_timestamps ? "  " : "",
        report->shows_timestamps ? local_time().text : "");
    if (report->json)
        add_json_row(report, row, halves, reduction, root);
    if (report->out)
        fflush(report->out);
    arena_release(&scope);
}

bool collective_report_end(struct collective_report *report, const struct program *program) {
    double average = report->bus_total / (double)report->cells;
    bool is_judged = report->least_bandwidth > 0,
         is_fast = average >= 0.9 * report->least_bandwidth;
    SAY(report,
        "# Out of bounds values : %ld %s\n# Avg bus bandwidth    : %g %s\n#\n# Collective test "
        "concluded: %s_perf\n#\n\n",
        report->failed_checks, report->failed_checks ? "FAILED" : "OK", average,
        !is_judged ? ""
        : is_fast  ? "OK"
                   : "FAILED",
        program->name);
    if (report->json) {
        json_object *bounds = json_put(report->json, "out_of_bounds", json_object_new_object()),
                    *bus =
                        json_put(report->json, "average_bus_bandwidth", json_object_new_object());
        json_put_integer(bounds, "count", report->failed_checks);
        json_put_text(bounds, "okay",
                      !report->trial->settings.checks ? "unchecked"
                      : report->failed_checks         ? "false"
                                                      : "true");
        json_put_number(bus, "bandwidth", average);
        json_put_text(bus, "okay", !is_judged ? "unchecked" : is_fast ? "true" : "false");
        json_put_text(report->json, "end_time", local_time().text);
    }
    return !report->failed_checks && is_fast;
}
