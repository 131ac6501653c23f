// The NUMA nodes and cores that this process may use, and memory placed on them.
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum { ANY_NUMA_NODE = -1 };

struct numa_node {
    long id;
    integer_list cores; // one processor number for each core
    size_t cache_bytes; // of all its last-level caches
};

struct topology {
    struct hwloc_topology *hwloc;
    LIST(struct numa_node) nodes; // only those with a core that we may use
};

struct topology *topology_load(struct arena *arena, struct error *error);
// hwloc's own, with the PCI devices.
struct hwloc_topology *topology_with_devices(struct arena *arena, struct error *error);
const struct numa_node *topology_node(const struct topology *topology, long id);
// Keeps the process on the node's cores, and forgets the other nodes.
bool topology_confine(struct topology *topology, long id, struct error *error);
bool topology_pin_thread(const struct topology *topology, long processor);

// What one test may take of the host's memory.
size_t host_usable_bytes(void);
// Untouched, page-aligned memory. With ANY_NUMA_NODE a page lands where it is first written.
void *host_allocate(struct arena *scope, const struct topology *topology, long node, size_t bytes,
                    struct error *error);
