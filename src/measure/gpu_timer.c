#include "measure/gpu_timer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {

    // The driver blocks once about a thousand launches wait, and one call may make several.
    MOST_HELD_CALLS = 128,
    BACKGROUND_FACTOR = 2,
};
static const uint64_t longest_hold_nanoseconds = 200000000;

// Host memory that the GPUs read and write.
struct mailbox {
    volatile uint32_t released;
    struct stamp start, stop, unread;
};

struct timer {
    const struct lane *lanes;
    size_t count;
    struct mailbox *mailbox;
    bool warm; // a first call may load code, which waits for every queue, a held one too
    bool replays;
    struct arena *scope;
    void *recording;
    long recorded; // iterations
};

static void record_lane(struct timer *timer, long iterations) {
    struct error ignored; // work that a library will not have recorded is queued call by call
    iterations = MIN(iterations, MOST_HELD_CALLS);
    if (!timer->replays || !timer->warm || iterations == timer->recorded)
        return;
    timer->recording =
        gpu_record(timer->scope, timer->lanes->queue, timer->lanes->work, iterations, &ignored);
    timer->replays = timer->recording != NULL;
    timer->recorded = iterations;
}

static bool start_lanes(struct timer *timer, struct error *error) {
    struct mailbox *mailbox = timer->mailbox;
    *mailbox = (struct mailbox){.released = !timer->warm || timer->lanes[0].blocks};
    for (size_t i = 0; i < timer->count; i++) {
        struct gpu_queue *queue = timer->lanes[i].queue;
        if (!GPU_LAUNCH(queue, hold, gpu_size_for(1, 1), error, &mailbox->released,
                        longest_hold_nanoseconds, i ? &mailbox->unread : &mailbox->start) ||
            !queue->gpu->backend->mark(queue, MARK_START, error))
            return false;
    }
    return true;
}

static bool fill_lanes(struct timer *timer, long iterations, struct error *error) {
    struct gpu_queue *first = timer->lanes[0].queue;
    for (; timer->recording && iterations >= timer->recorded; iterations -= timer->recorded) {
        if (!first->gpu->backend->replay(first, timer->recording, error))
            return false;
        if (iterations > timer->recorded)
            timer->mailbox->released = 1;
    }
    for (long round = 0; round < iterations; round++) {
        if (round == MOST_HELD_CALLS)
            timer->mailbox->released = 1;
        for (const struct lane *lane = timer->lanes; lane < timer->lanes + timer->count; lane++)
            for (int i = 0; i < (lane->background ? BACKGROUND_FACTOR : 1); i++)
                if (!lane->work.enqueue(lane->queue, lane->work.state, error))
                    return false;
    }
    for (const struct lane *lane = timer->lanes; lane < timer->lanes + timer->count; lane++)
        if (!lane->queue->gpu->backend->mark(lane->queue, MARK_STOP, error))
            return false;
    return GPU_LAUNCH(first, stamp, gpu_size_for((uint64_t)first->gpu->info.units, 1), error,
                      &timer->mailbox->start, &timer->mailbox->stop);
}

static bool take_window(void *state, long iterations, struct window *window, struct error *error) {
    struct timer *timer = state;
    record_lane(timer, iterations);
    bool queued = start_lanes(timer, error) && fill_lanes(timer, iterations, error);
    timer->mailbox->released = 1;
    timer->warm = true;
    for (size_t i = 0; queued && i < timer->count; i++) {
        struct gpu_queue *queue = timer->lanes[i].queue;
        double seconds = 0;
        if (!gpu_wait(queue, error) ||
            !queue->gpu->backend->seconds_between_marks(queue, &seconds, error))
            return false;
        if (!timer->lanes[i].background)
            window->seconds = fmax(window->seconds, seconds);
    }
    window->clock_mhz = clock_mhz_between(&timer->mailbox->start, &timer->mailbox->stop);
    return queued;
}

bool gpu_measure(struct arena *scope, const struct harness *harness, const struct lane *lanes,
                 size_t count, struct measurement *measurement, struct error *error) {
    struct timer timer = {lanes, count, gpu_shared_page(scope, lanes->queue->gpu, error),
                          .replays = count == 1 && lanes->replays, .scope = scope};
    struct harness limited = *harness;
    limited.pace.most_per_window = MOST_HELD_CALLS;
    return timer.mailbox &&
           measure(scope, &limited, (struct sampler){take_window, &timer}, measurement, error);
}
