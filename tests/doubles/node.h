// A stand-in for a node with NVIDIA GPUs, built as one library under each of the vendor's names.
// It runs the real kernels on the host and keeps a simulated clock. It proves assay's logic; no
// figure comes from it.
//
// The file "nvml" in STAND_IN_STATE has lines "<fact>:<gpu> <value>" for what NVML reports.
// STAND_IN_GPUS is the number of GPUs (8). STAND_IN_FAULTS lists faults as "<fault>:<gpu> ...".
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_GPUS = 8, UNITS = 2, CLOCK_MHZ = 1980, MEMORY_BYTES = 16 << 20, ON_HOST = -1 };
enum { MEMORY_MHZ = 100, BUS_BITS = 1024, NVLINKS = 18 };

int gpu_count(void);
bool has_fault(const char *fault, int gpu);
// True only for the first process that asks, which leaves a mark in STAND_IN_STATE.
bool first_time(const char *event);
void gpu_address(int gpu, char *text, size_t size);
void gpu_uuid(int gpu, char bytes[16]);
void gpu_uuid_text(int gpu, char *text, size_t size);
void hang(void);

static inline int gpu_of(void *nvml_device) {
    return *(int *)nvml_device;
}

struct stream {
    int gpu;
    double nanoseconds, cycles;
    double busy_until; // by the real clock
    long queries;
    uint64_t last_work; // work that repeats the last changes nothing, and is not done again
};

double clock_mhz(int gpu);
unsigned nvlinks_up(int gpu);
// Returns whether the work, which `description` identifies, must really be done.
bool spend(struct stream *stream, double seconds, const void *description, size_t size);
double math_seconds(int gpu, double operations, double per_unit_and_clock);
double copy_seconds(struct stream *stream, const void *to, const void *from, size_t bytes);
double memory_seconds(int gpu, double bytes);
// Flips a bit of what a GPU with this fault has written.
void spoil_if(const char *fault, int gpu, void *data, size_t bytes);

void *allocate_on(int gpu, size_t bytes);
void release_memory(void *memory);
size_t bytes_in_use(int gpu);
int owner_of(const void *memory);

// NULL for an unknown name.
const void *find_kernel(const char *name);
void run_kernel(const void *kernel, struct stream *stream, double threads, void *arguments);
