#include "node/inventory.h"

#include <stdlib.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "node/pci.h"
#include "node/topology.h"
#include "vendor/library.h"

static const char *const state_names[] = {"ready", "busy", "hidden", "untestable", "faulty"};

const char *node_own_name(struct arena *arena) {
    struct utsname system;
    uname(&system);
    const char *given = getenv("ASSAY_NODE_NAME"),
               *name = given ? given : system.nodename; // a pod has a name of its own
    int length = *name == '.' ? 0 : (int)strcspn(name, given ? "/" : "./");
    return length ? arena_printf(arena, "%.*s", length, name) : "localhost";
}

struct node_gpu *inventory_find_gpu(const struct inventory *inventory, const char *key) {
    FOR_EACH (gpu, inventory->gpus)
        if (key && (text_equal(gpu->address, key) || text_equal(gpu->part, key)))
            return gpu;
    return NULL;
}

const struct gpu_backend *node_gpu_backend(const struct node_gpu *gpu) {
    const struct gpu_backend *const *backend = gpu_backends;
    while (*backend && !text_equal((*backend)->visibility_variable, gpu->variable))
        backend++;
    return *backend;
}

static void add_unlisted(struct arena *arena, struct inventory *inventory,
                         const struct pci_gpu *device, enum gpu_state state, const char *why) {
    LIST_ADD(
        arena, inventory->gpus,
        (struct node_gpu){.address = arena_text(arena, device->address.text),
                          .model = arena_printf(arena, "unidentified %s GPU", device->vendor_name),
                          .numa_node = -1,
                          .state = state,
                          .why = why});
}

static void add_listed(struct arena *arena, struct inventory *inventory,
                       const struct gpu_backend *backend, const struct gpu_listing *listing) {
    struct node_gpu gpu = {.address = arena_text(arena, listing->info.address.text),
                           .model =
                               arena_text(arena, *listing->info.name ? listing->info.name : "GPU"),
                           .variable = backend->visibility_variable,
                           .identifier = arena_text(arena, listing->info.identifier),
                           .memory_bytes = listing->info.memory_bytes,
                           .numa_node = pci_numa_node(listing->info.address),
                           .state = listing->state,
                           .why = listing->state ? arena_text(arena, listing->why) : NULL};
    if (gpu.state <= GPU_BUSY && !backend->has_kernels()) {
        gpu.state = GPU_UNTESTABLE;
        gpu.why = arena_printf(arena, "this build of assay has no %s kernels", backend->name);
    }
    LIST_ADD(arena, inventory->gpus, gpu);
}

// Tells a GPU that is broken from one that is merely not ours to see.
static void explain_absence(struct arena *arena, struct inventory *inventory,
                            const struct gpu_backend *backend, const struct gpu_census *census,
                            const struct pci_gpu *device) {
    const struct error *trouble = &census->trouble;
    const char *why = device->driver && (text_starts_with(device->driver, "vfio") ||
                                         text_equal(device->driver, "pci-stub"))
                          ? "it is set aside for a virtual machine"
                          : backend->why_withheld(arena, device->address);
    if (!why && device->driver && *trouble->message && trouble->kind == ERROR_UNAVAILABLE)
        why = arena_text(arena, trouble->message);
    if (why)
        add_unlisted(arena, inventory, device, GPU_UNTESTABLE, why);
    else
        add_unlisted(arena, inventory, device, GPU_FAULTY,
                     arena_printf(arena, "the PCI bus lists it, but the driver does not%s%s",
                                  *trouble->message ? ": " : "", trouble->message));
}

static int by_address(const void *a, const void *b) {
    const char *first = ((const struct node_gpu *)a)->address;
    const char *second = ((const struct node_gpu *)b)->address;
    int longer = (int)strlen(first) - (int)strlen(second);
    return longer ? longer : strcmp(first, second);
}

static void number_gpus(struct arena *arena, struct inventory *inventory) {
    if (inventory->gpus.count)
        qsort(inventory->gpus.items, inventory->gpus.count, sizeof(struct node_gpu), by_address);
    FOR_EACH (gpu, inventory->gpus) {
        gpu->index = gpu - inventory->gpus.items;
        gpu->part = arena_printf(arena, "gpu%ld", gpu->index);
    }
}

bool inventory_take(struct arena *arena, double seconds, struct inventory *inventory,
                    struct error *error) {
    const struct topology *topology = topology_load(arena, error);
    if (!topology)
        return false;
    FOR_EACH (node, topology->nodes)
        LIST_ADD(arena, inventory->numa_nodes, node->id);
    pci_gpu_list devices = pci_list_gpus(arena);
    for (const struct gpu_backend *const *backend = gpu_backends; *backend; backend++) {
        struct gpu_census census = {0};
        (*backend)->take_census(arena, seconds, &census);
        FOR_EACH (listing, census.gpus)
            add_listed(arena, inventory, *backend, listing);
        size_t listed = inventory->gpus.count;
        FOR_EACH (device, devices)
            if (device->vendor == (*backend)->pci_vendor &&
                !inventory_find_gpu(inventory, device->address.text))
                explain_absence(arena, inventory, *backend, &census, device);
        // Where the bus cannot be read, the driver's count is the only sign of a lost GPU.
        while (inventory->gpus.count < listed + census.unlocated)
            add_unlisted(arena, inventory,
                         &(struct pci_gpu){{"no address"}, .vendor_name = (*backend)->name},
                         census.trouble.kind == ERROR_UNAVAILABLE ? GPU_UNTESTABLE : GPU_FAULTY,
                         arena_text(arena, census.trouble.message));
        if (census.blind_to_users)
            inventory->blind_to_users = census.blind_to_users;
    }
    FOR_EACH (device, devices)
        if (!inventory_find_gpu(inventory, device->address.text))
            add_unlisted(arena, inventory, device, GPU_UNTESTABLE,
                         arena_printf(arena, "assay cannot test %s GPUs", device->vendor_name));
    FOR_EACH (gpu, inventory->gpus)
        if (!topology_node(topology, gpu->numa_node))
            gpu->numa_node = -1;
    number_gpus(arena, inventory);
    inventory->drivers = library_versions(arena);
    inventory->has_gpu_switch = pci_has_gpu_switch();
    return true;
}

void inventory_without_drivers(struct arena *arena, const char *why, struct inventory *inventory) {
    pci_gpu_list devices = pci_list_gpus(arena);
    FOR_EACH (device, devices)
        add_unlisted(arena, inventory, device, GPU_FAULTY, why);
    number_gpus(arena, inventory);
}

json_object *inventory_to_json(const struct inventory *inventory) {
    json_object *json = json_object_new_object();
    json_object *gpus = json_put(json, "gpus", json_object_new_array());
    FOR_EACH (gpu, inventory->gpus) {
        json_object *item = json_append(gpus, json_object_new_object());
        json_put_text(item, "address", gpu->address);
        json_put_text(item, "model", gpu->model);
        json_put_text(item, "variable", gpu->variable);
        json_put_text(item, "identifier", gpu->identifier);
        json_put_integer(item, "memory_bytes", (long)gpu->memory_bytes);
        json_put_integer(item, "numa_node", gpu->numa_node);
        json_put_text(item, "state", state_names[gpu->state]);
        json_put_text(item, "why", gpu->why);
    }
    json_put(json, "numa_nodes", json_integers(&inventory->numa_nodes));
    json_put_text(json, "blind_to_users", inventory->blind_to_users);
    json_put_flag(json, "has_gpu_switch", inventory->has_gpu_switch);
    json_put(json, "drivers", json_texts(&inventory->drivers));
    return json;
}

void inventory_from_json(struct arena *arena, const json_object *json,
                         struct inventory *inventory) {
    *inventory = (struct inventory){.blind_to_users = json_text_at(arena, json, "blind_to_users"),
                                    .drivers = json_texts_at(arena, json, "drivers"),
                                    .has_gpu_switch = json_flag_at(json, "has_gpu_switch")};
    FOR_EACH_ITEM (item, json_object_object_get(json, "gpus")) {
        LIST_ADD(arena, inventory->gpus,
                 (struct node_gpu){
                     .address = json_text_at(arena, item, "address"),
                     .model = json_text_at(arena, item, "model"),
                     .variable = json_text_at(arena, item, "variable"),
                     .identifier = json_text_at(arena, item, "identifier"),
                     .memory_bytes = (size_t)json_integer_at(item, "memory_bytes"),
                     .numa_node = json_integer_at(item, "numa_node"),
                     .state = json_choice_at(item, "state", state_names, COUNT_OF(state_names)),
                     .why = json_text_at(arena, item, "why"),
                 });
    }
    FOR_EACH_ITEM (node, json_object_object_get(json, "numa_nodes"))
        LIST_ADD(arena, inventory->numa_nodes, json_object_get_int64(node));
    number_gpus(arena, inventory);
}
