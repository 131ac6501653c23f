// What a node has: every GPU that the bus or a driver knows, and the NUMA nodes.
#pragma once

#include "base/json.h"
#include "device/backend.h"

struct node_gpu {
    long index; // in order of PCI address, missing GPUs included
    const char *part, *address, *model;
    const char *variable, *identifier; // set the one to the other to select it
    size_t memory_bytes;
    long numa_node; // -1 when unknown, or out of this process's reach
    enum gpu_state state;
    const char *why; // unless ready
};

struct inventory {
    LIST(struct node_gpu) gpus;
    integer_list numa_nodes;
    const char *blind_to_users; // why other jobs on the GPUs cannot be seen, or NULL
    text_list drivers;
    bool has_gpu_switch;
    const char *other_load; // what else keeps the host busy, or NULL; known only for a second try
};

const char *node_own_name(struct arena *arena);

// Calls the drivers, which may hang: do it in a child. Each GPU may take `seconds` to answer.
bool inventory_take(struct arena *arena, double seconds, struct inventory *inventory,
                    struct error *error);
// The GPUs of the PCI bus alone, all faulty for the given reason.
void inventory_without_drivers(struct arena *arena, const char *why, struct inventory *inventory);

// Takes an address or a part's name.
struct node_gpu *inventory_find_gpu(const struct inventory *inventory, const char *key);

// NULL when no driver lists the GPU.
const struct gpu_backend *node_gpu_backend(const struct node_gpu *gpu);

json_object *inventory_to_json(const struct inventory *inventory);
void inventory_from_json(struct arena *arena, const json_object *json, struct inventory *inventory);
