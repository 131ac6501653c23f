#include "judge/standards.h"

#include <math.h>

static const char slow_compute[] = "computes slowly", slow_memory[] = "has slow memory";
static const char cool[] = "check the cooling, power limit and clock settings of %s";
static const char reset[] = "reset %s, and replace it if it stays slow";

// docs/method.md gives the grounds for these figures.
static const struct standard standards[RESOURCE_NONE + 1] = {
    [RESOURCE_CORES] = {"Compute",
                        slow_compute,
                        cool,
                        0.93,
                        0.95,
                        {0.90, 0.80},
                        {0.93, 0.88},
                        .beyond_noise = {0.85, 0.78}},
    [RESOURCE_MATRIX] = {"Compute", slow_compute, cool, 0.85, 0.75, {0.85, 0.75}, {0.93, 0.90}},
    [RESOURCE_LIBRARY] = {"Compute", slow_compute, cool, 0.85, 0.75, {0, 0}, {0.93, 0.90}},
    [RESOURCE_LIBRARY_CALL] = {"Compute", slow_compute, cool, 0, 0, {0, 0}, {0.85, 0.70}},
    [RESOURCE_STACKED_MEMORY] = {"GPU memory",
                                 slow_memory,
                                 reset,
                                 0.89,
                                 0,
                                 {0.90, 0.83},
                                 {0.97, 0.94},
                                 .beyond_noise = {0.90, 0.83}},
    [RESOURCE_GRAPHICS_MEMORY] =
        {"GPU memory", slow_memory, reset, 0.75, 0, {0.90, 0.80}, {0.97, 0.94}},
    [RESOURCE_SUSTAINED] = {"Sustained",
                            "slows down under a long load",
                            cool,
                            0.82,
                            0.5,
                            {0.85, 0.75},
                            {0.90, 0.82},
                            .beyond_noise = {0.80, 0.70}},
    [RESOURCE_HOST_LINK] = {"Host link",
                            "has a slow link to the host",
                            "reseat %s",
                            0.82,
                            0,
                            {0.70, 0.62},
                            {0.85, 0.75},
                            true,
                            {0.70, 0.58}},
    [RESOURCE_SHARED_HOST_LINK] = {"Shared link",
                                   "gets less of the host's bandwidth than its siblings",
                                   "check the PCIe switch and the host memory beside %s",
                                   0,
                                   0,
                                   {0, 0},
                                   {0.70, 0},
                                   true},
    [RESOURCE_PEER_LINK] = {"GPU links",
                            "is slow in copies between GPUs",
                            "check the NVLinks of %s",
                            0.82,
                            0,
                            {0.85, 0.75},
                            {0.93, 0.85},
                            .beyond_noise = {0.85, 0.75}},
    [RESOURCE_LAUNCH] = {"Launch",
                         "is slow to start kernels",
                         "check the processor settings, and the load, that %s runs under",
                         0,
                         0,
                         {0, 0},
                         {0.60, 0},
                         true},
    [RESOURCE_HOST_MEMORY] = {"Host memory",
                              slow_memory,
                              "check the memory modules of %s",
                              0,
                              0,
                              {0, 0},
                              {0.85, 0.70},
                              true,
                              {0.70, 0.50}},
    [RESOURCE_HOST_LATENCY] = {"Host latency",
                               slow_memory,
                               "check the memory modules of %s",
                               0,
                               0,
                               {0, 0},
                               {0.80, 0.60},
                               true,
                               {0.60, 0.40}},
    [RESOURCE_PROCESSOR] = {"CPU",
                            slow_compute,
                            "check the cooling, clock settings and load of %s",
                            0,
                            0,
                            {0, 0},
                            {0.75, 0},
                            true,
                            {0.70, 0.50}},
    [RESOURCE_LINK_LATENCY] = {"Link latency", "answers slowly over its links", "reseat %s",
                               .rests_on_host = true},
    [RESOURCE_NIC] = {"NIC", "is slow", "reseat %s, and check its cable and port",
                      .beyond_noise = {0.70, 0.58}},
    [RESOURCE_COLLECTIVE] = {"Collectives", "is slow in collectives",
                             "check the GPU links and adapters of %s", .beyond_noise = {0.58, 0.4}},
    [RESOURCE_MODEL] = {"Models", "runs models slowly", "run `assay check` on %s to find the part",
                        .beyond_noise = {0.75, 0.58}},
    [RESOURCE_OTHER] = {"Other", "is slow", "run `assay check` on %s to find the part"},
    [RESOURCE_DISK] = {"Disk", "is slow", "check %s", 0, 0, {0, 0}, {0, 0}, true, {0.50, 0.30}},
};

const struct standard *standard_for(enum resource resource) {
    return &standards[resource];
}

double standard_expected(const struct reading *reading) {
    const struct standard *standard = &standards[reading->resource];
    double clock_shortfall = reading->clock_mhz > 0
                                 ? standard->least_clock * reading->rated_mhz / reading->clock_mhz
                                 : 0;
    return standard->typical * reading->ceiling * fmax(1, clock_shortfall);
}

enum severity limits_severity(struct limits limits, double share) {
    return share < limits.defect    ? SEVERITY_DEFECT
           : share < limits.warning ? SEVERITY_WARNING
                                    : SEVERITY_NONE;
}
