#include "node/pci.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"

static const struct {
    unsigned vendor, class_code;
    const char *name;
} gpu_kinds[] = {
    {0x10de, 0x0300, "NVIDIA"}, // display
    {0x10de, 0x0302, "NVIDIA"}, // 3D
    {0x1002, 0x0380, "AMD"},    // AMD's plain display class is also that of built-in graphics
    {0x1002, 0x1200, "AMD"},
};

static double attribute(struct pci_address address, const char *name, double absent) {
    double value = system_number("/sys/bus/pci/devices/%s/%s", address.text, name);
    return isnan(value) ? absent : value;
}

pci_gpu_list pci_list_gpus(struct arena *arena) {
    pci_gpu_list gpus = {0};
    text_list paths = file_glob(arena, system_path(arena, "/sys/bus/pci/devices/*"));
    FOR_EACH (path, paths) {
        struct pci_address address = pci_address_of(basename(*path));
        unsigned vendor = (unsigned)attribute(address, "vendor", 0);
        for (size_t i = 0; i < COUNT_OF(gpu_kinds); i++)
            if (gpu_kinds[i].vendor == vendor &&
                gpu_kinds[i].class_code == (unsigned)attribute(address, "class", 0) >> 8)
                LIST_ADD(arena, gpus,
                         (struct pci_gpu){
                             address, vendor, gpu_kinds[i].name,
                             system_link_name(arena,
                                              arena_printf(arena, "/sys/bus/pci/devices/%s/driver",
                                                           address.text))});
    }
    return gpus;
}

bool pci_has_gpu_switch(void) {
    struct arena scope = {0};
    text_list paths = file_glob(&scope, system_path(&scope, "/sys/bus/pci/devices/*"));
    bool found = false;
    FOR_EACH (path, paths) {
        struct pci_address address = pci_address_of(basename(*path));
        found |= (unsigned)attribute(address, "vendor", 0) == 0x10de &&
                 (unsigned)attribute(address, "class", 0) >> 8 == 0x0680;
    }
    arena_release(&scope);
    return found;
}

long pci_numa_node(struct pci_address address) {
    return (long)attribute(address, "numa_node", -1);
}

int pci_generation(double transfers) {
    return transfers >= 8 ? (int)log2(transfers) : (int)(transfers / 2.5);
}

bool pci_limit_to_slot(struct pci_address address, struct host_link *link) {
    int generation = pci_generation(attribute(address, "../max_link_speed", 0));
    int width = (int)attribute(address, "../max_link_width", 0);
    // A slot that claims less than the link is doing is a virtual machine's invention.
    if (generation < MAX(link->generation, 1) || width < MAX(link->width, 1))
        return false;
    link->best_generation = MIN(link->best_generation, generation);
    link->best_width = MIN(link->best_width, width);
    return true;
}

const char *pci_link_shortfall(struct arena *arena, struct host_link link) {
    if (link.width && link.width < link.best_width)
        return arena_printf(arena, "the PCIe link trained at x%d, not x%d", link.width,
                            link.best_width);
    if (link.generation && link.generation < link.best_generation)
        return arena_printf(arena, "the PCIe link runs at generation %d, not %d", link.generation,
                            link.best_generation);
    return NULL;
}
