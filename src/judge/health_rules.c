#include "judge/health_rules.h"

#include <stdlib.h>

#define AILMENT(name, topic, remedy) static const struct ailment name = {topic, remedy}

AILMENT(silent, "does not answer", "reboot it; if %s stays silent, reseat or replace it");
AILMENT(lost, "is missing", "reboot it; if %s stays missing, reseat the GPU");
AILMENT(fell_off, "has lost a GPU", "reboot %s; if that returns, reseat the GPU");
AILMENT(wants_reset, "needs a reset", "reset %s");
AILMENT(wants_reboot, "needs a reboot", "reboot it, for the sake of %s");
AILMENT(worn, "has worn-out memory", "replace %s");
AILMENT(memory_errors, "has memory errors", "reset %s, and replace it if the errors return");
AILMENT(aging, "has had memory errors", "test %s with `assay check --level deep`");
AILMENT(no_ecc, "does not guard its memory", "turn on ECC for %s");
AILMENT(hot, "overheats", "check the fans, airflow and heat sink of %s");
AILMENT(starved, "is slowed by its hardware", "check the power supply, cables and cooling of %s");
AILMENT(capped, "is held under its power", "restore the power limit of %s");
AILMENT(weak_link, "has a slow link to the host", "reseat %s");
AILMENT(weak_bridge, "is behind a slow link", "reseat the board or cable that leads to %s");
AILMENT(bus_errors, "has PCIe errors", "reseat %s, and check its riser");
AILMENT(links_down, "has NVLinks down", "reset %s, and have it repaired if they stay down");
AILMENT(link_errors, "has NVLink errors", "reset %s, and have it repaired if they return");
AILMENT(no_fabric, "is not in the NVLink fabric",
        "restart the fabric manager or IMEX service, and reset %s");
AILMENT(bad_firmware, "has odd firmware", "update or reflash %s");
AILMENT(prohibited, "takes no work", "change the compute mode of %s");
AILMENT(port_down, "is down", "check the cable, optics and switch port of %s");
AILMENT(port_slow, "is slow", "check the cable, optics and switch port of %s");
AILMENT(port_errors, "has link errors", "check the cable, optics and switch port of %s");
AILMENT(congested, "loses packets", "check the congestion and flow control around %s");
AILMENT(no_ports, "lacks RDMA ports", "check the adapters, cables and subnet manager of %s");
AILMENT(adapter_strain, "has a strained adapter", "check the slot's power and the airflow of %s");
AILMENT(not_direct, "is not set up for GPUDirect RDMA", "change that setting for %s");
AILMENT(host_errors, "has errors", "replace the failing module of %s");
AILMENT(machine_check, "has logged a hardware error", "read the event log of %s");
AILMENT(lockup, "has stalled", "read the kernel log of %s around that line");
AILMENT(failed_storage, "has failed", "repair %s");
AILMENT(slow_storage, "has stalled", "check the drives of %s");
AILMENT(full, "is nearly full", "free some space on %s");

#define DEFECT SEVERITY_DEFECT
#define WARNING SEVERITY_WARNING
#define NOTE SEVERITY_NONE

// The limits are those of DCGM, GPUd and NVSentinel, where they have one.
// clang-format off
const struct health_rule health_rules[] = {
    {"gpu-answers", DEFECT, &silent, "stalled", "a query stalled for {value} s"},
    {"gpu-answers", DEFECT, &lost, "lost", "{lost}"},
    {"gpu-answers", DEFECT, &fell_off, "log_gpu_fell_off", "{log_gpu_fell_off}"},
    {"driver-advice", DEFECT, &wants_reboot, "needs_reboot", "the driver says so"},
    {"driver-advice", DEFECT, &wants_reset, "needs_reset", "the driver says so"},
    {"row-remapping", DEFECT, &worn, "remap_failed", "a row could not be remapped"},
    {"row-remapping", DEFECT, &worn, "remap_uncorrectable_error",
     "{value} rows were remapped after uncorrectable errors", ABOVE, 511},
    {"row-remapping", DEFECT, &wants_reset, "remap_pending", "a row waits to be remapped"},
    {"row-remapping", WARNING, &aging, "remap_correctable_error",
     "{value} rows were remapped after correctable errors", ABOVE, 10},
    {"retired-pages", DEFECT, &worn, "retired_pages", "{value} pages are retired", ABOVE, 62},
    {"retired-pages", DEFECT, &wants_reset, "retirement_pending", "a page waits to be retired"},
    {"ecc", DEFECT, &worn, "sram_worn", "its SRAM errors have passed the maker's threshold"},
    {"ecc", DEFECT, &memory_errors, "uncorrected_ecc", "uncorrectable, since its reset: {value}"},
    {"ecc", WARNING, &aging, "corrected_ecc", "newly corrected: {value}", RISES},
    {"ecc-history", WARNING, &aging, "lifetime_uncorrected_ecc",
     "uncorrectable, before its last reset: {value}", ABOVE, .plus = "uncorrected_ecc"},
    {"ecc-mode", WARNING, &no_ecc, "ecc_on", "ECC is off", BELOW, 1},

    // One sample of a slowdown may be a change of clock.
    {"throttling", DEFECT, &hot, "samples_overheated",
     "under test its hardware cut the clock, at up to {most_temperature} C", ABOVE, 1},
    {"throttling", DEFECT, &starved, "samples_braked", "the power brake was on under test",
     ABOVE, 1},
    {"throttling", DEFECT, &starved, "samples_slowed_by_hardware",
     "its clock was cut in {value} samples under test", ABOVE, 3},
    {"throttling", DEFECT, &hot, "overheated", "its hardware keeps cutting the clock", PERSISTS},
    {"throttling", DEFECT, &starved, "braked", "the power brake stays on", PERSISTS},
    {"throttling", WARNING, &hot, "overheated", "its hardware cuts the clock, at {temperature} C"},
    {"throttling", WARNING, &starved, "braked", "the power brake is on"},
    {"throttling", WARNING, &starved, "slowed_by_hardware", "its clock stays cut", PERSISTS},
    {"throttling", WARNING, &hot, "samples_hot",
     "under test the driver lowered its clock, at up to {most_temperature} C", ABOVE, 1},
    {"throttling", WARNING, &hot, "hot", "the driver lowers its clock, at {temperature} C"},
    {"temperature", WARNING, &hot, "most_temperature",
     "it reached {value} C, and slows down at {slowdown_temperature} C",
     ABOVE, -5.5, "slowdown_temperature"},
    {"temperature", WARNING, &hot, "most_memory_temperature",
     "its memory reached {value} C, over the limit of {limit} C", ABOVE, 0, "memory_temperature_limit"},
    {"temperature", WARNING, &hot, "sustained_temperature",
     "under the same load it is at {value} C, 15 C or more above every sibling",
     ABOVE, 14.9, .plus_like = true},
    {"power-limit", WARNING, &capped, "power_limit",
     "its limit is {value} W, where the default is {limit} W", BELOW, 0, "default_power_limit"},
    {"power-limit", WARNING, &capped, "power_limit",
     "its limit is {value} W, where a sibling's is {limit} W", BELOW, .plus_like = true},

    {"pcie-link", DEFECT, &weak_link, "weak_link", "{weak_link}"},
    {"pcie-link", DEFECT, &weak_bridge, "weak_bridge", "{weak_bridge}"},
    {"pcie-link", WARNING, &weak_link, "maybe_weak_link",
     "{maybe_weak_link}; its slot is hidden, and may offer no more"},
    {"pcie-errors", DEFECT, &bus_errors, "pcie_fatal", "new and fatal: {value}", RISES},
    {"pcie-errors", WARNING, &bus_errors, "pcie_fatal", "fatal, since the boot: {value}"},
    {"pcie-errors", WARNING, &bus_errors, "pcie_nonfatal", "new and uncorrected: {value}", RISES},
    {"pcie-errors", WARNING, &bus_errors, "pcie_replays", "new replays: {value}",
     RISES, 0, "usual_pcie_replays", .per_seconds = 60},
    {"pcie-errors", WARNING, &bus_errors, "pcie_corrected", "newly corrected: {value}",
     RISES, 60, .per_seconds = 60},
    {"nvlink", DEFECT, &links_down, "peer_links", "{value} of {limit} are up",
     BELOW, 0, "expected_peer_links"},
    {"nvlink", DEFECT, &links_down, "bridged_peer_links", "{value} are up, and {limit} of a sibling",
     BELOW, .plus_like = true},
    {"nvlink", WARNING, &links_down, "unlike_linked_siblings", "it has none, unlike most siblings"},
    {"nvlink-errors", DEFECT, &link_errors, "peer_link_recoveries", "new recoveries: {value}", RISES},
    {"nvlink-errors", DEFECT, &link_errors, "peer_link_replays", "new replays: {value}", RISES},
    {"nvlink-errors", DEFECT, &link_errors, "peer_link_error_rate", "the bit error rate is {value}",
     ABOVE, 1.01e-12},
    {"nvlink-errors", DEFECT, &link_errors, "peer_link_crc_errors", "new CRC errors: {value}",
     RISES, 100, .per_seconds = 1},
    {"nvlink-errors", WARNING, &link_errors, "peer_link_crc_errors", "new CRC errors: {value}", RISES},
    {"fabric", DEFECT, &no_fabric, "fabric_fault", "{fabric_fault}"},
    {"fabric", WARNING, &no_fabric, "fabric_trouble", "{fabric_trouble}"},
    {"fabric", WARNING, &links_down, "fabric_degraded", "the fabric's bandwidth is degraded"},
    {"firmware", WARNING, &bad_firmware, "inforom_corrupt", "its InfoROM is corrupt"},
    {"firmware", WARNING, &bad_firmware, "firmware", "it has {firmware}, unlike most of its like",
     DIFFERS},
    {"compute-mode", WARNING, &prohibited, "compute_prohibited", "its compute mode is prohibited"},

    {"rdma-port", DEFECT, &port_down, "port_down", "its state is {port_state}, though {port_down}"},
    {"rdma-port", NOTE, &port_down, "port_unused", "{port_unused}"},
    {"rdma-port", DEFECT, &port_slow, "rate", "it runs at {value} Gb/s, and a like port at {limit}",
     BELOW, .plus_like = true},
    {"rdma-port", DEFECT, &no_ports, "active_ports", "{value} are active, where {limit} are expected",
     BELOW, 0, "expected_ports"},
    {"rdma-port", WARNING, &no_ports, "idle_ports", "none of its {value} is active"},
    {"rdma-errors", DEFECT, &port_errors, "link_downed", "link_downed rose by {value}", RISES},
    {"rdma-errors", DEFECT, &port_errors, "local_link_integrity_errors",
     "local_link_integrity_errors rose by {value}", RISES},
    {"rdma-errors", DEFECT, &port_errors, "excessive_buffer_overrun_errors",
     "excessive_buffer_overrun_errors rose by {value}", RISES},
    {"rdma-errors", DEFECT, &port_errors, "symbol_error", "symbol_error rose by {value}",
     RISES, 120, .per_seconds = 3600},
    {"rdma-errors", DEFECT, &port_errors, "carrier_changes", "its carrier changed {value} times",
     RISES, 9},
    {"rdma-errors", WARNING, &port_errors, "carrier_changes", "its carrier changed {value} times",
     RISES},
    {"rdma-errors", WARNING, &port_errors, "link_error_recovery",
     "link_error_recovery rose by {value}", RISES, 5, .per_seconds = 60},
    {"rdma-errors", WARNING, &port_errors, "port_rcv_errors", "port_rcv_errors rose by {value}",
     RISES, 10, .per_seconds = 1},
    // A job whose receiver is late raises this one, so it cannot convict the port.
    {"rdma-errors", WARNING, &congested, "rnr_nak_retry_err", "rnr_nak_retry_err rose by {value}",
     RISES},
    {"rdma-errors", WARNING, &congested, "local_ack_timeout_err",
     "local_ack_timeout_err rose by {value}", RISES, 1, .per_seconds = 1},
    {"rdma-errors", WARNING, &congested, "port_xmit_discards", "port_xmit_discards rose by {value}",
     RISES, 100, .per_seconds = 1},
    {"rdma-errors", WARNING, &congested, "roce_slow_restart", "roce_slow_restart rose by {value}",
     RISES, 10, .per_seconds = 1},
    {"adapter", WARNING, &adapter_strain, "log_optics_hot", "{log_optics_hot}"},
    {"adapter", WARNING, &adapter_strain, "log_adapter_power", "{log_adapter_power}"},
    {"gpudirect", WARNING, &not_direct, "no_verbs", "/dev/infiniband has no uverbs device"},
    {"gpudirect", WARNING, &not_direct, "no_peer_memory", "nvidia_peermem is not loaded"},
    {"gpudirect", WARNING, &not_direct, "acs_redirects", "ACS is on above {acs_redirects}"},
    {"gpudirect", WARNING, &not_direct, "iommu_translates", "the IOMMU translates; use iommu=pt"},
    {"gpudirect", WARNING, &not_direct, "lockable_mib", "only {value} MiB may be locked (ulimit -l)",
     BELOW, 1024},

    {"host-memory", DEFECT, &host_errors, "host_uncorrected", "uncorrectable: {value}"},
    {"host-memory", DEFECT, &host_errors, "log_memory_failure", "{log_memory_failure}"},
    {"host-memory", WARNING, &host_errors, "host_corrected", "newly corrected: {value}", RISES},
    {"host-memory", WARNING, &host_errors, "poisoned_kib", "{value} KiB are out of use"},
    {"machine-check", WARNING, &machine_check, "log_machine_check", "{log_machine_check}"},
    {"lockup", WARNING, &lockup, "log_lockup", "{log_lockup}"},
    {"storage", DEFECT, &failed_storage, "drive_dead", "its controller is dead"},
    {"storage", DEFECT, &failed_storage, "array_missing", "drives missing: {value}"},
    {"storage", DEFECT, &failed_storage, "log_storage_failure", "{log_storage_failure}"},
    {"storage", WARNING, &slow_storage, "log_storage_timeout", "{log_storage_timeout}"},
    {"mounts", DEFECT, &failed_storage, "mount_dead", "{mount_dead}"},
    {"free-space", WARNING, &full, "nearly_full", "{nearly_full} are free"},
    {0},
};
// clang-format on

struct xid_group {
    const char *codes;
    struct xid xid;
};

static const struct xid_group gpu_groups[] = {
    {"43 45", {XID_AFTERMATH, "a channel was stopped"}},
    {"13", {XID_JOB, "engine exception"}},
    {"31", {XID_JOB, "page fault"}},
    {"8 11 25 32 39-41 60 68-72 75-77 80 82-86 88 89 96-105 126-135 139",
     {XID_JOB, "channel or engine error"}},
    {"37 38 44 66 67 93 106 107 121 137 141 152 153 157 160 161",
     {XID_MINOR, "no action is listed"}},
    {"63", {XID_WARNING, "a row was marked for remapping"}},
    {"92", {XID_WARNING, "many correctable ECC errors"}},
    {"94", {XID_WARNING, "contained ECC error"}},
    {"78 151", {XID_WARNING, "virtual machine error"}},
    {"48 95 140 171 172", {XID_RESET, "uncorrectable ECC error"}},
    {"46 109 119 120", {XID_RESET, "firmware timeout or error"}},
    {"62 110 136 143 155 156 158", {XID_RESET, "halt, or failed start"}},
    {"74", {XID_RESET, "NVLink error"}},
    {"144-150", {XID_AS_IT_SAYS, "NVLink error"}},
    {"154", {XID_AS_IT_SAYS, "the driver names a step"}},
    {"64", {XID_REPLACE, "a row could not be remapped"}},
    {"79", {XID_REBOOT, "it fell off the bus"}},
    {"54", {XID_CABLING, "auxiliary power is missing"}},
    {NULL, {XID_UNKNOWN, "not classified"}},
};

static const struct xid_group switch_groups[] = {
    {"10003 12020 22003 22011 23001-23017", {XID_REBOOT, "always fatal"}},
    {NULL, {XID_AS_IT_SAYS, "switch error"}},
};

static bool lists(const char *codes, long code) {
    for (char *rest = (char *)codes; *rest;) {
        long first = strtol(rest, &rest, 10),
             last = *rest == '-' ? strtol(rest + 1, &rest, 10) : first;
        if (code >= first && code <= last)
            return true;
    }
    return false;
}

struct xid xid_lookup(long code, bool of_switch) {
    const struct xid_group *group = of_switch ? switch_groups : gpu_groups;
    while (group->codes && !lists(group->codes, code))
        group++;
    return group->xid;
}
