#include "node/health.h"

#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "node/snapshot.h"
#include "node/vitals.h"

json_object *snapshot_part(struct snapshot *snapshot, const char *name, const char *part,
                           const char *title) {
    json_object *facts = json_member(snapshot->parts, name, json_object_new_object);
    if (!json_has(facts, "part")) {
        json_put_text(facts, "part", part);
        json_put_text(facts, "title", title);
    }
    return facts;
}

json_object *snapshot_area(struct snapshot *snapshot, enum area area) {
    static const char *const names[][2] = {{"node", "the node"},
                                           {"memory", "the host's memory"},
                                           {"storage", "the storage"},
                                           {"network", "the network"},
                                           {"nvswitch", "an NVSwitch"}};
    return snapshot_part(snapshot, names[area][0], names[area][0], names[area][1]);
}

void snapshot_put(json_object *facts, const char *fact, double value) {
    if (!isnan(value))
        json_put_number(facts, fact, value);
}

// Boards with switches have a known number of links. Bridged cards can only be held to each other,
// and some may have no bridge. A virtual machine hides the switches, but not the links to them.
static void expect_peer_links(const struct snapshot *snapshot) {
    bool switched = snapshot->inventory->has_gpu_switch;
    size_t linked = 0;
    FOR_EACH_MEMBER (name, facts, snapshot->parts) {
        switched |= json_integer_at(facts, "peer_links_to_switches") > 0;
        linked += json_integer_at(facts, "peer_links") > 0;
    }
    FOR_EACH_MEMBER (name, facts, snapshot->parts) {
        long links = json_integer_at(facts, "peer_links");
        long with_switches = json_integer_at(facts, "peer_links_with_switches");
        if (switched && with_switches)
            json_put_integer(facts, "expected_peer_links", with_switches);
        else if (links)
            json_put_integer(facts, "bridged_peer_links", links);
        else if (json_has(facts, "peer_links"))
            json_put_flag(facts, "unlike_linked_siblings",
                          2 * linked > snapshot->inventory->gpus.count);
        if (switched && json_has(facts, "fabric_trouble"))
            json_put(facts, "fabric_fault",
                     json_object_get(json_object_object_get(facts, "fabric_trouble")));
    }
}

static void read_gpu(struct snapshot *snapshot, const struct node_gpu *gpu,
                     struct vitals_probe *probe, double deadline) {
    json_object *facts = snapshot_part(snapshot, gpu->address, gpu->part, NULL);
    json_put_text(facts, "like", gpu->model);
    json_put_text(facts, "identifier", gpu->identifier);
    if (!probe->errand)
        return;
    const json_object *vitals = vitals_collect(snapshot->arena, probe, deadline);
    if (!vitals) {
        json_put_number(facts, "stalled", snapshot->query.timeout);
        return;
    }
    FOR_EACH_MEMBER (fact, value, vitals)
        json_put(facts, fact, json_object_get(value));

    read_pci_health(snapshot, probe->address, true, facts);
}

json_object *health_take(struct arena *arena, const struct inventory *inventory,
                         struct health_query query) {
    json_object *root = json_owned(arena, json_object_new_object());
    struct snapshot snapshot = {arena, inventory, query, root,
                                json_put(root, "parts", json_object_new_object())};
    json_put_text(root, "boot", health_boot(arena));
    json_put_number(root, "seconds", clock_seconds());

    double deadline = clock_seconds() + query.timeout;
    struct vitals_probe *probes = NEW_ARRAY(arena, struct vitals_probe, inventory->gpus.count);
    FOR_EACH (gpu, inventory->gpus) {
        probes[gpu->index] =
            (struct vitals_probe){node_gpu_backend(gpu), pci_address_of(gpu->address)};
        if (probes[gpu->index].backend && gpu->state != GPU_FAULTY)
            vitals_ask(&probes[gpu->index], VITALS_ALL);
    }
    read_storage(&snapshot);
    read_host_memory(&snapshot);
    read_ports(&snapshot);
    read_direct_access(&snapshot);
    FOR_EACH (gpu, inventory->gpus)
        read_gpu(&snapshot, gpu, &probes[gpu->index], deadline);
    expect_peer_links(&snapshot);
    read_kernel_log(&snapshot);
    read_settings(&snapshot);
    return root;
}

const char *health_boot(struct arena *arena) {
    return system_text(arena, "/proc/sys/kernel/random/boot_id");
}

json_object *health_facts_of(const json_object *snapshot, const char *part) {
    FOR_EACH_MEMBER (name, facts, json_object_object_get(snapshot, "parts"))
        if (text_equal(json_object_get_string(json_object_object_get(facts, "part")), part))
            return facts;
    return NULL;
}
