#include "node.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "device/kernels/data.h"

int gpu_count(void) {
    const char *count = getenv("STAND_IN_GPUS");
    return count ? (int)strtol(count, NULL, 10) : MOST_GPUS;
}

bool has_fault(const char *fault, int gpu) {
    const char *faults = getenv("STAND_IN_FAULTS");
    char padded[512], wanted[64];
    if (!faults)
        return false;
    snprintf(padded, sizeof padded, " %s ", faults);
    snprintf(wanted, sizeof wanted, " %s:%d ", fault, gpu);
    return strstr(padded, wanted) != NULL;
}

bool first_time(const char *event) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("STAND_IN_STATE"), event);
    int mark = open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
    return mark >= 0 && close(mark) == 0;
}

void gpu_address(int gpu, char *text, size_t size) {
    snprintf(text, size, "00000000:%X0:00.0", gpu + 3);
}

void gpu_uuid(int gpu, char bytes[16]) {
    memset(bytes, 0xa0 + gpu, 16);
}

void gpu_uuid_text(int gpu, char *text, size_t size) {
    snprintf(text, size, "GPU-a_a_a_a_-a_a_-a_a_-a_a_-a_a_a_a_a_a_");
    for (char *digit; (digit = strchr(text, '_'));)
        *digit = (char)('0' + gpu);
}

// As a process stuck in a driver does, it takes no notice of a polite signal.
void hang(void) {
    signal(SIGTERM, SIG_IGN);
    for (;;)
        pause();
}

double clock_mhz(int gpu) {
    return has_fault("low-clock", gpu) ? CLOCK_MHZ * 0.6 : CLOCK_MHZ;
}

bool spend(struct stream *stream, double seconds, const void *description, size_t size) {
    if (has_fault("busy", stream->gpu) || has_fault("late-job", stream->gpu))
        seconds *= 2;
    stream->nanoseconds += seconds * 1e9;
    stream->cycles += seconds * 1e6 * clock_mhz(stream->gpu);
    uint64_t work = 1;
    for (size_t i = 0; i < size; i++)
        work = random_word(work, ((const unsigned char *)description)[i]);
    bool repeats = size && work == stream->last_work;
    stream->last_work = size ? work : stream->last_work;
    return !repeats;
}

double math_seconds(int gpu, double operations, double per_unit_and_clock) {
    static int slow_this_once = -1;
    if (slow_this_once < 0)
        slow_this_once = has_fault("slow-once", gpu) && first_time("slow");
    double share = has_fault("slow", gpu) || slow_this_once ? 0.5
                   : has_fault("a-little-slow", gpu)        ? 0.915
                   : has_fault("slowish", gpu)              ? 0.93
                                                            : 1;
    return operations / (share * per_unit_and_clock * UNITS * clock_mhz(gpu) * 1e6);
}

double memory_seconds(int gpu, double bytes) {
    double share = has_fault("slow-memory", gpu) ? 0.7 : 0.9;
    return bytes / (share * 2 * MEMORY_MHZ * 1e6 * BUS_BITS / 8);
}

unsigned nvlinks_up(int gpu) {
    return has_fault("no-nvlinks", gpu)         ? 0
           : has_fault("half-the-nvlinks", gpu) ? NVLINKS / 2
                                                : NVLINKS;
}

static bool both_have(const char *fault, int one, int other) {
    return has_fault(fault, one) && has_fault(fault, other);
}

double copy_seconds(struct stream *stream, const void *to, const void *from, size_t bytes) {
    int source = owner_of(from), destination = owner_of(to);
    if (source == destination)
        return memory_seconds(stream->gpu, 2.0 * (double)bytes);
    if (source == ON_HOST || destination == ON_HOST) {
        const char *visible = getenv("CUDA_VISIBLE_DEVICES");
        if (has_fault("shared-link", stream->gpu) && visible && strchr(visible, ','))
            return (double)bytes / 27e9;
        return (double)bytes /
               (has_fault("narrow-link", stream->gpu) || has_fault("slow-link", stream->gpu)
                    ? 27e9
                    : 54e9);
    }
    bool slow = has_fault("slow-nvlink", source) || has_fault("slow-nvlink", destination) ||
                both_have("slow-pair", source, destination);
    double links = fmax(fmin(nvlinks_up(source), nvlinks_up(destination)), 2);
    return (double)bytes / ((slow ? 200e9 : 390e9) * links / NVLINKS);
}

void spoil_if(const char *fault, int gpu, void *data, size_t bytes) {
    static uint64_t times;
    if (has_fault(fault, gpu))
        ((unsigned char *)data)[random_word(0, times++) % bytes] ^= 1;
}

static struct allocation {
    char *start;
    size_t bytes;
    int gpu;
} allocations[1024];

#define EACH_ALLOCATION(item)                                                                      \
    for (struct allocation *item = allocations;                                                    \
         item < allocations + sizeof allocations / sizeof *allocations; item++)

size_t bytes_in_use(int gpu) {
    size_t bytes = 0;
    EACH_ALLOCATION(item) {
        bytes += item->start && item->gpu == gpu ? item->bytes : 0;
    }
    return bytes;
}

void *allocate_on(int gpu, size_t bytes) {
    size_t reach = has_fault("half-out-of-reach", gpu) ? MEMORY_BYTES / 2 : MEMORY_BYTES;
    if (bytes_in_use(gpu) + bytes > reach || (has_fault("fragmented", gpu) && bytes > reach / 5))
        return NULL;
    EACH_ALLOCATION(item) {
        if (!item->start) {
            *item = (struct allocation){malloc(bytes), bytes, gpu};
            return memset(item->start, 0x5a, bytes);
        }
    }
    return NULL;
}

void release_memory(void *memory) {
    EACH_ALLOCATION(item) {
        if (item->start == memory)
            item->start = NULL;
    }
    free(memory);
}

int owner_of(const void *memory) {
    EACH_ALLOCATION(item) {
        if (item->start && (uintptr_t)memory - (uintptr_t)item->start < item->bytes)
            return item->gpu;
    }
    return ON_HOST;
}
