// What NVML says of a GPU's state, under names that no vendor owns.
#include <math.h>

#include "base/text.h"
#include "device/cuda/backend.h"

enum { FIRST_WITH_ROW_REMAPPING = 80, FIRST_WITH_NVLINK_5 = 100 };

struct reader {
    nvmlDevice_t device;
    json_object *facts;
    struct gpu_info info;
    int capability;
};

// As against a GPU that should have answered, and did not.
static bool is_out_of_reach(nvmlReturn_t result) {
    return result == NVML_ERROR_NOT_SUPPORTED || result == NVML_ERROR_NO_PERMISSION ||
           result == NVML_ERROR_FUNCTION_NOT_FOUND || result == NVML_ERROR_INVALID_ARGUMENT ||
           result == NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
}

// `what` is NULL for a fact on which no check rests.
static bool answered(const struct reader *reader, const char *what, nvmlReturn_t result) {
    if (result == NVML_ERROR_GPU_IS_LOST)
        json_put_text(reader->facts, "lost", nvml.nvmlErrorString(result));
    else if (result == NVML_ERROR_RESET_REQUIRED)
        json_put_flag(reader->facts, "needs_reset", true);
    else if (result != NVML_SUCCESS && what)
        vitals_note_unread(reader->facts, is_out_of_reach(result) ? what : VITALS_WHOLE,
                           nvml.nvmlErrorString(result));
    return result == NVML_SUCCESS;
}

#define CALL(reader, function, ...)                                                                \
    (nvml.nvmlDevice##function ? nvml.nvmlDevice##function((reader)->device, ##__VA_ARGS__)        \
                               : NVML_ERROR_FUNCTION_NOT_FOUND)
#define ASK(reader, what, ...) answered(reader, what, CALL(reader, __VA_ARGS__))

// For a function whose last argument receives a number of `type`.
#define READ(reader, what, fact, type, divisor, ...)                                               \
    do {                                                                                           \
        type value = 0;                                                                            \
        if (ASK(reader, what, __VA_ARGS__, &value))                                                \
            json_put_integer((reader)->facts, fact, (long)value / (divisor));                      \
    } while (0)

static long value_of(const nvmlFieldValue_t *field) {
    return (long)(field->valueType == NVML_VALUE_TYPE_UNSIGNED_INT ? (uint32_t)field->value
                                                                   : field->value);
}

static bool ask_field(const struct reader *reader, const char *what, unsigned id, long *value) {
    nvmlFieldValue_t field = {id};
    bool known =
        ASK(reader, what, GetFieldValues, 1, &field) && answered(reader, what, field.nvmlReturn);
    *value = value_of(&field);
    return known;
}

static void read_slowdowns(const struct reader *reader) {
    unsigned long long reasons = 0;
    if (!ASK(reader, "clock slowdowns", GetCurrentClocksThrottleReasons, &reasons))
        return;
    bool overheated = reasons & nvmlClocksThrottleReasonHwThermalSlowdown;
    json_object *facts = reader->facts;
    json_put_integer(facts, "clock_set",
                     (reasons & nvmlClocksEventReasonApplicationsClocksSetting) != 0);
    json_put_integer(facts, "power_capped", (reasons & nvmlClocksEventReasonSwPowerCap) != 0);
    json_put_integer(facts, "hot", (reasons & nvmlClocksEventReasonSwThermalSlowdown) != 0);
    json_put_integer(facts, "overheated", overheated);
    json_put_integer(facts, "braked",
                     (reasons & nvmlClocksThrottleReasonHwPowerBrakeSlowdown) != 0);
    json_put_integer(facts, "slowed_by_hardware",
                     (reasons & nvmlClocksThrottleReasonHwSlowdown) != 0);
}

static void read_gauges(const struct reader *reader) {
    nvmlUtilization_t load;
    nvmlMemory_t memory;
    long memory_temperature = 0;
    if (ASK(reader, NULL, GetUtilizationRates, &load))
        json_put_integer(reader->facts, "usage", load.gpu);
    READ(reader, "temperature", "temperature", unsigned, 1, GetTemperature, NVML_TEMPERATURE_GPU);
    READ(reader, NULL, "power", unsigned, 1000, GetPowerUsage);
    READ(reader, "power limit", "power_limit", unsigned, 1000, GetEnforcedPowerLimit);
    READ(reader, NULL, "clock", unsigned, 1, GetClockInfo, NVML_CLOCK_SM);
    if (ASK(reader, NULL, GetMemoryInfo, &memory)) {
        json_put_integer(reader->facts, "mem_used", (long)memory.used);
        json_put_integer(reader->facts, "mem_total", (long)memory.total);
    }
    if (ask_field(reader, NULL, NVML_FI_DEV_MEMORY_TEMP, &memory_temperature) && memory_temperature)
        json_put_integer(reader->facts, "memory_temperature", memory_temperature);
    read_slowdowns(reader);
}

static void read_remapping(const struct reader *reader) {
    json_object *facts = reader->facts;
    unsigned correctable = 0, uncorrectable = 0, pending = 0, failed = 0;
    nvmlRowRemapperHistogramValues_t banks;
    if (!ASK(reader, "row remapping", GetRemappedRows, &correctable, &uncorrectable, &pending,
             &failed))
        return;
    json_put_integer(facts, "remap_correctable_error", correctable);
    json_put_integer(facts, "remap_uncorrectable_error", uncorrectable);
    json_put_integer(facts, "remap_pending", pending);
    json_put_integer(facts, "remap_failed", failed);
    if (!ASK(reader, NULL, GetRowRemapperHistogram, &banks))
        return;
    json_put_integer(facts, "remap_max", banks.max);
    json_put_integer(facts, "remap_high", banks.high);
    json_put_integer(facts, "remap_partial", banks.partial);
    json_put_integer(facts, "remap_low", banks.low);
    json_put_integer(facts, "remap_none", banks.none);
}

static void read_retirement(const struct reader *reader) {
    static const int causes[] = {NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS,
                                 NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR};
    unsigned long long addresses[256];
    unsigned total = 0;
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        unsigned count = COUNT_OF(addresses);
        if (!ASK(reader, "retired pages", GetRetiredPages, causes[i], &count, addresses))
            return;
        total += count;
    }
    json_put_integer(reader->facts, "retired_pages", total);
    READ(reader, "retired pages", "retirement_pending", int, 1, GetRetiredPagesPendingStatus);
}

static void read_counters(const struct reader *reader) {
    READ(reader, "ECC errors", "corrected_ecc", unsigned long long, 1, GetTotalEccErrors,
         NVML_MEMORY_ERROR_TYPE_CORRECTED, NVML_VOLATILE_ECC);
    READ(reader, "ECC errors", "uncorrected_ecc", unsigned long long, 1, GetTotalEccErrors,
         NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_VOLATILE_ECC);
    if (reader->capability && reader->capability < FIRST_WITH_ROW_REMAPPING)
        read_retirement(reader);
    else
        read_remapping(reader);
}

static void read_memory_history(const struct reader *reader) {
    nvmlEnableState_t on = 0, pending = 0;
    nvmlEccSramErrorStatus_t sram = {nvmlEccSramErrorStatus_v1};
    if (ASK(reader, "ECC errors", GetEccMode, &on, &pending))
        json_put_integer(reader->facts, "ecc_on", on);
    READ(reader, "ECC errors", "lifetime_uncorrected_ecc", unsigned long long, 1, GetTotalEccErrors,
         NVML_MEMORY_ERROR_TYPE_UNCORRECTED, NVML_AGGREGATE_ECC);
    if (reader->capability >= FIRST_WITH_ROW_REMAPPING &&
        ASK(reader, "SRAM errors", GetSramEccErrorStatus, &sram))
        json_put_integer(reader->facts, "sram_worn", sram.bThresholdExceeded);
}

static void read_settings(const struct reader *reader) {
    json_object *facts = reader->facts;
    char firmware[64];
    nvmlComputeMode_t mode = 0;
    long action = 0;
    READ(reader, "power limit", "default_power_limit", unsigned, 1000,
         GetPowerManagementDefaultLimit);
    READ(reader, "temperature limit", "slowdown_temperature", unsigned, 1, GetTemperatureThreshold,
         NVML_TEMPERATURE_THRESHOLD_SLOWDOWN);
    READ(reader, NULL, "memory_temperature_limit", unsigned, 1, GetTemperatureThreshold,
         NVML_TEMPERATURE_THRESHOLD_MEM_MAX);
    READ(reader, NULL, "persistence", int, 1, GetPersistenceMode);
    if (ASK(reader, "firmware", GetVbiosVersion, firmware, sizeof firmware))
        json_put_text(facts, "firmware", firmware);
    if (ASK(reader, "compute mode", GetComputeMode, &mode))
        json_put_flag(facts, "compute_prohibited", mode == NVML_COMPUTEMODE_PROHIBITED);
    if (ask_field(reader, "the driver's advice", NVML_FI_DEV_GET_GPU_RECOVERY_ACTION, &action) &&
        action)
        json_put_flag(
            facts, action == NVML_GPU_RECOVERY_ACTION_NODE_REBOOT ? "needs_reboot" : "needs_reset",
            true);
    nvmlReturn_t inforom = CALL(reader, ValidateInforom);
    if (inforom == NVML_ERROR_CORRUPTED_INFOROM || answered(reader, "InfoROM", inforom))
        json_put_flag(facts, "inforom_corrupt", inforom != NVML_SUCCESS);
}

// A rate comes as a digit and a negative power of ten.
static double link_figure(const nvmlFieldValue_t *field) {
    long value = value_of(field);
    return field->fieldId == NVML_FI_DEV_NVLINK_COUNT_EFFECTIVE_BER
               ? (double)(value >> 8 & 0xf) * pow(10, -(double)(value & 0xff))
               : (double)value;
}

static void read_link_errors(const struct reader *reader, unsigned up, const char *fact,
                             unsigned id) {
    nvmlFieldValue_t fields[NVML_NVLINK_MAX_LINKS];
    int count = 0;
    for (unsigned link = 0; link < NVML_NVLINK_MAX_LINKS; link++)
        if (up >> link & 1)
            fields[count++] = (nvmlFieldValue_t){id, link};
    if (!count || !ASK(reader, "NVLink errors", GetFieldValues, count, fields))
        return;
    double total = 0;
    for (const nvmlFieldValue_t *field = fields; field < fields + count; field++) {
        if (!answered(reader, "NVLink errors", field->nvmlReturn))
            return;
        total = id == NVML_FI_DEV_NVLINK_COUNT_EFFECTIVE_BER ? fmax(total, link_figure(field))
                                                             : total + link_figure(field);
    }
    json_put_number(reader->facts, fact, total);
}

static void read_host_link(const struct reader *reader) {
    json_object *facts = reader->facts;
    struct host_link link = nvml_host_link(reader->device);
    json_put_integer(facts, "link_width", link.width);
    json_put_integer(facts, "best_link_width", link.best_width);
    json_put_integer(facts, "best_link_generation", link.best_generation);
    READ(reader, "PCIe replays", "pcie_replays", unsigned, 1, GetPcieReplayCounter);
}

static void read_peer_links(const struct reader *reader) {
    json_object *facts = reader->facts;
    struct nvlinks links = nvml_nvlinks(reader->device);
    if (links.trouble && !answered(reader, "NVLinks", links.trouble))
        return;
    json_put_integer(facts, "peer_links", __builtin_popcount(links.up));
    json_put_integer(facts, "peer_links_to_switches", links.to_switches);
    json_put_integer(facts, "peer_links_with_switches", reader->info.switch_links);
    if (reader->capability >= FIRST_WITH_NVLINK_5) {
        read_link_errors(reader, links.up, "peer_link_recoveries",
                         NVML_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS);
        read_link_errors(reader, links.up, "peer_link_error_rate",
                         NVML_FI_DEV_NVLINK_COUNT_EFFECTIVE_BER);
    } else {
        read_link_errors(reader, links.up, "peer_link_recoveries",
                         NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY);
        read_link_errors(reader, links.up, "peer_link_replays", NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY);
        read_link_errors(reader, links.up, "peer_link_crc_errors", NVML_FI_DEV_NVLINK_ERROR_DL_CRC);
    }
}

static void read_fabric(const struct reader *reader) {
    static const unsigned char no_cluster[16];
    nvmlGpuFabricInfoV_t fabric = {nvmlGpuFabricInfo_v2};
    const char *what = json_integer_at(reader->facts, "peer_links_to_switches") ? "fabric" : NULL;
    if (!ASK(reader, what, GetGpuFabricInfoV, &fabric) ||
        fabric.state == NVML_GPU_FABRIC_STATE_NOT_SUPPORTED)
        return;
    bool in_rack = strstr(reader->info.name, "GB200") || strstr(reader->info.name, "GB300");
    json_put_text(reader->facts, "fabric_trouble",
                  fabric.state != NVML_GPU_FABRIC_STATE_COMPLETED
                      ? "its registration has not completed"
                  : fabric.status != NVML_SUCCESS ? nvml.nvmlErrorString(fabric.status)
                  : in_rack && !memcmp(fabric.clusterUuid, no_cluster, sizeof no_cluster)
                      ? "it is in no cluster"
                      : NULL);
    json_put_flag(reader->facts, "fabric_degraded",
                  (fabric.healthMask & NVML_GPU_FABRIC_HEALTH_MASK_WIDTH_DEGRADED_BW) ==
                      NVML_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE);
}

void cuda_read_vitals(struct pci_address address, enum vitals_depth depth, json_object *facts) {
    struct reader reader = {.facts = facts};
    struct error error;
    int major = 0, minor = 0;
    if (!nvml_load(&error)) {
        vitals_note_unread(facts, VITALS_WHOLE, error.message);
        return;
    }
    if (!answered(&reader, VITALS_WHOLE,
                  nvml.nvmlDeviceGetHandleByPciBusId_v2(address.text, &reader.device)))
        return;
    read_gauges(&reader);
    if (depth < VITALS_COUNTERS)
        return;
    if (ASK(&reader, "model", GetCudaComputeCapability, &major, &minor) &&
        ASK(&reader, "model", GetName, reader.info.name, sizeof reader.info.name)) {
        reader.capability = 10 * major + minor;
        cuda_set_rates(&reader.info, reader.capability);
    }
    read_counters(&reader);
    if (depth < VITALS_ALL)
        return;
    read_memory_history(&reader);
    read_settings(&reader);
    read_host_link(&reader);
    unsigned partitioned = 0, pending = 0;
    if (ASK(&reader, NULL, GetMigMode, &partitioned, &pending) && partitioned)
        return; // which turns its NVLinks off
    read_peer_links(&reader);
    read_fabric(&reader);
}
