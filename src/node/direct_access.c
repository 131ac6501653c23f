// Whether adapters can reach the GPUs' memory directly, and at full speed.
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "node/snapshot.h"

enum { CONFIG_BYTES = 4096, FIRST_EXTENDED = 0x100, ACS_ID = 0xd, ACS_REDIRECTS = 0xc };

// False when the configuration space cannot be read, as only root can.
static bool read_redirects(struct arena *arena, const char *port, bool *redirects) {
    int file = open(system_path(arena, "%s/config", port), O_RDONLY | O_CLOEXEC);
    uint32_t words[2] = {0};
    bool readable = false;
    for (unsigned at = FIRST_EXTENDED, hops = 0; at >= FIRST_EXTENDED && hops < CONFIG_BYTES / 8;
         hops++) {
        readable = pread(file, words, sizeof words, at) == sizeof words;
        *redirects |= readable && (words[0] & 0xffff) == ACS_ID && words[1] >> 16 & ACS_REDIRECTS;
        at = readable ? words[0] >> 20 & 0xffc : 0;
    }
    if (file >= 0)
        close(file);
    return readable;
}

static void read_gpu_path(struct arena *arena, const struct node_gpu *gpu, json_object *facts) {
    const char *device = arena_printf(arena, "/sys/bus/pci/devices/%s", gpu->address);
    const char *domain = system_text(arena, "%s/iommu_group/type", device);
    bool redirects = false;
    if (domain && text_starts_with(domain, "DMA"))
        json_put_flag(facts, "iommu_translates", true);
    if (!system_has(arena_printf(arena, "%s/../../class", device)))
        return; // it is under no switch
    if (!read_redirects(arena, arena_printf(arena, "%s/..", device), &redirects))
        vitals_note_unread(facts, "ACS on PCIe switches", "only root can read it");
    if (redirects)
        json_put_text(facts, "acs_redirects", gpu->address);
}

static void read_locking_limit(struct arena *arena, json_object *facts) {
    static const char name[] = "Max locked memory";
    const char *limits = system_text(arena, "/proc/self/limits"),
               *line = limits ? strstr(limits, name) : NULL;
    double bytes = line ? strtod(line + strlen(name), NULL) : 0; // 0 for "unlimited"
    const char *user = text_field(arena, system_text(arena, "/proc/self/status"), "Uid");
    if (bytes > 0 && user && strtol(user, NULL, 10) != 0) // root is not held to it
        json_put_number(facts, "lockable_mib", floor(ldexp(bytes, -20)));
}

void read_direct_access(struct snapshot *snapshot) {
    struct arena *arena = snapshot->arena;
    json_object *facts = snapshot_area(snapshot, AREA_NETWORK);
    if (!snapshot->inventory->gpus.count || !json_integer_at(facts, "active_ports"))
        return;
    json_put_flag(facts, "no_verbs",
                  !file_glob(arena, system_path(arena, "/dev/infiniband/uverbs*")).count);
    read_locking_limit(arena, facts);
    // The open kernel module shares memory through dma-buf, and needs no helper.
    const char *driver = system_text(arena, "/proc/driver/nvidia/version");
    json_put_flag(facts, "no_peer_memory",
                  driver && !strstr(driver, "Open Kernel Module") &&
                      !system_has("/sys/module/nvidia_peermem") &&
                      !system_has("/sys/module/nv_peer_mem") &&
                      !system_has("/sys/module/efa_nv_peermem"));
    const char *flags = text_field(arena, system_text(arena, "/proc/cpuinfo"), "flags");
    if (flags &&
        !strstr(flags, "hypervisor")) // virtual machines need both, and Arm hosts the IOMMU
        FOR_EACH (gpu, snapshot->inventory->gpus)
            read_gpu_path(arena, gpu, facts);
}
