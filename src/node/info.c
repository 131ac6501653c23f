#include "node/info.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/text.h"

static json_object *section(json_object *parent, const char *name) {
    return json_put(parent, name, json_object_new_object());
}

// Each interface has a hundred settings, and a container host has thousands of interfaces.
static bool is_left_out(const char *name) {
    const char *last = strrchr(name, '.');
    bool of_interface = last && last - name > 6 && text_starts_with(name, "net.") &&
                        (!strncmp(last - 5, ".conf", 5) || !strncmp(last - 6, ".neigh", 6));
    return (of_interface && !text_equal(last, ".all") && !text_equal(last, ".default")) ||
           text_equal(name, "kernel.random") || text_equal(name, "fs.binfmt_misc");
}

// Keys and secrets are among those that only root may read.
static void add_kernel_parameters(json_object *parameters, const char *folder, const char *prefix) {
    struct arena scope = {0};
    text_list entries = system_names(&scope, folder);
    FOR_EACH (entry, entries) {
        const char *path = arena_printf(&scope, "%s/%s", folder, *entry),
                   *name = arena_printf(&scope, "%s%s", prefix, *entry);
        struct stat status;
        if (is_left_out(name) || lstat(system_path(&scope, "%s", path), &status) != 0 ||
            !(status.st_mode & S_IROTH))
            continue;
        if (S_ISDIR(status.st_mode))
            add_kernel_parameters(parameters, path, arena_printf(&scope, "%s.", name));
        else
            json_put_text(parameters, name, system_text(&scope, "%s", path));
    }
    arena_release(&scope);
}

static void describe_system(struct arena *arena, json_object *system) {
    struct utsname own;
    uname(&own);
    json_put_text(system, "system_manufacturer",
                  system_text(arena, "/sys/class/dmi/id/sys_vendor"));
    json_put_text(system, "system_product", system_text(arena, "/sys/class/dmi/id/product_name"));
    json_put_text(system, "os",
                  text_field(arena, system_text(arena, "/etc/os-release"), "PRETTY_NAME"));
    json_put_text(system, "uname",
                  arena_printf(arena, "%s %s %s %s %s", own.sysname, own.nodename, own.release,
                               own.version, own.machine));
    add_kernel_parameters(section(system, "kernel_parameters"), "/proc/sys", "");
    json_object *modules = json_put(system, "kernel_modules", json_object_new_array());
    const char *table = system_text(arena, "/proc/modules");
    text_list lines = text_split(arena, table ? table : "", "\n");
    FOR_EACH (line, lines) {
        static const char *const columns[] = {"Module", "Size", "Used", "by"};
        text_list fields = text_split(arena, *line, " ");
        json_object *module = json_append(modules, json_object_new_object());
        for (size_t i = 0; i < COUNT_OF(columns) && i < fields.count; i++)
            json_put_text(module, columns[i], fields.items[i]);
    }
}

static void describe_cpu(struct arena *arena, json_object *cpu) {
    static const char *const labels[][2] = {{"Model name", "model name"},
                                            {"Vendor ID", "vendor_id"},
                                            {"CPU family", "cpu family"},
                                            {"Model", "model"},
                                            {"Stepping", "stepping"},
                                            {"Microcode", "microcode"},
                                            {"Flags", "flags"}};
    struct utsname own;
    uname(&own);
    json_put_text(cpu, "Architecture", own.machine);
    const char *facts = system_text(arena, "/proc/cpuinfo");
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        json_put_text(cpu, labels[i][0], text_field(arena, facts, labels[i][1]));
    describe_processors(arena, cpu);
}

static void put_size(json_object *json, const char *key, double bytes) {
    json_put_text(json, key, isnan(bytes) ? NULL : text_of_bytes(bytes).text);
}

static void describe_storage(struct arena *arena, const json_object *parts, json_object *storage) {
    json_object *systems = json_put(storage, "file_system", json_object_new_array());
    FOR_EACH_MEMBER (name, facts, parts) {
        if (!json_has(facts, "bytes"))
            continue;
        json_object *json = json_append(systems, json_object_new_object());
        json_put_text(json, "Filesystem", json_text_at(arena, facts, "source"));
        json_put_text(json, "Type", json_text_at(arena, facts, "type"));
        put_size(json, "Size", json_number_at(facts, "bytes"));
        put_size(json, "Avail", json_number_at(facts, "free_bytes"));
        json_put_text(json, "Mounted", name);
        json_put_text(json, "Block_size",
                      arena_printf(arena, "%ld", json_integer_at(facts, "block_bytes")));
    }
    json_object *devices = json_put(storage, "block_device", json_object_new_array());
    text_list names = system_names(arena, "/sys/block");
    FOR_EACH (name, names) {
        if (!(system_number("/sys/block/%s/size", *name) > 0) || text_starts_with(*name, "loop"))
            continue;
        json_object *json = json_append(devices, json_object_new_object());
        json_put_text(json, "NAME", *name);
        put_size(json, "SIZE", 512 * system_number("/sys/block/%s/size", *name));
        json_put_text(json, "MODEL", system_text(arena, "/sys/block/%s/device/model", *name));
        json_put_text(json, "Rotational",
                      system_text(arena, "/sys/block/%s/queue/rotational", *name));
        json_put_text(json, "Block_size",
                      system_text(arena, "/sys/block/%s/queue/physical_block_size", *name));
    }
}

// Adds {name: {file: text}} for each entry of the folder.
static void describe_entries(struct arena *arena, json_object *all, const char *folder,
                             const char *files) {
    text_list names = system_names(arena, folder), wanted = text_split(arena, files, " ");
    FOR_EACH (name, names) {
        json_object *json = section(all, *name);
        FOR_EACH (file, wanted)
            json_put_text(json, basename(*file),
                          system_text(arena, "%s/%s/%s", folder, *name, *file));
    }
}

static void describe_network(struct arena *arena, json_object *network) {
    describe_entries(arena, section(network, "nic"), "/sys/class/net", "operstate speed mtu");
    json_object *ib = section(network, "ib");
    describe_entries(arena, section(ib, "ib_device_status"), "/sys/class/infiniband",
                     "ports/1/state ports/1/phys_state ports/1/rate ports/1/link_layer");
    describe_entries(arena, section(ib, "ib_device_info"), "/sys/class/infiniband",
                     "hca_type board_id fw_ver node_guid");
    json_put_text(network, "ofed_version", system_text(arena, "/sys/module/mlx_compat/version"));
}

static void describe_gpus(struct arena *arena, const struct inventory *inventory,
                          const json_object *snapshot, json_object *accelerator) {
    if (!inventory->gpus.count)
        return;
    json_put_text(accelerator, "gpu_count", arena_printf(arena, "%zu", inventory->gpus.count));
    json_object *info = section(accelerator, "nvidia_info");
    json_put_text(info, "driver_version", system_text(arena, "/sys/module/nvidia/version"));
    json_object *gpus = json_put(info, "gpu", json_object_new_array());
    FOR_EACH (gpu, inventory->gpus) {
        json_object *json = json_append(gpus, json_object_new_object()),
                    *facts = health_facts_of(snapshot, gpu->part);
        json_put_text(json, "@id", gpu->address);
        json_put_text(json, "product_name", gpu->model);
        json_put_text(json, "uuid", gpu->identifier);
        json_put_text(json, "vbios_version", json_text_at(arena, facts, "firmware"));
        json_put(json, "state", json_object_get(facts));
    }
}

json_object *node_info(struct arena *arena, const struct inventory *inventory,
                       const json_object *snapshot) {
    json_object *info = json_owned(arena, json_object_new_object());
    json_object *settings = json_object_object_get(snapshot, "settings");
    json_put_integer(info, "format", 1);
    describe_system(arena, section(info, "System"));
    describe_cpu(arena, section(info, "CPU"));
    json_put_text(section(info, "Memory"), "total_capacity",
                  json_text_at(arena, settings, "memory"));
    describe_storage(arena, json_object_object_get(snapshot, "parts"), section(info, "Storage"));
    describe_network(arena, section(info, "Network"));
    describe_entries(arena, section(section(info, "PCIe"), "pcie_info"), "/sys/bus/pci/devices",
                     "class vendor device numa_node current_link_speed current_link_width "
                     "max_link_speed max_link_width");
    describe_gpus(arena, inventory, snapshot, section(info, "Accelerator"));
    json_put(info, "Topology", device_map(arena, inventory, snapshot));
    json_put(info, "Settings", json_object_get(settings));
    return info;
}
