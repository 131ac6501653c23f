// Which NVIDIA GPUs the driver lists, and whether each is free to be tested.
#include <errno.h>
#include <fcntl.h>

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/file.h"
#include "base/text.h"
#include "device/cuda/backend.h"

// Each GPU is asked on a thread of its own, so that a stuck one holds up no other.
struct query {
    unsigned index;
    struct gpu_listing listing;
    _Atomic bool located; // the listing's address may be read
    struct error error;
    bool users_known;
};

#define SET_STATE(listing, new_state, ...)                                                         \
    ((listing)->state = (new_state),                                                               \
     (void)snprintf((listing)->why, sizeof((listing)->why), __VA_ARGS__))

static void name_users(struct gpu_listing *listing, const nvmlProcessInfo_t *users,
                       unsigned count) {
    enum { MOST_NAMED = 4 };
    struct arena scope = {0};
    text_list names = {0};
    for (unsigned i = 0; i < count && i < MOST_NAMED; i++) {
        const char *name = system_text(&scope, "/proc/%u/comm", users[i].pid);
        LIST_ADD(&scope, names,
                 arena_printf(&scope, "%s (process %u)", name ? name : "a program outside our view",
                              users[i].pid));
    }
    if (count > MOST_NAMED)
        LIST_ADD(&scope, names, arena_printf(&scope, "%u more", count - MOST_NAMED));
    SET_STATE(listing, GPU_BUSY, "in use by %s", text_join(&scope, &names, ", "));
    arena_release(&scope);
}

static void look_for_users(struct query *query, nvmlDevice_t device, const nvmlMemory_t *memory) {
    nvmlProcessInfo_t users[256];
    unsigned count = COUNT_OF(users);
    query->users_known = nvml.nvmlDeviceGetComputeRunningProcesses_v3 &&
                         nvml.nvmlDeviceGetComputeRunningProcesses_v3(device, &count, users) == 0;
    // In a container the driver hides other containers' processes, but not their load. The memory
    // in use, beyond what the driver reserves, tells a present load from one that has just ended.
    nvmlUtilization_t load = {0};
    if (query->users_known && count)
        name_users(&query->listing, users, count);
    else if (memory->used > MIN(memory->total / 8, 3ULL << 29) &&
             nvml.nvmlDeviceGetUtilizationRates(device, &load) == NVML_SUCCESS && load.gpu >= 10)
        SET_STATE(&query->listing, GPU_BUSY,
                  "in use by a process outside our view (%u%% load, %s of memory)", load.gpu,
                  text_of_bytes((double)memory->used).text);
}

static void ask_gpu(void *argument) {
    struct query *query = argument;
    struct gpu_listing *listing = &query->listing;
    struct gpu_info *info = &listing->info;
    struct error *error = &query->error;
    nvmlDevice_t device = NULL;
    nvmlPciInfo_t pci;
    nvmlMemory_t memory = {0};
    unsigned partitioned = 0, pending = 0;
    if (!NVML(error, nvmlDeviceGetHandleByIndex_v2, query->index, &device) ||
        !NVML(error, nvmlDeviceGetPciInfo_v3, device, &pci))
        return;
    info->address = pci_address_of(pci.busId);
    query->located = true;
    if (nvml.nvmlDeviceGetMigMode(device, &partitioned, &pending) != NVML_SUCCESS)
        partitioned = 0;
    bool answered =
        NVML(error, nvmlDeviceGetName, device, info->name, sizeof info->name) &&
        NVML(error, nvmlDeviceGetUUID, device, info->identifier, sizeof info->identifier) &&
        (partitioned || NVML(error, nvmlDeviceGetMemoryInfo, device, &memory));
    info->memory_bytes = memory.total;
    if (!answered)
        SET_STATE(listing, error->kind == ERROR_FAILED ? GPU_FAULTY : GPU_UNTESTABLE,
                  "the driver cannot read it (%.400s)", error->message);
    else if (partitioned == NVML_DEVICE_MIG_ENABLE)
        SET_STATE(listing, GPU_UNTESTABLE, "it is split into MIG instances");
    else
        look_for_users(query, device, &memory);
}

static void collect(struct arena *arena, struct errand *errand, double deadline,
                    struct gpu_census *census) {
    struct query query = {0};
    if (!errand_collect(errand, deadline, &query)) {
        const struct query *stuck = errand_state(errand);
        query.located = stuck->located;
        if (query.located)
            query.listing.info.address = stuck->listing.info.address;
        SET_STATE(&query.listing, GPU_FAULTY, "the driver hangs when asked about it");
        FAIL(&query.error, "%s", query.listing.why);
    }
    if (query.located)
        LIST_ADD(arena, census->gpus, query.listing);
    else
        census->trouble = query.error;
    census->unlocated += !query.located;
    if (query.located && query.listing.state == GPU_READY && !query.users_known)
        census->blind_to_users = "the driver does not list processes";
}

static bool list_through_nvml(struct arena *arena, double seconds, struct gpu_census *census) {
    unsigned count = 0;
    struct error error;
    if (!nvml_load(&error) || !NVML(&error, nvmlDeviceGetCount_v2, &count)) {
        census->trouble = error;
        return false;
    }
    LIST(struct errand *) errands = {0};
    for (unsigned i = 0; i < count; i++)
        LIST_ADD(arena, errands, errand_start(ask_gpu, &(struct query){i}, sizeof(struct query)));
    double deadline = clock_seconds() + seconds;
    FOR_EACH (errand, errands)
        collect(arena, *errand, deadline, census);
    return true;
}

static bool list_through_cuda(struct arena *arena, struct gpu_census *census) {
    int count = 0;
    if (!cuda_backend.count(&count, &census->trouble))
        return false;
    for (int i = 0; i < count; i++) {
        struct gpu_listing listing = {0};
        if (cuda_backend.describe(i, &listing.info, &census->trouble))
            LIST_ADD(arena, census->gpus, listing);
    }
    return true;
}

void cuda_take_census(struct arena *arena, double seconds, struct gpu_census *census) {
    if (!list_through_nvml(arena, seconds, census)) {
        if (census->trouble.kind != ERROR_NO_LIBRARY)
            return;
        census->trouble = (struct error){0};
        if (list_through_cuda(arena, census) && census->gpus.count)
            census->blind_to_users = "libnvidia-ml.so.1 is not installed";
        return;
    }
    // NVML ignores the variable. CUDA knows its many forms, but is slow to start.
    struct gpu_census visible = {0};
    if (!getenv(cuda_backend.visibility_variable) || !list_through_cuda(arena, &visible))
        return;
    FOR_EACH (gpu, census->gpus) {
        bool seen = false;
        FOR_EACH (other, visible.gpus)
            seen |= text_equal(other->info.address.text, gpu->info.address.text);
        if (!seen && gpu->state != GPU_FAULTY)
            SET_STATE(gpu, GPU_HIDDEN, "%s hides it", cuda_backend.visibility_variable);
    }
}

const char *cuda_why_withheld(struct arena *arena, struct pci_address address) {
    static const char withheld[] = "this container or job was not given it";
    if (access(system_path(arena, "/sys/bus/pci/drivers/nvidia/%s", address.text), F_OK) != 0)
        return NULL;
    const char *facts = system_text(arena, "/proc/driver/nvidia/gpus/%s/information", address.text);
    const char *minor = facts ? strstr(facts, "Device Minor:") : NULL;
    if (!minor)
        return withheld;
    long number = strtol(strchr(minor, ':') + 1, NULL, 10);
    int device = open(system_path(arena, "/dev/nvidia%ld", number), O_RDWR | O_CLOEXEC);
    if (device >= 0) {
        close(device);
        return NULL;
    }
    // A GPU that the driver could not start gives EIO.
    return errno == ENOENT || errno == EPERM || errno == EACCES ? withheld : NULL;
}
