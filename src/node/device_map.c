#include <hwloc.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "node/info.h"
#include "node/topology.h"

enum distance { BY_SWITCH, BY_HOST_BRIDGE, BY_NUMA_NODE, BY_SYSTEM, UNKNOWN_DISTANCE };

static const char *const distance_names[] = {"PCIe switch", "host bridge", "NUMA node", "system",
                                             NULL};

struct nic {
    const char *name, *address;
    hwloc_obj_t device;
};

static void put_set(json_object *json, const char *key, hwloc_const_bitmap_t set) {
    char text[4096];
    hwloc_bitmap_list_snprintf(text, sizeof text, set);
    json_put_text(json, key, text);
}

static hwloc_obj_t place(hwloc_topology_t hwloc, const char *name, const char *address,
                         json_object *json) {
    hwloc_obj_t device = hwloc ? hwloc_get_pcidev_by_busidstring(hwloc, address) : NULL;
    json_put_text(json, "name", name);
    json_put_text(json, "address", address);
    if (device) {
        put_set(json, "numa_nodes", hwloc_get_non_io_ancestor_obj(hwloc, device)->nodeset);
        put_set(json, "cpus", hwloc_get_non_io_ancestor_obj(hwloc, device)->cpuset);
    }
    return device;
}

static enum distance distance_between(hwloc_topology_t hwloc, hwloc_obj_t one, hwloc_obj_t other) {
    if (!one || !other)
        return UNKNOWN_DISTANCE;
    for (hwloc_obj_t above = one->parent; above->type == HWLOC_OBJ_BRIDGE; above = above->parent)
        for (hwloc_obj_t its = other->parent; its->type == HWLOC_OBJ_BRIDGE; its = its->parent)
            if (its == above)
                return above->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_HOST ? BY_HOST_BRIDGE
                                                                                  : BY_SWITCH;
    return hwloc_bitmap_isequal(hwloc_get_non_io_ancestor_obj(hwloc, one)->nodeset,
                                hwloc_get_non_io_ancestor_obj(hwloc, other)->nodeset)
               ? BY_NUMA_NODE
               : BY_SYSTEM;
}

typedef LIST(struct nic) nic_list;

// The RDMA ports, or else the Ethernet adapters.
static nic_list list_nics(struct arena *arena, const json_object *snapshot) {
    nic_list nics = {0};
    FOR_EACH_MEMBER (name, facts, json_object_object_get(snapshot, "parts"))
        if (json_has(facts, "address"))
            LIST_ADD(arena, nics, (struct nic){name, json_text_at(arena, facts, "address")});
    text_list interfaces = nics.count ? (text_list){0} : system_names(arena, "/sys/class/net");
    FOR_EACH (name, interfaces) {
        const char *address =
            system_link_name(arena, arena_printf(arena, "/sys/class/net/%s/device", *name));
        if (address && strchr(address, ':'))
            LIST_ADD(arena, nics, (struct nic){*name, address});
    }
    return nics;
}

json_object *device_map(struct arena *arena, const struct inventory *inventory,
                        const json_object *snapshot) {
    struct error ignored; // devices then have no place
    hwloc_topology_t hwloc = topology_with_devices(arena, &ignored);
    json_object *map = json_object_new_object();
    json_object *gpus = json_put(map, "gpus", json_object_new_array());
    json_object *adapters = json_put(map, "nics", json_object_new_array());
    nic_list nics = list_nics(arena, snapshot);
    FOR_EACH (nic, nics)
        nic->device =
            place(hwloc, nic->name, nic->address, json_append(adapters, json_object_new_object()));
    FOR_EACH (gpu, inventory->gpus) {
        json_object *json = json_append(gpus, json_object_new_object());
        hwloc_obj_t device = place(hwloc, gpu->part, gpu->address, json);
        enum distance least = UNKNOWN_DISTANCE;
        text_list nearest = {0};
        FOR_EACH (nic, nics) {
            enum distance distance = distance_between(hwloc, device, nic->device);
            if (distance < least) {
                least = distance;
                nearest.count = 0;
            }
            if (distance == least && distance != UNKNOWN_DISTANCE)
                LIST_ADD(arena, nearest, nic->name);
        }
        json_put_text(json, "model", gpu->model);
        json_put(json, "nearest_nics", json_texts(&nearest));
        json_put_text(json, "shared", distance_names[least]);
    }
    return map;
}

void describe_processors(struct arena *arena, json_object *cpu) {
    struct error ignored;
    const struct topology *topology = topology_load(arena, &ignored);
    if (!topology)
        return;
    hwloc_topology_t hwloc = topology->hwloc;
    int threads = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_PU),
        cores = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_CORE);
    int sockets = hwloc_get_nbobjs_by_type(hwloc, HWLOC_OBJ_PACKAGE), nodes = 0;
    json_put_text(cpu, "CPU(s)", arena_printf(arena, "%d", threads));
    if (cores > 0 && sockets > 0) {
        json_put_text(cpu, "Thread(s) per core", arena_printf(arena, "%d", threads / cores));
        json_put_text(cpu, "Core(s) per socket", arena_printf(arena, "%d", cores / sockets));
        json_put_text(cpu, "Socket(s)", arena_printf(arena, "%d", sockets));
    }
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_NUMANODE, node)); nodes++)
        put_set(cpu, arena_printf(arena, "NUMA node%u CPU(s)", node->os_index), node->cpuset);
    json_put_text(cpu, "NUMA node(s)", arena_printf(arena, "%d", nodes));
}
