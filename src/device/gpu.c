#include "device/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "device/cuda/backend.h"

const struct gpu_backend *const gpu_backends[] = {&cuda_backend, NULL};

struct pci_address pci_address_of(const char *text) {
    unsigned long fields[4] = {0};
    for (size_t i = 0; i < COUNT_OF(fields) && *text; i++) {
        char *end = NULL;
        fields[i] = strtoul(text, &end, 16);
        text = end + (*end != 0);
    }
    struct pci_address address;
    snprintf(address.text, sizeof address.text, "%04lx:%02lx:%02lx.%lx", fields[0] & 0xfffff,
             fields[1] & 0xff, fields[2] & 0xff, fields[3] & 0xf);
    return address;
}

struct held_memory {
    struct gpu *gpu;
    void *memory;
    void (*give_back)(struct gpu *gpu, void *memory);
};

static void give_back(void *resource) {
    struct held_memory *held = resource;
    held->give_back(held->gpu, held->memory);
}

static void hold_until_release(struct arena *scope, struct held_memory held) {
    arena_defer(scope, give_back, arena_copy(scope, &held, sizeof held));
}

bool gpu_usable_bytes(struct gpu *gpu, size_t *bytes, struct error *error) {
    if (!gpu->backend->free_bytes(gpu, bytes, error))
        return false;
    *bytes -= MIN(*bytes / 8, (size_t)1 << 30); // the libraries' code and workspace
    return true;
}

void *gpu_allocate(struct arena *scope, struct gpu *gpu, size_t bytes, struct error *error) {
    void *memory = NULL;
    if (!gpu->backend->allocate(gpu, bytes, &memory, error))
        return NULL;
    hold_until_release(scope, (struct held_memory){gpu, memory, gpu->backend->release});
    return memory;
}

bool gpu_pin(struct arena *scope, struct gpu *gpu, void *memory, size_t bytes,
             struct error *error) {
    if (!gpu->backend->pin(gpu, memory, bytes, error))
        return false;
    hold_until_release(scope, (struct held_memory){gpu, memory, gpu->backend->unpin});
    return true;
}

void *gpu_shared_page(struct arena *scope, struct gpu *gpu, struct error *error) {
    enum { PAGE_BYTES = 4096 };
    char *pages = NEW_ARRAY(scope, char, (size_t)2 * PAGE_BYTES);
    char *page = pages + (-(uintptr_t)pages & (PAGE_BYTES - 1));
    return gpu_pin(scope, gpu, page, PAGE_BYTES, error) ? page : NULL;
}

void *gpu_record(struct arena *scope, struct gpu_queue *queue, struct gpu_work work, long count,
                 struct error *error) {
    const struct gpu_backend *backend = queue->gpu->backend;
    if (!backend->begin_recording(queue, error))
        return NULL;
    bool queued = true;
    for (long i = 0; queued && i < count; i++)
        queued = work.enqueue(queue, work.state, error);
    void *recording = NULL;
    bool ended = backend->end_recording(queue, &recording, error);
    if (recording)
        hold_until_release(scope, (struct held_memory){queue->gpu, recording, backend->discard});
    return queued && ended ? recording : NULL;
}

static void close_queue(void *resource) {
    struct gpu_queue *queue = resource;
    queue->gpu->backend->close_queue(queue);
}

static bool open_queue(struct arena *scope, struct gpu *gpu, struct gpu_queue *queue,
                       struct error *error) {
    queue->gpu = gpu;
    arena_defer(scope, close_queue, queue);
    return gpu->backend->open_queue(queue, error);
}

struct gpu_queue *gpu_open_queue(struct arena *scope, struct gpu *gpu, struct error *error) {
    struct gpu_queue *queue = NEW(scope, struct gpu_queue);
    return open_queue(scope, gpu, queue, error) ? queue : NULL;
}

bool gpu_open(struct arena *arena, struct gpu *gpu, struct error *error) {
    if (!gpu->backend->open(arena, gpu, error) || !open_queue(arena, gpu, &gpu->queue, error))
        return false;
    gpu->tally = gpu_allocate(arena, gpu, sizeof *gpu->tally, error);
    return gpu->tally && gpu_set(gpu, gpu->tally, 0, sizeof *gpu->tally, error);
}

struct launch_size gpu_full_size(const struct gpu *gpu) {
    enum { THREADS = 256 };
    return gpu_size_for((uint64_t)gpu->info.units * (uint64_t)gpu->info.threads_per_unit, THREADS);
}

struct launch_size gpu_size_for(uint64_t items, unsigned threads) {
    return (struct launch_size){MIN(MAX(howmany(items, threads), 1), INT32_MAX), threads};
}

struct launch_size gpu_size_for_tiles(uint64_t items) {
    return gpu_size_for(howmany(items, TILE_ITEMS), 256);
}

bool gpu_take_tally(struct gpu *gpu, struct tally *tally, struct error *error) {
    return gpu->backend->copy(&gpu->queue, tally, gpu->tally, sizeof *tally, error) &&
           gpu_set(gpu, gpu->tally, 0, sizeof *tally, error) && gpu_wait(&gpu->queue, error);
}

double clock_mhz_between(const struct stamp *start, const struct stamp *stop) {
    return stop->nanoseconds > start->nanoseconds && stop->cycles > start->cycles
               ? 1e3 * (double)(stop->cycles - start->cycles) /
                     (double)(stop->nanoseconds - start->nanoseconds)
               : 0;
}

double gpu_math_ceiling(const struct gpu_info *info, enum gpu_math math, double mhz) {
    return MAX(info->work_per_clock[math], 0) * (double)info->units * mhz * 1e-6;
}

double pcie_ceiling(int generation, int width) {
    // A lane's transfers a second, less the line code.
    static const double lane_gbps[] = {0, 0.25, 0.5, 0.9846, 1.9692, 3.9385, 7.5625};
    return generation > 0 && (size_t)generation < COUNT_OF(lane_gbps)
               ? lane_gbps[generation] * width
               : 0;
}
