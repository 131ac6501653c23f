// What NVML reports of a GPU's state: a healthy value, unless the file "nvml" has another.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "node.h"
#include "vendor/nvml.h"

#define PROTOTYPE(result, name, parameters) result name parameters;
NVML_NEWER_FUNCTIONS(PROTOTYPE)

// The last line for a fact holds.
static unsigned fact(nvmlDevice_t device, const char *name, unsigned usual) {
    char line[4096], wanted[64];
    snprintf(line, sizeof line, "%s/nvml", getenv("STAND_IN_STATE"));
    size_t length = (size_t)snprintf(wanted, sizeof wanted, "%s:%d ", name, gpu_of(device));
    FILE *file = fopen(line, "re");
    while (file && fgets(line, sizeof line, file))
        if (strncmp(line, wanted, length) == 0)
            usual = (unsigned)strtoul(line + length, NULL, 0);
    if (file)
        fclose(file);
    return usual;
}

static nvmlReturn_t status(nvmlDevice_t device) {
    if (fact(device, "stalls", 0))
        hang();
    return (nvmlReturn_t)fact(device, "status", NVML_SUCCESS);
}

#define REPORT(function, type, name, usual, ...)                                                   \
    nvmlReturn_t nvmlDevice##function(nvmlDevice_t device, ##__VA_ARGS__, type *value) {           \
        *value = (type)fact(device, name, usual);                                                  \
        return status(device);                                                                     \
    }

REPORT(GetTemperature, unsigned, "temperature", 40, int sensor)
REPORT(GetTemperatureThreshold, unsigned, "temperature_limit", 90, int kind)
REPORT(GetPowerUsage, unsigned, "milliwatts", 100000)
REPORT(GetEnforcedPowerLimit, unsigned, "milliwatt_limit", 700000)
REPORT(GetPowerManagementDefaultLimit, unsigned, "default_limit", 700000)
REPORT(GetClockInfo, unsigned, "clock", CLOCK_MHZ, int kind)
REPORT(GetCurrentClocksThrottleReasons, unsigned long long, "reasons", 0x5)
REPORT(GetTotalEccErrors, unsigned long long,
       !uncorrected ? "corrected"
       : lifetime   ? "lifetime_uncorrected"
                    : "uncorrected",
       0, int uncorrected, int lifetime)
REPORT(GetRetiredPagesPendingStatus, int, "retirement_pending", 0)
REPORT(GetPcieReplayCounter, unsigned, "replays", 0)
REPORT(GetComputeMode, int, "compute_mode", 0)
REPORT(GetPersistenceMode, int, "persistence", 1)

nvmlReturn_t nvmlDeviceGetEccMode(nvmlDevice_t device, int *on, int *pending) {
    *on = *pending = (int)fact(device, "ecc", 1);
    return status(device);
}

nvmlReturn_t nvmlDeviceGetSramEccErrorStatus(nvmlDevice_t device,
                                             nvmlEccSramErrorStatus_t *errors) {
    errors->bThresholdExceeded = fact(device, "sram_threshold", 0);
    return status(device);
}

nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned *correctable,
                                       unsigned *uncorrectable, unsigned *pending,
                                       unsigned *failed) {
    *correctable = fact(device, "correctable_rows", 0);
    *uncorrectable = fact(device, "uncorrectable_rows", 0);
    *pending = fact(device, "remap_pending", 0);
    *failed = fact(device, "remap_failed", 0);
    return status(device);
}

nvmlReturn_t nvmlDeviceGetRowRemapperHistogram(nvmlDevice_t device,
                                               nvmlRowRemapperHistogramValues_t *banks) {
    *banks = (nvmlRowRemapperHistogramValues_t){2560};
    return status(device);
}

nvmlReturn_t nvmlDeviceGetRetiredPages(nvmlDevice_t device, int cause, unsigned *count,
                                       unsigned long long *addresses) {
    *count = fact(device, "retired_for_each_cause", 0);
    *addresses = 0;
    return status(device);
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t *fabric) {
    fabric->state = (unsigned char)fact(device, "fabric_state", NVML_GPU_FABRIC_STATE_COMPLETED);
    fabric->status = (int)fact(device, "fabric_status", NVML_SUCCESS);
    fabric->healthMask = fact(device, "fabric_health", 2);
    return status(device);
}

// A link's figure is given for link 3 alone.
nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *fields) {
    for (nvmlFieldValue_t *field = fields; field < fields + count; field++) {
        char name[32];
        snprintf(name, sizeof name, "field_%u", field->fieldId);
        field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
        field->value = count == 1 || field->scopeId == 3 ? fact(device, name, 0) : 0;
    }
    return status(device);
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int *major, int *minor) {
    *major = (int)fact(device, "capability", 9);
    *minor = 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetVbiosVersion(nvmlDevice_t device, char *version, unsigned size) {
    snprintf(version, size, "96.00.%u", fact(device, "firmware", 74));
    return status(device);
}

nvmlReturn_t nvmlDeviceValidateInforom(nvmlDevice_t device) {
    return (nvmlReturn_t)fact(device, "inforom", NVML_SUCCESS);
}
