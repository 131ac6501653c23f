// What the readers of a node's health share.
#pragma once

#include "node/health.h"

struct snapshot {
    struct arena *arena;
    const struct inventory *inventory;
    struct health_query query;
    json_object *root, *parts;
};

// The part's facts, begun on first use.
json_object *snapshot_part(struct snapshot *snapshot, const char *name, const char *part,
                           const char *title);

enum area { AREA_NODE, AREA_MEMORY, AREA_STORAGE, AREA_NETWORK, AREA_SWITCHES };
// The facts of something wider than one device.
json_object *snapshot_area(struct snapshot *snapshot, enum area area);

// Leaves out NaN.
void snapshot_put(json_object *facts, const char *fact, double value);

// A GPU's driver has given its link's width. Its speed says nothing, since it drops at idle.
void read_pci_health(struct snapshot *snapshot, struct pci_address address, bool is_gpu,
                     json_object *facts);
void read_ports(struct snapshot *snapshot);
void read_direct_access(struct snapshot *snapshot);
void read_host_memory(struct snapshot *snapshot);
void read_storage(struct snapshot *snapshot);
void read_kernel_log(struct snapshot *snapshot);
void read_settings(struct snapshot *snapshot);
