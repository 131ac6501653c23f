// What the PCI bus says, whatever the drivers say.
#pragma once

#include "device/backend.h"

struct pci_gpu {
    struct pci_address address;
    unsigned vendor;
    const char *vendor_name;
    const char *driver; // NULL when none is bound
};

typedef LIST(struct pci_gpu) pci_gpu_list;

pci_gpu_list pci_list_gpus(struct arena *arena);
bool pci_has_gpu_switch(void);
// -1 when unknown.
long pci_numa_node(struct pci_address address);
// How the link falls short of its best, or NULL.
const char *pci_link_shortfall(struct arena *arena, struct host_link link);
// Of 2.5, 5, 8, 16, 32 or 64 GT/s.
int pci_generation(double transfers);
// Lowers the link's best generation and width to what the slot above the device offers.
// False when the slot is unknown.
bool pci_limit_to_slot(struct pci_address address, struct host_link *link);
