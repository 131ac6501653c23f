// All that the kernels need from the GPU's compiler. A KERNEL walks its data with a stride of the
// whole grid, so any launch size gives the same result. The threads of a KERNEL_OF_BLOCKS work
// together.
#pragma once

#include <stdint.h>

#define KERNEL(name) extern "C" __global__ void name(struct name##_arguments in)
#define KERNEL_OF_BLOCKS(name, threads, resident_blocks)                                           \
    extern "C" __global__ void __launch_bounds__(threads, resident_blocks)                         \
        name(struct name##_arguments in)
#define BLOCK_SHARED __shared__
#define DEVICE static inline __device__
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (int)(count); i++)

DEVICE uint64_t thread_in_grid(void) {
    return (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

DEVICE uint64_t threads_in_grid(void) {
    return (uint64_t)gridDim.x * blockDim.x;
}

DEVICE uint64_t thread_in_block(void) {
    return threadIdx.x;
}

DEVICE uint64_t threads_in_block(void) {
    return blockDim.x;
}

DEVICE void block_barrier(void) {
    __syncthreads();
}

// The compiler may assume nothing about the result, and so must repeat the work that rests on it.
DEVICE unsigned unforeseen(unsigned value) {
    asm volatile("" : "+r"(value));
    return value;
}

DEVICE uint64_t multiprocessor(void) {
    unsigned id;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
}

DEVICE uint64_t cycles_now(void) {
    return clock64();
}

DEVICE uint64_t nanoseconds_now(void) {
    uint64_t time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

DEVICE void atomic_add(unsigned long long *total, uint64_t amount) {
    atomicAdd(total, (unsigned long long)amount);
}

DEVICE void atomic_max(unsigned long long *greatest, uint64_t value) {
    atomicMax(greatest, (unsigned long long)value);
}

DEVICE void atomic_or(unsigned long long *bits, uint64_t more) {
    atomicOr(bits, (unsigned long long)more);
}

DEVICE uint32_t half_pair(int low, int high) {
    uint32_t pair;
    asm("{ .reg .f16 a, b; cvt.rn.f16.s32 a, %1; cvt.rn.f16.s32 b, %2; mov.b32 %0, {a, b}; }"
        : "=r"(pair)
        : "r"(low), "r"(high));
    return pair;
}

// A 16 x 16 times a 16 x 8 matrix of FP16, spread over the warp. Turing takes half of k at a time.
DEVICE void warp_multiply_add(const uint32_t a[4], const uint32_t b[2], float sums[4]) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                 "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#elif __CUDA_ARCH__ >= 750
    UNROLLED (i, 2)
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                     "{%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
#endif
}

DEVICE uint32_t half_pair_multiply_add(uint32_t a, uint32_t b, uint32_t sum) {
    asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

// Neither the compiler nor the multiprocessor's cache may stand in for the memory.
DEVICE void copy_16_bytes_anew(void *to, const void *from) {
    asm volatile(
        "{ .reg .b64 a, b; ld.global.cg.v2.b64 {a, b}, [%1]; st.global.cg.v2.b64 [%0], {a, b}; }"
        :
        : "l"(to), "l"(from)
        : "memory");
}
