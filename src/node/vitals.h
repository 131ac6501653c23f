// Asks the driver about one GPU without being held up by it.
#pragma once

#include "device/backend.h"

struct vitals_probe {
    const struct gpu_backend *backend;
    struct pci_address address;
    struct errand *errand; // while a question is open
};

// Does nothing while an earlier question is open.
void vitals_ask(struct vitals_probe *probe, enum vitals_depth depth);
// The facts, if they have come by `deadline`; else NULL.
json_object *vitals_collect(struct arena *arena, struct vitals_probe *probe, double deadline);
