#include "node/monitor.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "node/kernel_log.h"
#include "node/load.h"
#include "node/vitals.h"

struct monitor {
    const struct inventory *inventory;
    struct vitals_probe *probes;
    struct kernel_log *log;
    double counter_seconds, next_counters, last_time;
    json_object *totals;   // at the last sample
    json_object *counters; // the GPUs' latest
};

struct monitor *monitor_open(struct arena *arena, const struct inventory *inventory,
                             double counter_seconds) {
    struct monitor *monitor = NEW(arena, struct monitor);
    *monitor = (struct monitor){inventory,
                                NEW_ARRAY(arena, struct vitals_probe, inventory->gpus.count),
                                kernel_log_open(arena),
                                counter_seconds,
                                .totals = json_owned(arena, json_object_new_object()),
                                .counters = json_owned(arena, json_object_new_object())};
    FOR_EACH (gpu, inventory->gpus)
        if (gpu->state != GPU_FAULTY)
            monitor->probes[gpu->index] =
                (struct vitals_probe){node_gpu_backend(gpu), pci_address_of(gpu->address)};
    return monitor;
}

static void put_rate(struct monitor *monitor, json_object *sample, const char *key, double total,
                     double seconds) {
    if (json_has(monitor->totals, key))
        json_put_number(
            sample, key,
            rint(1e3 * fmax(total - json_number_at(monitor->totals, key), 0) / seconds) / 1e3);
    json_put_number(monitor->totals, key, total);
}

// After an interface's name come eight counts of what it received, and eight of what it sent.
static void sample_host(struct arena *scope, struct monitor *monitor, json_object *sample) {
    double now = clock_seconds(), seconds = now - monitor->last_time;
    monitor->last_time = now;
    put_rate(monitor, sample, "cpu_usage", 100 * host_busy_seconds(), seconds);
    const char *table = system_text(scope, "/proc/net/dev");
    text_list lines = text_split(scope, table ? table : "", "\n");
    FOR_EACH (line, lines) {
        text_list fields = text_split(scope, *line, " :");
        for (size_t way = 0; way < 2 && fields.count == 17; way++)
            put_rate(monitor, sample,
                     arena_printf(scope, "%s_%s_bw", fields.items[0], way ? "transmit" : "receive"),
                     ldexp(strtod(fields.items[1 + 8 * way], NULL), -20), seconds);
    }
}

static void sample_gpu(struct arena *scope, struct monitor *monitor, long index, double deadline,
                       json_object *sample) {
    const json_object *facts = vitals_collect(scope, &monitor->probes[index], deadline);
    if (!facts)
        json_put_integer(sample, arena_printf(scope, "gpu_stalled:%ld", index), 1);
    FOR_EACH_MEMBER (fact, value, facts) {
        bool is_counter = strstr(fact, "_ecc") || text_starts_with(fact, "remap_") ||
                          text_starts_with(fact, "retire");
        if (json_object_is_type(value, json_type_int))
            json_put(is_counter ? monitor->counters : sample,
                     arena_printf(scope, "gpu_%s:%ld", fact, index), json_object_get(value));
    }
}

json_object *monitor_sample(struct monitor *monitor, double patience) {
    struct arena scope = {0};
    json_object *sample = json_object_new_object();
    double now = clock_seconds();
    bool counts = now >= monitor->next_counters;
    monitor->next_counters = counts ? now + 0.9 * monitor->counter_seconds : monitor->next_counters;
    json_put_time(sample, "time", time(NULL));
    FOR_EACH (gpu, monitor->inventory->gpus)
        if (monitor->probes[gpu->index].backend)
            vitals_ask(&monitor->probes[gpu->index], counts ? VITALS_COUNTERS : VITALS_GAUGES);
    sample_host(&scope, monitor, sample);
    FOR_EACH (gpu, monitor->inventory->gpus)
        if (monitor->probes[gpu->index].backend)
            sample_gpu(&scope, monitor, gpu->index, now + patience, sample);
    FOR_EACH_MEMBER (key, value, monitor->counters)
        json_put(sample, key, json_object_get(value));
    while (kernel_log_next(monitor->log))
        continue;
    if (monitor->log->file)
        json_put_integer(sample, "log_sequence", monitor->log->sequence);
    arena_release(&scope);
    return sample;
}
