// All that the kernels need from the GPU's compiler. A KERNEL walks its data with a stride of the
// whole grid, so any launch size gives the same result. The threads of a KERNEL_OF_BLOCKS work
// together.
#pragma once

#include <stdint.h>

#define KERNEL(name) extern "C" __global__ void name(struct name##_arguments in)
#define KERNEL_OF_BLOCKS(name, threads, resident_blocks)                                           \
    extern "C" __global__ void __launch_bounds__(threads, resident_blocks)                         \
        name(struct name##_arguments in)
#define DEVICE static inline __device__
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (int)(count); i++)

DEVICE uint64_t thread_in_grid(void) {
    return (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
}

DEVICE uint64_t threads_in_grid(void) {
    return (uint64_t)gridDim.x * blockDim.x;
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
