#include "measure/harness.h"

#include <math.h>

#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "measure/statistics.h"

enum { AGREEING_WINDOWS = 3 };
static const double longest_rest = 0.15;

struct session {
    struct arena *arena;
    const struct harness *harness;
    struct sampler sampler;
    struct error *error;
    double spent;        // seconds of windows and rests
    double last_seconds; // of one iteration
    double last_window;
    bool doubted;
    number_list samples, clocks;
};

static bool take(struct session *session, long iterations) {
    const struct harness *harness = session->harness;
    double rest = fmin(harness->pace.rest_ratio * session->last_window, longest_rest);
    clock_sleep(rest);
    if (harness->before_window && session->last_seconds > 0)
        harness->before_window(harness->context, session->last_seconds * (double)iterations);
    struct window window = {0};
    if (!session->sampler.take(session->sampler.state, iterations, &window, session->error))
        return false;
    if (!(window.seconds > 0))
        return FAIL(session->error, "the timer says that the work took no time");
    session->spent += rest + fmax(window.seconds, window.lasted);
    session->last_window = window.seconds;
    session->last_seconds = window.seconds / (double)iterations;
    LIST_ADD(session->arena, session->samples, session->last_seconds);
    LIST_ADD(session->arena, session->clocks, window.clock_mhz);

    return true;
}

static void keep_last(struct session *session, size_t count) {
    size_t dropped = session->samples.count - count;
    for (size_t i = 0; i < count; i++) {
        session->samples.items[i] = session->samples.items[dropped + i];
        session->clocks.items[i] = session->clocks.items[dropped + i];
    }
    session->samples.count = session->clocks.count = count;
}

static long fitting_iterations(const struct session *session) {
    const struct harness *harness = session->harness;
    if (harness->counts.per_window > 0)
        return harness->counts.per_window;
    double most = harness->pace.most_per_window ? (double)harness->pace.most_per_window : 1e9;
    return lround(fmax(1, fmin(harness->pace.window_seconds / session->last_seconds, most)));
}

static bool take_exactly(struct session *session, long iterations) {
    for (long done = 0, count; done < iterations; done += count) {
        count = MIN(fitting_iterations(session), iterations - done);
        if (!take(session, count))
            return false;
    }
    return true;
}

static bool last_windows_agree(const struct session *session) {
    if (session->samples.count < AGREEING_WINDOWS)
        return false;
    if (session->harness->pace
            .quiet_stretch) // they may never agree, and slow ones are dropped later
        return true;
    double least = INFINITY, most = 0;
    for (size_t i = session->samples.count - AGREEING_WINDOWS; i < session->samples.count; i++) {
        least = fmin(least, session->samples.items[i]);
        most = fmax(most, session->samples.items[i]);
    }
    return most - least <= fmax(0.01, 2 * session->harness->pace.precision) * least;
}

// Leaves the windows that agreed, as the first samples, and the window size that they had.
static bool warm_up(struct session *session, long *iterations) {
    for (;;) {
        if (!take(session, *iterations))
            return false;
        bool agreed = last_windows_agree(session);
        const struct pace *pace = &session->harness->pace;
        if (session->spent >= pace->least_warmup &&
            (agreed ||
             (session->spent > pace->time_cap / 2 && session->samples.count >= AGREEING_WINDOWS))) {
            session->spent -= pace->least_warmup;
            keep_last(session, agreed ? AGREEING_WINDOWS : 0);
            return true;
        }
        // The first estimates are of cold runs.
        long fitting = fitting_iterations(session);
        if (fitting * 2 > *iterations * 3) {
            *iterations = fitting;
            keep_last(session, 0);
        }
    }
}

// Keeps the samples within a fifth of the fastest stretch's mean, and returns their count.
static size_t drop_disturbed(double *samples, size_t count, size_t stretch) {
    double sum = 0, least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        sum += samples[i] - (i >= stretch ? samples[i - stretch] : 0);
        least = i + 1 >= stretch ? fmin(least, sum) : least;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (samples[i] <= 1.2 * least / (double)stretch)
            samples[kept++] = samples[i];
    return kept;
}

static void summarise(const struct session *session, struct measurement *measurement) {
    struct arena scope = {0};
    size_t stretch = session->harness->pace.quiet_stretch, count = session->samples.count;
    double *sorted = arena_copy(&scope, session->samples.items, count * sizeof(double));
    size_t quiet = stretch ? drop_disturbed(sorted, count, stretch) : 0;
    if (2 * quiet > stretch)
        count = quiet;
    else // a few lucky windows are no stretch
        memcpy(sorted, session->samples.items, count * sizeof(double));
    sort_numbers(sorted, count);
    *measurement = (struct measurement){.median = sorted_quantile(sorted, count, 0.5),
                                        .samples = session->samples};
    sorted_median_interval(sorted, count, &measurement->low, &measurement->high);
    measurement->settled =
        count >= AGREEING_WINDOWS && measurement->high - measurement->low <=
                                         2 * session->harness->pace.precision * measurement->median;
    measurement->spread =
        (sorted_quantile(sorted, count, 0.8) - sorted_quantile(sorted, count, 0.2)) /
        measurement->median;
    size_t known = 0;
    FOR_EACH (clock, session->clocks)
        if (*clock > 0)
            sorted[known++] = *clock;
    sort_numbers(sorted, known);
    measurement->clock_mhz = known ? sorted_quantile(sorted, known, 0.5) : 0;
    arena_release(&scope);
}

static bool has_enough(struct session *session) {
    const struct pace *pace = &session->harness->pace;
    if (session->samples.count < AGREEING_WINDOWS)
        return false;
    struct measurement so_far;
    summarise(session, &so_far);
    double limit = session->harness->doubtful_seconds;
    bool doubtful = limit > 0 && so_far.median > limit;
    session->doubted |= doubtful;
    bool late = session->spent >= pace->time_cap * (session->doubted ? 1.5 : 1);
    // Where other users come and go, a narrow interval may only describe the moment.
    bool calm = !pace->quiet_stretch || so_far.spread <= 3 * pace->precision;
    if (so_far.settled && calm && !doubtful)
        return late || session->samples.count >= pace->least_windows;
    return late && session->samples.count >= pace->least_when_noisy;
}

static bool take_windows(struct session *session, long iterations, size_t wanted) {
    while (session->samples.count < wanted)
        if (!take(session, iterations))
            return false;
    return true;
}

static bool take_samples(struct session *session, long iterations) {
    const struct harness *harness = session->harness;
    long effort = MAX(harness->effort, 1);
    if (harness->counts.timed >= 0)
        return take_exactly(session, MAX(harness->counts.timed, 1) * effort);
    if (harness->counts.windows > 0)
        return take_windows(session, iterations, (size_t)(harness->counts.windows * effort));
    while (!has_enough(session))
        if (!take(session, iterations))
            return false;
    return take_windows(session, iterations, session->samples.count * (size_t)effort);
}

bool measure(struct arena *arena, const struct harness *harness, struct sampler sampler,
             struct measurement *measurement, struct error *error) {
    const struct loop_counts *counts = &harness->counts;
    struct session session = {
        .arena = arena, .harness = harness, .sampler = sampler, .error = error};
    if (!take(&session, 1))
        return false;
    session.spent = 0;
    keep_last(&session, 0);
    long iterations = fitting_iterations(&session);
    if (!(counts->warmup >= 0 ? take_exactly(&session, counts->warmup - 1)
                              : warm_up(&session, &iterations)))
        return false;
    if (counts->warmup >= 0 || counts->timed >= 0 || counts->windows > 0) {
        keep_last(&session, 0);
        iterations = fitting_iterations(&session);
    }
    if (!take_samples(&session, iterations))
        return false;
    summarise(&session, measurement);
    return true;
}

struct measurement measurement_of_runs(struct arena *arena, number_list seconds) {
    struct measurement measurement;
    summarise(&(struct session){arena, &(struct harness){.effort = 1}, .samples = seconds},
              &measurement);
    measurement.settled = true;
    return measurement;
}
