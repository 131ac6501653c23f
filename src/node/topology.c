#include "node/topology.h"

#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <uv.h>

#include "base/file.h"
#include "base/text.h"

static const size_t huge_page_bytes = (size_t)2 << 20;

static void destroy(void *hwloc) {
    hwloc_topology_destroy(hwloc);
}

// Memory without processors of its own, such as a GPU's, comes after the node that it is beside.
static hwloc_obj_t home_of(hwloc_topology_t hwloc, hwloc_const_cpuset_t processors) {
    hwloc_obj_t home = NULL;
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_NUMANODE, node));)
        if (hwloc_bitmap_isincluded(processors, node->cpuset) &&
            (!home || hwloc_bitmap_weight(node->cpuset) < hwloc_bitmap_weight(home->cpuset)))
            home = node;
    return home;
}

static hwloc_obj_t last_level_cache(hwloc_obj_t processor) {
    hwloc_obj_t cache = NULL;
    for (hwloc_obj_t above = processor; above; above = above->parent)
        if (hwloc_obj_type_is_dcache(above->type))
            cache = above;
    return cache;
}

static void list_nodes(struct arena *arena, struct topology *topology,
                       hwloc_const_cpuset_t allowed) {
    hwloc_topology_t hwloc = topology->hwloc;
    hwloc_obj_t last_core = NULL, last_cache = NULL;
    for (hwloc_obj_t processor = NULL; (processor = hwloc_get_next_obj_inside_cpuset_by_type(
                                            hwloc, allowed, HWLOC_OBJ_PU, processor));) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_CORE, processor);
        hwloc_obj_t home = home_of(hwloc, processor->cpuset), cache = last_level_cache(processor);
        if (!home || (core && core == last_core))
            continue;
        struct numa_node *node = (struct numa_node *)topology_node(topology, home->os_index);
        if (!node) {
            LIST_ADD(arena, topology->nodes, (struct numa_node){.id = home->os_index});
            node = &topology->nodes.items[topology->nodes.count - 1];
        }
        LIST_ADD(arena, node->cores, processor->os_index);
        if (cache && (cache != last_cache || !node->cache_bytes))
            node->cache_bytes += cache->attr->cache.size;
        last_core = core;
        last_cache = cache;
    }
}

static hwloc_topology_t load(struct arena *arena, enum hwloc_type_filter_e devices,
                             struct error *error) {
    hwloc_topology_t hwloc = NULL;
    setenv("HWLOC_PLUGINS_PATH", "", 1); // the host's plug-ins are for another build of hwloc
    bool made = hwloc_topology_init(&hwloc) == 0;
    if (made)
        arena_defer(arena, destroy, hwloc);
    if (made && hwloc_topology_set_io_types_filter(hwloc, devices) == 0 &&
        hwloc_topology_load(hwloc) == 0)
        return hwloc;
    FAIL_AS(error, ERROR_UNAVAILABLE, "cannot read the machine's topology: %s", strerror(errno));
    return NULL;
}

struct hwloc_topology *topology_with_devices(struct arena *arena, struct error *error) {
    return load(arena, HWLOC_TYPE_FILTER_KEEP_IMPORTANT, error);
}

struct topology *topology_load(struct arena *arena, struct error *error) {
    struct topology *topology = NEW(arena, struct topology);
    topology->hwloc = load(arena, HWLOC_TYPE_FILTER_KEEP_NONE, error);
    if (!topology->hwloc)
        return NULL;
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc_full();
    hwloc_get_cpubind(topology->hwloc, allowed, HWLOC_CPUBIND_THREAD);
    list_nodes(arena, topology, allowed);
    hwloc_bitmap_free(allowed);
    return topology;
}

const struct numa_node *topology_node(const struct topology *topology, long id) {
    FOR_EACH (node, topology->nodes)
        if (node->id == id)
            return node;
    return NULL;
}

// Binds the calling thread to those of the node's processors that it may already use.
static bool bind_to_node(hwloc_topology_t hwloc, hwloc_obj_t node) {
    hwloc_cpuset_t processors = hwloc_bitmap_alloc_full();
    hwloc_get_cpubind(hwloc, processors, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_and(processors, processors, node->cpuset);
    bool bound = hwloc_set_cpubind(hwloc, processors, HWLOC_CPUBIND_THREAD) == 0;
    hwloc_bitmap_free(processors);
    return bound;
}

bool topology_confine(struct topology *topology, long id, struct error *error) {
    const struct numa_node *node = topology_node(topology, id);
    if (!node || !bind_to_node(topology->hwloc,
                               hwloc_get_numanode_obj_by_os_index(topology->hwloc, (unsigned)id)))
        return REFUSE(error, "NUMA node %ld has no core that this process may use", id);
    topology->nodes.items[0] = *node;
    topology->nodes.count = 1;
    return true;
}

bool topology_pin_thread(const struct topology *topology, long processor) {
    hwloc_obj_t found = hwloc_get_pu_obj_by_os_index(topology->hwloc, (unsigned)processor);
    return found && hwloc_set_cpubind(topology->hwloc, found->cpuset, HWLOC_CPUBIND_THREAD) == 0;
}

size_t host_usable_bytes(void) {
    struct arena scope = {0};
    const char *available =
        text_field(&scope, system_text(&scope, "/proc/meminfo"), "MemAvailable");
    size_t bytes = available ? strtoull(available, NULL, 10) * 1024 : uv_get_free_memory();
    arena_release(&scope);
    size_t limit = uv_get_constrained_memory();
    return (limit ? MIN(bytes, limit) : bytes) / 10 * 8;
}

struct mapping {
    void *start;
    size_t bytes;
};

static void unmap(void *resource) {
    struct mapping *mapping = resource;
    munmap(mapping->start, mapping->bytes);
}

// Containers often forbid setting a memory policy; a page then lands where it is first written.
static void place(hwloc_topology_t hwloc, hwloc_obj_t node, char *memory, size_t bytes) {
    if (hwloc_set_area_membind(hwloc, memory, bytes, node->nodeset, HWLOC_MEMBIND_BIND,
                               HWLOC_MEMBIND_BYNODESET) == 0)
        return;
    hwloc_cpuset_t before = hwloc_bitmap_alloc_full();
    hwloc_get_cpubind(hwloc, before, HWLOC_CPUBIND_THREAD);
    hwloc_set_cpubind(hwloc, node->cpuset, HWLOC_CPUBIND_THREAD);
    for (size_t offset = 0; offset < bytes; offset += 4096)
        memory[offset] = 0;
    hwloc_set_cpubind(hwloc, before, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(before);
}

void *host_allocate(struct arena *scope, const struct topology *topology, long node, size_t bytes,
                    struct error *error) {
    hwloc_obj_t home =
        node < 0 ? NULL : hwloc_get_numanode_obj_by_os_index(topology->hwloc, (unsigned)node);
    if (node >= 0 && !home) {
        REFUSE(error, "NUMA node %ld has no memory that this process may use", node);
        return NULL;
    }
    struct mapping mapping = {.bytes = roundup(bytes, huge_page_bytes) + huge_page_bytes};
    mapping.start =
        mmap(NULL, mapping.bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping.start == MAP_FAILED) {
        FAIL_AS(error, ERROR_UNAVAILABLE, "cannot take %s of host memory: %s",
                text_of_bytes((double)bytes).text, strerror(errno));
        return NULL;
    }
    arena_defer(scope, unmap, arena_copy(scope, &mapping, sizeof mapping));
    char *memory = (char *)mapping.start + (-(uintptr_t)mapping.start & (huge_page_bytes - 1));
    // Huge pages are quicker to touch and to pin, and spare the TLB and the IOMMU.
    if (bytes >= huge_page_bytes)
        madvise(memory, roundup(bytes, huge_page_bytes), MADV_HUGEPAGE);
    if (home && hwloc_get_nbobjs_by_type(topology->hwloc, HWLOC_OBJ_NUMANODE) > 1)
        place(topology->hwloc, home, memory, bytes);
    return memory;
}
