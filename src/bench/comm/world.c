#include "bench/comm/world.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "node/inventory.h"
#include "node/topology.h"

static const double roll_seconds = 2, watch_seconds = 0.02;

_Atomic long world_pulse;

const char *world_title(struct arena *arena, const struct world *world, size_t rank) {
    return arena_printf(arena, "rank %zu on %.63s", rank, world->members[rank].host);
}

// The silent ones, or else those that have come least far.
static const char *stragglers(struct arena *arena, const struct world *world,
                              const struct roll_answer *answers) {
    enum { MOST_NAMED = 16 };
    size_t ranks = (size_t)world->place.ranks, count = 0;
    long least = LONG_MAX;
    text_list names = {0};
    for (size_t rank = 0; rank < ranks; rank++)
        least = answers[rank].step < least ? answers[rank].step : least;
    for (size_t rank = 0; rank < ranks; rank++)
        if (answers[rank].step == least && count++ < MOST_NAMED)
            LIST_ADD(arena, names, world_title(arena, world, rank));
    if (count == ranks)
        return "every rank is in the same call, so look at the network between them";
    return arena_printf(arena, "%s (%zu of %zu): %s", least ? "furthest behind" : "no answer",
                        count, ranks, text_join(arena, &names, ", "));
}

// Exits, unless some rank is still at work. Returns for how long none has been.
static double inquire(struct world *world, double idle) {
    struct arena arena = {0};
    const char *why = arena_printf(&arena, "rank %ld on %s waits for ranks that it cannot name",
                                   collective_launched_rank(), node_own_name(&arena));
    if (world->is_known) {
        struct roll_answer *answers =
            NEW_ARRAY(&arena, struct roll_answer, (size_t)world->place.ranks);
        long before = world->step + world_pulse;
        answers[world->place.rank] = (struct roll_answer){world->step, idle};
        if (world->backend->call_roll(answers, roll_seconds))
            why = stragglers(&arena, world, answers);
        for (int rank = 0; rank < world->place.ranks; rank++)
            idle = answers[rank].step ? fmin(idle, answers[rank].idle) : idle;
        idle = world->step + world_pulse == before ? idle : 0;
    }
    if (idle > world->timeout) {
        fprintf(stderr, "assay: no progress for %g s in %s; %s\n", world->timeout, world->doing,
                why);
        _exit(EXIT_FAILURE);
    }
    arena_release(&arena);
    return idle;
}

// It counts its own waking time, so that a suspended job is not taken for a hung one. Higher ranks
// wait longer, and one that is asked leaves the matter to the asker, so that few call the roll.
static void *watch(void *argument) {
    struct world *world = argument;
    double patience = world->timeout + log2(1 + (double)collective_launched_rank()) / 2, idle = 0,
           next_inquiry = patience;
    for (long seen = 0; !world->has_ended; clock_sleep(watch_seconds)) {
        long now = world->step + world_pulse;
        idle = now == seen ? idle + watch_seconds : 0;
        next_inquiry = now == seen ? next_inquiry : patience;
        seen = now;
        pthread_mutex_lock(&world->may_ask);
        if (world->is_known && world->backend->answer_roll((struct roll_answer){world->step, idle}))
            next_inquiry = idle + patience + 2 * roll_seconds;
        if (idle > next_inquiry)
            next_inquiry = idle + patience - inquire(world, idle);
        pthread_mutex_unlock(&world->may_ask);
    }
    return NULL;
}

static bool read_operand(const char *text, int base, long *value) {
    char *end = NULL;
    text += strspn(text, " ");
    bool is_binary = base == 10 && strncasecmp(text, "0b", 2) == 0;
    text += is_binary ? 2 : 0;
    *value = strtol(text, &end, is_binary ? 2 : strncasecmp(text, "0x", 2) == 0 ? 16 : base);
    return isxdigit((unsigned char)*text) && end > text && !end[strspn(end, " ")] &&
           *value <= INT_MAX;
}

bool world_colour(int rank, int *colour, struct error *error) {
    static const char *const operations[] = {"AND", "&", "OR", "|", "MOD", "%", "DIV", "/"};
    const char *mask = getenv("NCCL_TESTS_SPLIT_MASK"), *split = getenv("NCCL_TESTS_SPLIT");
    long value = 0;
    *colour = 0;
    if (mask && *mask) {
        bool is_read = read_operand(mask, 16, &value);
        *colour = rank & (int)value;
        return is_read || REFUSE(error, "NCCL_TESTS_SPLIT_MASK must be a hexadecimal number");
    }
    if (!split || !*(split += strspn(split, " ")))
        return true;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        size_t length = strlen(operations[i]), kind = i / 2;
        if (strncasecmp(split, operations[i], length) != 0 ||
            !read_operand(split + length, 10, &value) || (kind >= 2 && !value))
            continue;
        *colour = (int)(kind == 0   ? rank & value
                        : kind == 1 ? rank | value
                        : kind == 2 ? rank % value
                                    : rank / value);
        return true;
    }
    return REFUSE(error,
                  "NCCL_TESTS_SPLIT must be AND, OR, MOD or DIV and a number, such as \"MOD 8\"");
}

static int by_value(const void *one, const void *other) {
    return *(const int *)one - *(const int *)other;
}

// Their rows would differ, and one table shows them all.
static bool require_like_groups(struct arena *arena, const struct world *world,
                                struct error *error) {
    size_t ranks = (size_t)world->place.ranks, size = world->group.count;
    int *colours = NEW_ARRAY(arena, int, ranks);
    for (size_t rank = 0; rank < ranks; rank++)
        colours[rank] = world->members[rank].colour;
    qsort(colours, ranks, sizeof *colours, by_value);
    bool alike = ranks % size == 0;
    for (size_t i = 1; i < ranks; i++)
        alike &= (colours[i] != colours[i - 1]) == (i % size == 0);
    return alike || REFUSE(error, "NCCL_TESTS_SPLIT makes groups of different sizes");
}

bool world_open(struct arena *arena, struct world *world, struct error *error) {
    struct member own = {.process = getpid()};
    world->doing = "set-up";
    world->step = 1;
    pthread_mutex_init(&world->may_ask, NULL);
    if (pthread_create(&world->watcher, NULL, watch, world) != 0)
        return FAIL(error, "cannot start a thread");
    if (!world->backend->open(&world->place, error) ||
        !collective_check_world(&world->place, error) ||
        !world_colour(world->place.rank, &own.colour, error))
        return false;
    snprintf(own.host, sizeof own.host, "%s", node_own_name(arena));
    own.spare_bytes = host_usable_bytes() / (size_t)world->place.ranks_on_host;
    world->members = NEW_ARRAY(arena, struct member, (size_t)world->place.ranks);
    if (!world->backend->share(&own, world->members, sizeof own, error))
        return false;
    world->is_known = true;
    for (int rank = 0; rank < world->place.ranks; rank++) {
        if (rank == world->place.rank)
            world->group_rank = (int)world->group.count;
        if (world->members[rank].colour == own.colour)
            LIST_ADD(arena, world->group, (size_t)rank);
    }
    world_step(world);
    return require_like_groups(arena, world, error) &&
           world->backend->join_group(own.colour, error);
}

void world_close(struct world *world) {
    pthread_mutex_lock(&world->may_ask);
    world->is_known = false;
    pthread_mutex_unlock(&world->may_ask);
    world->doing = "closing";
    world_step(world);
    world->backend->close();
    world->has_ended = true;
    pthread_join(world->watcher, NULL);
}
