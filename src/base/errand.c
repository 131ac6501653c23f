#include "base/errand.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

struct errand {
    pthread_t thread;
    void (*work)(void *state);
    size_t size;
    max_align_t state[];
};

static void *carry_out(void *argument) {
    struct errand *errand = argument;
    errand->work(errand->state);
    return errand;
}

struct errand *errand_start(void (*work)(void *state), const void *state, size_t size) {
    struct errand *errand = malloc(sizeof *errand + size);
    if (!errand)
        abort();
    errand->work = work;
    errand->size = size;
    memcpy(errand->state, state, size);
    if (pthread_create(&errand->thread, NULL, carry_out, errand) != 0)
        abort();
    return errand;
}

bool errand_collect(struct errand *errand, double deadline, void *state) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    double wait = (double)until.tv_nsec * 1e-9 + fmax(deadline - clock_seconds(), 0);
    until.tv_sec += (time_t)wait;
    until.tv_nsec = (long)(fmod(wait, 1) * 1e9);
    if (pthread_timedjoin_np(errand->thread, NULL, &until) != 0)
        return false;
    memcpy(state, errand->state, errand->size);
    free(errand);
    return true;
}

const void *errand_state(const struct errand *errand) {
    return errand->state;
}
