// The real kernels, each run as a grid of one thread.
#include <string.h>

#include "node.h"
#include "product.h"
#include "vendor/cublas.h"

static struct stream *current;

#define KERNEL(name) static void name##_kernel(struct name##_arguments in)
#define DEVICE static inline
#define UNROLLED(i, count) for (unsigned i = 0; i < (count); i++)
#define thread_in_grid() ((uint64_t)0)
#define threads_in_grid() ((uint64_t)1)
#define multiprocessor() ((uint64_t)1)
#define cycles_now() ((uint64_t)current->cycles)
#define nanoseconds_now() ((uint64_t)current->nanoseconds)
#define copy_16_bytes_anew(to, from) memcpy(to, from, 16)
#define atomic_add(total, amount) (*(total) += (amount))
#define atomic_max(greatest, value) (*(greatest) = *(greatest) > (value) ? *(greatest) : (value))

#include "device/kernels/convolution.cuh"
#include "device/kernels/math.cuh"
#include "device/kernels/memory.cuh"
#include "device/kernels/timing.cuh"

// Kernels whose threads work together cannot run as one thread, so they are played.
static void play_gemm(struct plain_gemm in, int64_t type, int64_t k, double per_unit_and_clock) {
    multiply(current, &(struct product){{(void *)in.a, type, k, 0, true},
                                        {(void *)in.b, type, k},
                                        {in.out, type, in.m},
                                        in.m,
                                        in.n,
                                        k,
                                        1,
                                        0,
                                        0.8 * per_unit_and_clock});
}

KERNEL(gemm_fp64) {
    play_gemm(in.product, CUDA_R_64F, in.product.k, 128);
}

KERNEL(gemm_fp16) {
    play_gemm(in.product, CUDA_R_16F, 2L * in.product.k, 512);
}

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

static void play_copy_both(struct stream *stream, struct copy_both_arguments *in) {
    if (spend(stream,
              copy_seconds(stream, in->ways->to, in->ways->from, in->ways->bytes) * in->repeats,
              in->ways, sizeof in->ways))
        copy_both_kernel((struct copy_both_arguments){{in->ways[0], in->ways[1]}, 1});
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
    case KERNEL_gemm_fp64:
    case KERNEL_gemm_fp16:
        entry->run(arguments);
        break;
    case KERNEL_stream:
        play_stream(stream, arguments);
        break;
    case KERNEL_copy_both:
        play_copy_both(stream, arguments);
        break;
    case KERNEL_copy:
        play_copy(stream, arguments);
        break;
    case KERNEL_orbit:
        play_orbit(stream, threads, *(struct orbit_arguments *)arguments);
        break;
    case KERNEL_chase:
        spend(stream, 1e-3, NULL, 0);
        entry->run(arguments);
        *((struct chase_arguments *)arguments)->position ^= has_fault("corrupt", stream->gpu);
        break;
    default:
        spend(stream, 5e-6, NULL, 0);
        stream->last_work = 0;
        entry->run(arguments);
    }
}
