#include "bench/host/disk_engine.h"

#include <liburing.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/host/disk_pattern.h"

enum {
    WRITES_READ_BACK = 256, // by each thread
    WHOLE_CHECK_EVERY = 8,  // reads; the others have only their pages' labels checked
};

static const struct pace pace = {
    .window_seconds = 0.05, .precision = 0.01, .time_cap = 2, .least_windows = 10};

struct slot {
    char *buffer;
    uint64_t offset;
    double submitted;
    bool writes;
};

struct submitter {
    struct engine *engine;
    pthread_t thread;
    struct io_uring ring;
    struct slot *slots;
    uint64_t seed, issued, writes_done, written[WRITES_READ_BACK];
    bool buffers_registered;
    _Atomic uint64_t completed;
    struct histogram latencies[DISK_DIRECTIONS];
    struct error error; // empty unless it failed
};

struct engine {
    struct bench_run *run;
    const struct disk_target *target;
    const struct disk_job *job;
    struct disk_pattern pattern;
    uint64_t generation;
    struct submitter *submitters;
    _Atomic bool recording, stopping;
    _Atomic long running;
};

static bool issue(struct submitter *self, struct slot *slot) {
    const struct engine *engine = self->engine;
    const struct disk_job *job = engine->job;
    uint64_t blocks = engine->target->bytes / job->block_bytes;
    if (engine->stopping || (job->passes && self->issued == (uint64_t)job->passes * blocks))
        return false;
    uint64_t start = (uint64_t)(self - engine->submitters) * blocks / (uint64_t)job->threads;
    slot->offset = (job->random ? random_word(self->seed, self->issued) : start + self->issued) %
                   blocks * job->block_bytes;
    slot->writes = random_word(~self->seed, self->issued++) % 100 < job->write_percent;
    if (slot->writes)
        disk_pattern_write(&engine->pattern, slot->buffer, job->block_bytes, slot->offset,
                           engine->generation);
    else
        memset(slot->buffer, 0, sizeof(uint64_t)); // a read that delivers nothing must not pass
    int plain = slot->writes ? IORING_OP_WRITE : IORING_OP_READ,
        fixed = slot->writes ? IORING_OP_WRITE_FIXED : IORING_OP_READ_FIXED;
    struct io_uring_sqe *entry = io_uring_get_sqe(&self->ring);
    io_uring_prep_rw(self->buffers_registered ? fixed : plain, entry, engine->target->file,
                     slot->buffer, (unsigned)job->block_bytes, slot->offset);
    io_uring_sqe_set_data(entry, slot);
    slot->submitted = clock_seconds();
    return true;
}

static bool require_whole(const struct engine *engine, const char *verb, uint64_t offset,
                          long result, struct error *error) {
    if (result == (long)engine->job->block_bytes)
        return true;
    return FAIL_AS(error,
                   result == -ENOSPC || result == -EDQUOT || result == -EINVAL ? ERROR_UNAVAILABLE
                                                                               : ERROR_FAILED,
                   "cannot %s at byte %lu: %s", verb, offset,
                   result < 0 ? strerror((int)-result) : "it was cut short");
}

static bool complete(struct submitter *self, const struct slot *slot, int result) {
    const struct engine *engine = self->engine;
    if (!require_whole(engine, slot->writes ? "write" : "read", slot->offset, result, &self->error))
        return false;
    if (engine->recording)
        histogram_add(&self->latencies[slot->writes],
                      (uint64_t)((clock_seconds() - slot->submitted) * 1e9));
    uint64_t count = self->completed++;
    if (slot->writes) {
        // Every write has the same chance to be among those read back.
        uint64_t place = self->writes_done < WRITES_READ_BACK
                             ? self->writes_done
                             : random_word(self->seed, count) % (self->writes_done + 1);
        if (place < WRITES_READ_BACK)
            self->written[place] = slot->offset;
        self->writes_done++;
        return true;
    }
    return !engine->job->content_known ||
           disk_pattern_holds(&engine->pattern, slot->buffer, engine->job->block_bytes,
                              slot->offset, ANY_GENERATION, count % WHOLE_CHECK_EVERY) ||
           FAIL_AS(&self->error, ERROR_WRONG_DATA,
                   "the block read at byte %lu is not what was written", slot->offset);
}

static void *keep_queue_full(void *argument) {
    struct submitter *self = argument;
    struct engine *engine = self->engine;
    long in_flight = 0;
    for (long i = 0; i < engine->job->depth; i++)
        in_flight += issue(self, &self->slots[i]);
    while (in_flight) {
        int status = io_uring_submit_and_wait(&self->ring, 1);
        if (status < 0 && status != -EINTR && status != -EAGAIN) {
            FAIL(&self->error, "io_uring: %s", strerror(-status));
            break;
        }
        for (struct io_uring_cqe *done; io_uring_peek_cqe(&self->ring, &done) == 0;) {
            struct slot *slot = io_uring_cqe_get_data(done);
            if (!complete(self, slot, done->res))
                engine->stopping = true;
            io_uring_cqe_seen(&self->ring, done);
            in_flight -= !issue(self, slot);
        }
    }
    engine->running--;
    return NULL;
}

static void close_ring(void *ring) {
    io_uring_queue_exit(ring);
}

static bool equip(struct arena *scope, struct engine *engine, struct submitter *self) {
    const struct disk_job *job = engine->job;
    struct bench_run *run = engine->run;
    size_t bytes = (size_t)job->depth * job->block_bytes;
    char *buffers = host_allocate(scope, run->topology, ANY_NUMA_NODE, bytes, run->error);
    if (!buffers)
        return false;
    int status = io_uring_queue_init((unsigned)job->depth, &self->ring, 0);
    if (status < 0)
        return FAIL_AS(run->error, ERROR_NO_LIBRARY,
                       "this kernel or container does not offer io_uring: %s", strerror(-status));
    arena_defer(scope, close_ring, &self->ring);
    // Spares pinning the pages for each operation, where the limit on locked memory allows.
    self->buffers_registered =
        io_uring_register_buffers(&self->ring, &(struct iovec){buffers, bytes}, 1) == 0;
    self->engine = engine;
    self->seed = random_word(engine->generation, (uint64_t)(self - engine->submitters));
    self->slots = NEW_ARRAY(scope, struct slot, (size_t)job->depth);
    for (size_t i = 0; i < (size_t)job->depth; i++)
        self->slots[i].buffer = buffers + i * job->block_bytes;
    return true;
}

static uint64_t completed(const struct engine *engine) {
    uint64_t total = 0;
    for (long i = 0; i < engine->job->threads; i++)
        total += engine->submitters[i].completed;
    return total;
}

// Waits for `seconds` and at least one operation, or the job's end. Returns the seconds for each.
static double watch(struct engine *engine, double seconds) {
    uint64_t first = completed(engine), seen = first;
    double started = clock_seconds();
    while (engine->running && (seen == first || clock_seconds() - started < seconds)) {
        clock_sleep(0.01);
        uint64_t now = completed(engine);
        if (now > seen) // a disk that has stopped must look like a hang
            bench_show_life(engine->run);
        seen = now;
    }
    return (clock_seconds() - started) / (double)MAX(completed(engine) - first, 1);
}

static bool take_window(void *state, long iterations, struct window *window, struct error *error) {
    (void)iterations;
    struct engine *engine = state;
    double started = clock_seconds();
    window->seconds = watch(engine, pace.window_seconds);
    window->lasted = clock_seconds() - started;
    return engine->running || FAIL(error, "the job ended early");
}

static bool observe(struct engine *engine, struct arena *scope, struct measurement *measurement) {
    const struct disk_job *job = engine->job;
    if (!job->passes && job->ramp_seconds)
        watch(engine, job->ramp_seconds == OPTION_UNSET ? 0.2 : (double)job->ramp_seconds);
    engine->recording = true;
    if (job->passes || job->seconds != OPTION_UNSET) {
        number_list one = {0};
        LIST_ADD(scope, one,
                 watch(engine, job->passes ? HUGE_VAL
                                           : (double)(job->seconds *
                                                      engine->run->invocation->common.effort)));
        *measurement = measurement_of_runs(scope, one);
        return true;
    }
    struct harness harness = bench_harness(engine->run, pace, (struct loop_counts){0, -1, 1});
    if (!measure(scope, &harness, (struct sampler){take_window, engine}, measurement,
                 engine->run->error))
        return false;
    // Stalls are part of a disk's speed, so the reading is the mean rate.
    double rates = 0;
    FOR_EACH (sample, measurement->samples)
        rates += 1 / *sample;
    measurement->median = (double)measurement->samples.count / rates;
    return true;
}

static bool read_back(const struct submitter *self, struct error *error) {
    const struct engine *engine = self->engine;
    size_t bytes = engine->job->block_bytes;
    for (size_t i = 0; i < MIN(self->writes_done, WRITES_READ_BACK); i++) {
        uint64_t offset = self->written[i];
        char *buffer = memset(self->slots->buffer, 0, bytes);
        long result = pread(engine->target->file, buffer, bytes, (off_t)offset);
        if (!require_whole(engine, "read", offset, result < 0 ? -errno : result, error))
            return false;
        if (!disk_pattern_holds(&engine->pattern, buffer, bytes, offset, engine->generation, false))
            return FAIL_AS(error, ERROR_WRONG_DATA,
                           "the block written at byte %lu reads back wrong", offset);
        bench_show_life(engine->run);
    }
    return true;
}

static bool conclude(struct engine *engine, struct disk_outcome *outcome) {
    struct error *error = engine->run->error;
    struct submitter *end = engine->submitters + engine->job->threads;
    for (struct submitter *self = engine->submitters; self < end; self++) {
        if (*self->error.message) {
            *error = self->error;
            return false;
        }
    }
    bench_ask_patience(engine->run, 4);
    if (engine->job->write_percent && fdatasync(engine->target->file) != 0)
        return FAIL(error, "cannot flush the writes: %s", strerror(errno));
    for (struct submitter *self = engine->submitters; self < end; self++) {
        if (!read_back(self, error))
            return false;
        for (int direction = 0; direction < DISK_DIRECTIONS; direction++)
            histogram_merge(&outcome->latencies[direction], &self->latencies[direction]);
    }
    return true;
}

bool disk_engine_run(struct bench_run *run, struct arena *scope, const struct disk_target *target,
                     const struct disk_job *job, struct disk_outcome *outcome) {
    if ((size_t)(job->depth * job->threads) * job->block_bytes > host_usable_bytes())
        return REFUSE(run->error,
                      "the buffers do not fit in memory; iodepth x numjobs may be at most %zu",
                      host_usable_bytes() / job->block_bytes);
    struct engine *engine = NEW(scope, struct engine);
    engine->run = run;
    engine->target = target;
    engine->job = job;
    engine->generation = random_word((uint64_t)time(NULL), (uint64_t)(clock_seconds() * 1e9)) | 1;
    engine->submitters = NEW_ARRAY(scope, struct submitter, (size_t)job->threads);
    engine->recording = job->passes != 0;
    engine->running = job->threads;
    disk_pattern_make(&engine->pattern);
    for (long i = 0; i < job->threads; i++)
        if (!equip(scope, engine, &engine->submitters[i]))
            return false;
    for (long i = 0; i < job->threads; i++)
        if (pthread_create(&engine->submitters[i].thread, NULL, keep_queue_full,
                           &engine->submitters[i]) != 0)
            abort();
    bool observed = observe(engine, scope, &outcome->measurement);
    engine->stopping = true;
    for (long i = 0; i < job->threads; i++)
        pthread_join(engine->submitters[i].thread, NULL);
    return conclude(engine, outcome) && observed;
}
