// The real kernels, each run as a grid of one thread.
#include <stdio.h>
#include <string.h>

#include "node.h"
#include "product.h"
#include "vendor/cublas.h"

static struct stream *current;
static uint64_t current_unit = 1, unit_nanoseconds;

// Stands for one round of a known-answer test, and takes its time.
static unsigned unforeseen(unsigned value) {
    unit_nanoseconds += current_unit == 1 && has_fault("slow-core", current->gpu) ? 1500 : 1000;
    return value;
}

#define KERNEL(name) static void name##_kernel(struct name##_arguments in)
#define DEVICE static inline
#define UNROLLED(i, count) for (unsigned i = 0; i < (count); i++)
#define thread_in_grid() ((uint64_t)0)
#define threads_in_grid() ((uint64_t)1)
#define thread_in_block() ((uint64_t)0)
#define threads_in_block() ((uint64_t)1)
#define block_barrier()
#define BLOCK_SHARED static
#define multiprocessor() current_unit
#define atomic_or(bits, more) (*(bits) |= (more))
#define cycles_now() ((uint64_t)current->cycles)
#define nanoseconds_now() ((uint64_t)current->nanoseconds + unit_nanoseconds)
#define copy_16_bytes_anew(to, from) memcpy(to, from, 16)
#define atomic_add(total, amount) (*(total) += (amount))
#define atomic_max(greatest, value) (*(greatest) = *(greatest) > (value) ? *(greatest) : (value))

#include "base/clock.h"
#include "device/kernels/convolution.cuh"
#include "device/kernels/cores.cuh"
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

CORE_KERNEL(cores_tensor, tensor_signature)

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

// One block runs on each unit, and stands for that unit's share.
static void play_cores(const struct kernel_entry *entry, double threads, struct core_test test) {
    long kernel = entry - kernels;
    double flops = kernel == KERNEL_cores_tensor ? 1024 : 4 * CHAINS;
    double rate = kernel == KERNEL_cores_tensor ? 4096 * 0.6
                  : kernel == KERNEL_cores_fp64 ? 128
                                                : 256;
    spend(current, math_seconds(current->gpu, threads * test.steps * flops, rate * 0.98), NULL, 0);
    char fault[64];
    snprintf(fault, sizeof fault, "wrong-%s", entry->name + strlen("cores_"));
    if (has_fault(fault, current->gpu))
        test.wrong_unit = 1;
    unsigned units = has_fault("idle-core", current->gpu) ? 1 : UNITS;
    struct unit_record *records = test.records, own[UNITS] = {{0}};
    test.records = own;
    for (current_unit = 0; current_unit < units; current_unit++) {
        unsigned long long blocks = (unsigned long long)threads / 256 / units;
        entry->run(&test);
        records[current_unit].wrong += own[current_unit].wrong;
        records[current_unit].blocks += blocks * own[current_unit].blocks;
        records[current_unit].nanoseconds += blocks * own[current_unit].nanoseconds;
    }
    current_unit = 1;
    unit_nanoseconds = 0;
}

static void play_sweep(const struct kernel_entry *entry, struct memory_sweep sweep,
                       void *arguments) {
    spend(current, memory_seconds(current->gpu, 16.0 * (double)sweep.pairs), NULL, 0);
    if (has_fault("stuck-bit", current->gpu))
        ((uint64_t *)sweep.data)[1000] |= 1ULL << 40;
    entry->run(arguments);
}

// Work runs as it is queued, so there is nothing to hold. Only a long pause takes real time.
static void play_hold(const struct hold_arguments *in) {
    if (in->at_release)
        take_stamp(in->at_release);
    else if (in->longest_nanoseconds < 1000000000)
        spend(current, (double)in->longest_nanoseconds * 1e-9, NULL, 0);
    else
        current->busy_until = clock_seconds() + (double)in->longest_nanoseconds * 1e-9;
}

void run_kernel(const void *kernel, struct stream *stream, double threads, void *arguments) {
    const struct kernel_entry *entry = kernel;
    current = stream;
    switch (entry - kernels) {
    case KERNEL_flip_bits:
        if (!has_fault("no-plants", stream->gpu))
            entry->run(arguments);
        break;
    case KERNEL_hold:
        play_hold(arguments);
        break;
    case KERNEL_compare:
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
    case KERNEL_cores_integer:
    case KERNEL_cores_fp32:
    case KERNEL_cores_fp64:
    case KERNEL_cores_tensor:
    case KERNEL_cores_shared_memory:
        play_cores(entry, threads, *(struct core_test *)arguments);
        break;
    case KERNEL_write_memory:
        play_sweep(entry, ((struct write_memory_arguments *)arguments)->sweep, arguments);
        break;
    case KERNEL_check_memory:
        play_sweep(entry, ((struct check_memory_arguments *)arguments)->sweep, arguments);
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
