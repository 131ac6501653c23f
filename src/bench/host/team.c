#include "bench/host/team.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"

struct member {
    struct team *team;
    pthread_t thread;
    long processor;
    bool pinned;
    double started, ended;
};

struct team {
    const struct topology *topology;
    LIST(struct member) members;
    pthread_barrier_t barrier;
    void (*task)(void *state, size_t member); // NULL ends the team
    void *state;
};

static void *serve(void *argument) {
    struct member *member = argument;
    struct team *team = member->team;
    member->pinned = topology_pin_thread(team->topology, member->processor);
    for (;;) {
        pthread_barrier_wait(&team->barrier);
        pthread_barrier_wait(&team->barrier);
        if (!team->task)
            return NULL;
        member->started = clock_seconds();
        team->task(team->state, (size_t)(member - team->members.items));
        member->ended = clock_seconds();
    }
}

static void disband(void *resource) {
    struct team *team = resource;
    team->task = NULL;
    pthread_barrier_wait(&team->barrier);
    FOR_EACH (member, team->members)
        pthread_join(member->thread, NULL);
    pthread_barrier_destroy(&team->barrier);
}

struct team *team_start(struct arena *scope, const struct topology *topology,
                        const integer_list *processors, struct error *error) {
    struct team *team = NEW(scope, struct team);
    team->topology = topology;
    FOR_EACH (processor, *processors)
        LIST_ADD(scope, team->members, (struct member){.team = team, .processor = *processor});
    pthread_barrier_init(&team->barrier, NULL, (unsigned)processors->count + 1);
    FOR_EACH (member, team->members)
        if (pthread_create(&member->thread, NULL, serve, member) != 0)
            abort(); // those already started wait for a full team
    arena_defer(scope, disband, team);
    pthread_barrier_wait(&team->barrier);
    FOR_EACH (member, team->members) {
        if (!member->pinned) {
            REFUSE(error, "processor %ld does not exist, or is not ours to use", member->processor);
            return NULL;
        }
    }
    return team;
}

size_t team_size(const struct team *team) {
    return team->members.count;
}

double team_run(struct team *team, void (*task)(void *state, size_t member), void *state) {
    team->task = task;
    team->state = state;
    pthread_barrier_wait(&team->barrier);
    pthread_barrier_wait(&team->barrier);
    double first = INFINITY, last = 0;
    FOR_EACH (member, team->members) {
        first = fmin(first, member->started);
        last = fmax(last, member->ended);
    }
    return last - first;
}
