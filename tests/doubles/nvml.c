#include "vendor/nvml.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "node.h"

#define PROTOTYPE(result, name, parameters) result name parameters;
NVML_FUNCTIONS(PROTOTYPE)
NVML_NEWER_FUNCTIONS(PROTOTYPE)

enum { OTHER_JOB = 4242 };
static int handles[MOST_GPUS], handle_count;

nvmlReturn_t nvmlInit_v2(void) {
    if (has_fault("hung-driver", 0))
        hang();
    handle_count = 0;
    for (int gpu = 0; gpu < gpu_count(); gpu++)
        if (!has_fault("missing", gpu) && !has_fault("withheld", gpu))
            handles[handle_count++] = gpu;
    return gpu_count() ? NVML_SUCCESS : NVML_ERROR_DRIVER_NOT_LOADED;
}

const char *nvmlErrorString(nvmlReturn_t result) {
    return result == NVML_ERROR_GPU_IS_LOST ? "GPU is lost" : "stand-in error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned size) {
    snprintf(text, size, "stand-in");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) {
    *count = (unsigned)handle_count;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) {
    *device = &handles[index];
    return has_fault("lost", handles[index]) ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvmlDevice_t *device) {
    for (int i = 0; i < handle_count; i++) {
        char own[32];
        gpu_address(handles[i], own, sizeof own);
        *device = &handles[i];
        if (strcasecmp(strchr(own, ':'), strchr(address, ':')) == 0)
            return NVML_SUCCESS;
    }
    return NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci) {
    gpu_address(gpu_of(device), pci->busId, sizeof pci->busId);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size) {
    if (has_fault("hung-query", gpu_of(device)))
        hang();
    snprintf(name, size, "Stand-in GPU");
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *text, unsigned size) {
    gpu_uuid_text(gpu_of(device), text, size);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory) {
    unsigned long long used =
        has_fault("hidden-job", gpu_of(device)) ? MEMORY_BYTES / 2 : MEMORY_BYTES / 30;
    *memory = (nvmlMemory_t){MEMORY_BYTES, MEMORY_BYTES - used, used};
    return NVML_SUCCESS;
}

// The figure lags, so it is high after any load.
nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *load) {
    *load = (nvmlUtilization_t){100, 50};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *mode, unsigned *pending) {
    *mode = *pending = has_fault("mig", gpu_of(device));
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *count,
                                                     nvmlProcessInfo_t *users) {
    int gpu = gpu_of(device);
    *count = has_fault("busy", gpu) || (has_fault("late-job", gpu) && !first_time("census"));
    users->pid = OTHER_JOB;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMaxPcieLinkGeneration(nvmlDevice_t device, unsigned *generation) {
    *generation = 5;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCurrPcieLinkGeneration(nvmlDevice_t device, unsigned *generation) {
    return nvmlDeviceGetMaxPcieLinkGeneration(device, generation);
}

nvmlReturn_t nvmlDeviceGetMaxPcieLinkWidth(nvmlDevice_t device, unsigned *width) {
    *width = 16;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned *width) {
    *width = has_fault("narrow-link", gpu_of(device)) ? 8 : 16;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned link,
                                      nvmlEnableState_t *active) {
    *active = link < nvlinks_up(gpu_of(device));
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned link,
                                                 nvmlIntNvLinkDeviceType_t *type) {
    *type = has_fault("bridged", gpu_of(device)) ? 0 : NVML_NVLINK_DEVICE_TYPE_SWITCH;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t device, unsigned link,
                                                 nvmlPciInfo_t *pci) {
    return NVML_ERROR_NOT_SUPPORTED;
}
