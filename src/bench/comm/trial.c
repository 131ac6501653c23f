#include "bench/comm/trial.h"

#include <limits.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/text.h"
#include "bench/comm/verify.h"

enum { PAGE = 4096, MOST_COMPLAINTS = 3 };

bool trial_open(struct trial *trial, struct error *error) {
    struct trial_settings *settings = &trial->settings;
    size_t ranks = (size_t)trial->world->place.ranks, room = INT_MAX; // MPI counts in an int
    for (size_t rank = 0; rank < ranks; rank++) // two buffers, and the library's own copies
        room = MIN(room, trial->world->members[rank].spare_bytes / 4);
    if (settings->least_bytes > room)
        return REFUSE(error, "minbytes is more than the %s that a rank can have",
                      text_of_bytes((double)room).text);
    settings->most_bytes = MIN(settings->most_bytes, room);
    for (size_t i = 0; i < COUNT_OF(trial->buffers); i++) {
        size_t bytes = settings->most_bytes + 8 * (size_t)settings->misalignment + PAGE;
        char *memory = NEW_ARRAY(trial->arena, char, bytes);
        for (size_t page = 0; page < bytes; page += PAGE, world_pulse++)
            memory[page] = 1; // so that no timed call faults it in
        trial->buffers[i] = memory + -(uintptr_t)memory % PAGE;
    }
    trial->shared = NEW_ARRAY(trial->arena, struct half, ranks);
    return true;
}

static bool can_run_uneven(const struct trial_settings *settings, size_t ranks,
                           struct error *error) {
    const struct traffic *traffic = &settings->traffic;
    if (settings->only_in_place)
        return REFUSE(error, "alltoallv cannot run in place");
    if (!traffic->dimension)
        return true;
    if (traffic->dimension < ranks)
        return REFUSE(error, "the matrix is for %zu ranks, and there are %zu", traffic->dimension,
                      ranks);
    size_t needed = traffic_busiest(traffic, ranks, 0);
    return (settings->least_bytes == settings->most_bytes && needed <= settings->most_bytes) ||
           REFUSE(error, "this matrix needs -b and -e to be equal, and at least %zu", needed);
}

bool trial_can_run(const struct trial *trial, const struct program *program, struct error *error) {
    size_t ranks = trial->world->group.count;
    if (program_is_uneven(program))
        return can_run_uneven(&trial->settings, ranks, error);
    if (program->has_root && trial->settings.root >= (long)ranks)
        return REFUSE(error, "there is no root %ld among %zu ranks", trial->settings.root, ranks);
    return !program->is_hypercube || powerof2(ranks) ||
           REFUSE(error, "hypercube needs a power of two of ranks, not %zu", ranks);
}

// Successive calls move along the buffers, so that no cache holds their data.
static struct collective_call call_for(const struct trial *trial, const struct row *row,
                                       bool in_place, size_t turn) {
    size_t bytes = row_bytes(row),
           start = (size_t)trial->settings.misalignment * datum_bytes(row->data.type) +
                   (bytes ? turn % (trial->settings.most_bytes / bytes) * bytes : 0);
    return row_call(row, trial->buffers[in_place] + start, trial->buffers[1] + start);
}

static bool perform(struct trial *trial, const struct row *row, struct collective_call call,
                    struct error *error) {
    world_step(trial->world);
    return row_perform(row, trial->world->backend, &call, error);
}

static bool meet(struct trial *trial, struct error *error) {
    world_step(trial->world);
    return trial->world->backend->barrier(error);
}

static bool time_calls(struct trial *trial, const struct row *row, bool in_place, double *seconds,
                       struct error *error) {
    const struct trial_settings *settings = &trial->settings;
    size_t calls = (size_t)(settings->iterations * settings->aggregated);
    for (long turn = 0; turn < MAX(settings->warm_ups, 1); turn++)
        if (!perform(trial, row, call_for(trial, row, in_place, 0), error))
            return false;
    if (!meet(trial, error))
        return false;
    double start = clock_seconds();
    for (size_t turn = 0; turn < calls; turn++) {
        if (!perform(trial, row, call_for(trial, row, in_place, turn), error) ||
            (settings->blocking == 1 && !meet(trial, error)))
            return false;
        if (settings->blocking == 3 && (turn + 1) % (size_t)settings->aggregated == 0) {
            double pause = clock_seconds();
            if (!meet(trial, error))
                return false;
            start += clock_seconds() - pause;
        }
    }
    *seconds = (clock_seconds() - start) / (double)calls;
    return true;
}

static void complain(const struct trial *trial, const struct row *row, bool in_place,
                     const struct mistakes *mistakes) {
    struct arena scope = {0};
    const struct world *world = trial->world;
    const char *source = mistakes->source < 0
                             ? NULL
                             : world_title(&scope, world, world->group.items[mistakes->source]);
    fprintf(stderr,
            "assay: %s has %zu wrong element%s of %zu in %s, %s; the first, at byte %zu, is %#lx "
            "and not %#lx; %s\n",
            world_title(&scope, world, (size_t)world->place.rank), mistakes->count,
            mistakes->count == 1 ? "" : "s", row_received(row), world->doing,
            in_place ? "in place" : "out of place", mistakes->first * datum_bytes(row->data.type),
            mistakes->found, mistakes->expected,
            !source ? "no single source fits"
                    : arena_printf(
                          &scope, mistakes->is_missing ? "the part of %s is missing" : "sent by %s",
                          source));
    arena_release(&scope);
}

static bool check(struct trial *trial, struct row *row, bool in_place, struct half *half,
                  struct error *error) {
    *half = (struct half){half->seconds};
    half->wrong = trial->settings.checks ? 0 : (double)NAN;
    for (long turn = 0; turn < trial->settings.checks; turn++) {
        struct collective_call call = call_for(trial, row, in_place, 0);
        row->data.seed = ++trial->seed;
        world_step(trial->world);
        verify_prepare(row, &call);
        if (!perform(trial, row, call, error))
            return false;
        world_step(trial->world);
        struct mistakes mistakes = verify_result(row, call.receive);
        if (mistakes.count && trial->complaints++ < MOST_COMPLAINTS)
            complain(trial, row, in_place, &mistakes);
        half->wrong += (double)mistakes.count;
        half->failed += mistakes.count > 0;
    }
    return true;
}

static bool pool(struct trial *trial, struct half *half, struct error *error) {
    int ranks = trial->world->place.ranks;
    world_step(trial->world);
    if (!trial->world->backend->share(half, trial->shared, sizeof *half, error))
        return false;
    double seconds[] = {trial->shared->seconds, 0, HUGE_VAL, 0}; // as -a numbers them
    half->wrong = half->failed = 0;
    for (const struct half *each = trial->shared; each < trial->shared + ranks; each++) {
        seconds[1] += each->seconds / ranks;
        seconds[2] = fmin(seconds[2], each->seconds);
        seconds[3] = fmax(seconds[3], each->seconds);
        half->wrong += each->wrong;
        half->failed += each->failed;
    }
    half->seconds = seconds[trial->settings.average];
    return true;
}

static bool run_row(struct trial *trial, struct row *row, struct error *error) {
    static char doing[100]; // the watcher reads it only when nothing moves
    struct half halves[2] = {{NAN, 0, NAN}, {NAN, 0, NAN}};
    snprintf(doing, sizeof doing, "%s of %zu bytes of %s%s%s", row->program->name, row_bytes(row),
             datum_names[row->data.type], program_reduces(row->program) ? " by " : "",
             program_reduces(row->program) ? reduction_names[row->data.reduction] : "");
    trial->world->doing = doing;
    for (size_t in_place = trial->settings.only_in_place;
         in_place < COUNT_OF(halves) - program_is_uneven(row->program); in_place++)
        if (!time_calls(trial, row, in_place, &halves[in_place].seconds, error) ||
            !check(trial, row, in_place, &halves[in_place], error) ||
            !pool(trial, &halves[in_place], error))
            return FAIL_WITHIN(error, "%s", doing);
    trial->take_row(trial->context, row, halves);
    return true;
}

static void size_row(struct arena *scope, const struct traffic *traffic, struct row *row,
                     size_t bytes) {
    row->count = row_count_for(row, bytes);
    if (!program_is_uneven(row->program))
        return;
    size_t size = datum_bytes(row->data.type), total = row->count * row->data.ranks * size;
    row->count = traffic->dimension ? 0 : row->count;
    row->busiest_bytes = traffic_busiest(traffic, row->data.ranks, total);
    traffic_lay_out(scope, traffic, (size_t)row->rank, row->data.ranks, total, size, row->uneven);
}

static bool run_sizes(struct trial *trial, struct row *row, struct error *error) {
    const struct trial_settings *settings = &trial->settings;
    for (long cycle = 0; !settings->cycles || cycle < settings->cycles; cycle++) {
        for (size_t bytes = settings->least_bytes; bytes <= settings->most_bytes;
             bytes = settings->step_factor > 1 ? MAX(bytes * (size_t)settings->step_factor, 1)
                                               : bytes + settings->step_bytes) {
            struct arena scope = {0};
            size_row(&scope, &settings->traffic, row, bytes);
            bool has_run = run_row(trial, row, error);
            arena_release(&scope);
            if (!has_run)
                return false;
        }
    }
    return true;
}

bool trial_run(struct trial *trial, const struct program *program, struct error *error) {
    const struct trial_settings *settings = &trial->settings;
    int ranks = (int)trial->world->group.count;
    enum reduction wanted =
        program_reduces(program) || (program->shows_reduction && settings->reduction != REDUCTIONS)
            ? settings->reduction
            : REDUCE_SUM;
    long roots = program->has_root ? settings->root : 0;
    for (enum datum type = 0; type < DATA; type++) {
        for (enum reduction reduction = 0; reduction < REDUCTIONS; reduction++) {
            if ((settings->type != DATA && settings->type != type) ||
                (wanted != REDUCTIONS && wanted != reduction))
                continue;
            struct row row = {
                program, {type, reduction, (uint64_t)ranks}, trial->world->group_rank};
            for (row.root = (int)MAX(roots, 0); row.root <= (roots < 0 ? ranks - 1 : roots);
                 row.root++)
                if (!run_sizes(trial, &row, error))
                    return false;
        }
    }
    return true;
}
