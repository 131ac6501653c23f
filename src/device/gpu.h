// Memory, queues and checks on any vendor's GPU. What takes a `scope` is released with it.
#pragma once

#include "device/backend.h"

// Something that can be queued again and again.
struct gpu_work {
    bool (*enqueue)(struct gpu_queue *queue, void *state, struct error *error);
    void *state;
};

enum { MOST_ALGORITHMS = 8 };

// One of a library's ways to do an operation.
struct gpu_algorithm {
    struct gpu_work work;
    bool varies; // its last bits differ from call to call
    const char *remark;
    bool transforms; // as Winograd and Fourier do, which magnifies rounding
};

// The most promising first.
typedef LIST(struct gpu_algorithm) algorithm_list;

bool gpu_open(struct arena *arena, struct gpu *gpu, struct error *error);
struct gpu_queue *gpu_open_queue(struct arena *scope, struct gpu *gpu, struct error *error);

// What one test may take of the GPU's memory.
bool gpu_usable_bytes(struct gpu *gpu, size_t *bytes, struct error *error);
void *gpu_allocate(struct arena *scope, struct gpu *gpu, size_t bytes, struct error *error);
bool gpu_pin(struct arena *scope, struct gpu *gpu, void *memory, size_t bytes, struct error *error);

// A zeroed page of host memory that the GPU can reach.
void *gpu_shared_page(struct arena *scope, struct gpu *gpu, struct error *error);

// Keeps `count` rounds of the work for the back end's `replay`.
void *gpu_record(struct arena *scope, struct gpu_queue *queue, struct gpu_work work, long count,
                 struct error *error);

// As many threads as the GPU holds at once.
struct launch_size gpu_full_size(const struct gpu *gpu);
// A thread for each item.
struct launch_size gpu_size_for(uint64_t items, unsigned threads);

// For a kernel that takes tiles.
struct launch_size gpu_size_for_tiles(uint64_t items);

#define GPU_LAUNCH(queue, name, size, error, ...)                                                  \
    (queue)->gpu->backend->launch(queue, KERNEL_##name, size,                                      \
                                  &(struct name##_arguments){__VA_ARGS__}, error)

static inline bool gpu_wait(struct gpu_queue *queue, struct error *error) {
    return queue->gpu->backend->wait(queue, error);
}

static inline bool gpu_set(struct gpu *gpu, void *memory, uint8_t byte, size_t bytes,
                           struct error *error) {
    return gpu->backend->set(&gpu->queue, memory, byte, bytes, error);
}

// Waits for the checking kernels on the GPU's own queue, and empties their tally into `tally`.
bool gpu_take_tally(struct gpu *gpu, struct tally *tally, struct error *error);

// The clock between two stamps of one multiprocessor; 0 when unknown.
double clock_mhz_between(const struct stamp *start, const struct stamp *stop);
// Trillions of operations a second at `mhz`; 0 when unknown.
double gpu_math_ceiling(const struct gpu_info *info, enum gpu_math math, double mhz);
// GB/s one way; 0 when unknown.
double pcie_ceiling(int generation, int width);
