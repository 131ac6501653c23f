// The versions and settings that like nodes should share.
#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "node/snapshot.h"

static void put_distinct(struct arena *arena, json_object *settings, const char *name,
                         text_list values) {
    text_list_sort_distinct(&values);
    if (values.count)
        json_put_text(settings, name, text_join(arena, &values, ", "));
}

static void put_of_parts(struct snapshot *snapshot, json_object *settings, const char *kind,
                         const char *fact) {
    struct arena *arena = snapshot->arena;
    text_list values = {0};
    FOR_EACH_MEMBER (name, facts, snapshot->parts)
        if (text_starts_with(json_text_at(arena, facts, "part"), kind) && json_has(facts, fact))
            LIST_ADD(arena, values, json_text_at(arena, facts, fact));
    put_distinct(arena, settings, arena_printf(arena, "%s_%s", kind, fact), values);
}

static void put_count(struct arena *arena, json_object *settings, const char *name, size_t count) {
    json_put_text(settings, name, arena_printf(arena, "%zu", count));
}

void read_settings(struct snapshot *snapshot) {
    static const char *const files[][2] = {
        {"bios", "/sys/class/dmi/id/bios_version"},
        {"cpus", "/sys/devices/system/cpu/online"},
        {"numa_nodes", "/sys/devices/system/node/online"},
        {"cpu_governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"},
        {"numa_balancing", "/proc/sys/kernel/numa_balancing"},
        {"huge_pages", "/sys/kernel/mm/transparent_hugepage/enabled"},
        {"kernel", "/proc/sys/kernel/osrelease"},
        {"gpu_driver", "/sys/module/nvidia/version"},
        {"nic_driver", "/sys/module/mlx5_core/version"},
    };
    struct arena *arena = snapshot->arena;
    json_object *settings = json_put(snapshot->root, "settings", json_object_new_object());
    for (size_t i = 0; i < COUNT_OF(files); i++)
        json_put_text(settings, files[i][0], system_text(arena, "%s", files[i][1]));
    json_put_text(settings, "cpu_model",
                  text_field(arena, system_text(arena, "/proc/cpuinfo"), "model name"));
    const char *memory = text_field(arena, system_text(arena, "/proc/meminfo"), "MemTotal");
    if (memory)
        json_put_text(settings, "memory",
                      arena_printf(arena, "%.0f GiB", ldexp(strtod(memory, NULL), -20)));
    put_count(arena, settings, "gpus", snapshot->inventory->gpus.count);
    put_count(arena, settings, "nvme_drives", system_names(arena, "/sys/class/nvme").count);
    put_count(arena, settings, "active_rdma_ports",
              (size_t)json_integer_at(snapshot_area(snapshot, AREA_NETWORK), "active_ports"));
    static const char *const of_parts[][2] = {{"gpu", "firmware"}, {"gpu", "power_limit"},
                                              {"gpu", "ecc_on"},   {"gpu", "persistence"},
                                              {"nic", "firmware"}, {"nic", "rate"}};
    for (size_t i = 0; i < COUNT_OF(of_parts); i++)
        put_of_parts(snapshot, settings, of_parts[i][0], of_parts[i][1]);
    text_list placement = {0}, domains = {0};
    FOR_EACH (gpu, snapshot->inventory->gpus) {
        const char *node = system_text(arena, "/sys/bus/pci/devices/%s/numa_node", gpu->address);
        const char *domain =
            system_text(arena, "/sys/bus/pci/devices/%s/iommu_group/type", gpu->address);
        LIST_ADD(arena, placement, node ? node : "?");
        LIST_ADD(arena, domains, domain ? domain : "off");
    }
    if (placement.count)
        json_put_text(settings, "gpu_numa_nodes", text_join(arena, &placement, " "));
    put_distinct(arena, settings, "iommu", domains);
}
