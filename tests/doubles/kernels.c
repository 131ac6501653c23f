// The real kernels, each run as a grid of one thread.
#include <string.h>

#include "node.h"

static struct stream *current;

#define KERNEL(name) static void name##_kernel(struct name##_arguments in)
#define DEVICE static inline
#define UNROLL
#define thread_in_grid() ((uint64_t)0)
#define threads_in_grid() ((uint64_t)1)
#define multiprocessor() ((uint64_t)1)
#define cycles_now() ((uint64_t)current->cycles)
#define nanoseconds_now() ((uint64_t)current->nanoseconds)
#define atomic_add(total, amount) (*(total) += (amount))
#define atomic_max(greatest, value) (*(greatest) = *(greatest) > (value) ? *(greatest) : (value))

#include "device/kernels/math.cuh"
#include "device/kernels/memory.cuh"
#include "device/kernels/timing.cuh"

struct kernel_entry {
    const char *name;
    void (*run)(void *arguments);
};

#define ADAPTER(name)                                                                              \
    static void run_##name(void *arguments) {                                                      \
        name##_kernel(*(struct name##_arguments *)arguments);                                      \
    }
#define ENTRY(name) {#name, run_##name},
KERNELS(ADAPTER)
static const struct kernel_entry kernels[] = {KERNELS(ENTRY)};

const void *find_kernel(const char *name) {
    for (size_t i = 0; i < KERNEL_COUNT; i++)
        if (strcmp(kernels[i].name, name) == 0)
            return &kernels[i];
    return NULL;
}

static void play_stream(struct stream *stream, struct stream_arguments *in) {
    double bytes = (double)in->count * 8 * (stream_reads_both(in->operation) ? 3 : 2);
    if (spend(stream, memory_seconds(stream->gpu, bytes), &in->operation, sizeof in->operation)) {
        stream_kernel(*in);
        spoil_if("corrupt", stream->gpu, in->out, in->count * 8);
    }
}

static void play_copy(struct stream *stream, struct copy_arguments *in) {
    if (spend(stream, copy_seconds(stream, in->to, in->from, in->bytes), in, sizeof *in))
        copy_kernel(*in);
}

static void play_orbit(struct stream *stream, double threads, struct orbit_arguments in) {
    spend(stream, math_seconds(stream->gpu, threads * in.steps * 4 * ORBIT_POINTS, 256 * 0.98),
          NULL, 0);
    in.expected[0] ^= has_fault("wrong-core", stream->gpu);
    orbit_kernel(in);
}

void run_kernel(const void *kernel, struct stream *stream, double threads, void *arguments) {
    const struct kernel_entry *entry = kernel;
    current = stream;
    switch (entry - kernels) {
    case KERNEL_hold: // work runs as it is queued, so there is nothing to hold
        take_stamp(((struct hold_arguments *)arguments)->at_release);
        break;
    case KERNEL_stamp:
        entry->run(arguments);
        break;
    case KERNEL_stream:
        play_stream(stream, arguments);
        break;
    case KERNEL_copy:
        play_copy(stream, arguments);
        break;
    case KERNEL_orbit:
        play_orbit(stream, threads, *(struct orbit_arguments *)arguments);
        break;
    default:
        spend(stream, 5e-6, NULL, 0);
        stream->last_work = 0;
        entry->run(arguments);
    }
}
