#include "bench/host/sweep.h"

#ifdef __x86_64__
#include <immintrin.h>

#define NAME sweep_avx512
#define BYTES 64
#define TARGET __attribute__((target("avx512f")))
#define STREAM_STORE _mm512_stream_pd
#include "bench/host/sweep_loops.h"

#define NAME sweep_avx2
#define BYTES 32
#define TARGET __attribute__((target("avx2")))
#define STREAM_STORE _mm256_stream_pd
#include "bench/host/sweep_loops.h"

#define STREAM_STORE _mm_stream_pd
#else
// Arm cores notice whole lines being written and skip the read by themselves.
#define STREAM_STORE(address, value) (*(volatile vector *)(address) = (value))
#endif

#define NAME sweep_baseline
#define BYTES 16
#define TARGET
#include "bench/host/sweep_loops.h"

uint64_t sweep_run(const struct sweep *sweep) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return sweep_avx512(sweep);
    if (__builtin_cpu_supports("avx2"))
        return sweep_avx2(sweep);
#endif
    return sweep_baseline(sweep);
}
