// A device's PCIe link, the links above it, and the errors that the kernel has counted.
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/text.h"
#include "node/pci.h"
#include "node/snapshot.h"

static int whole_at(const char *device, const char *name) {
    double value = system_number("%s/%s", device, name);
    return isnan(value) ? 0 : strstr(name, "speed") ? pci_generation(value) : (int)value;
}

static struct host_link link_at(const char *device) {
    return (struct host_link){
        whole_at(device, "current_link_speed"), whole_at(device, "current_link_width"),
        whole_at(device, "max_link_speed"), whole_at(device, "max_link_width")};
}

static void read_errors(struct arena *arena, const char *device, json_object *facts) {
    static const char *const kinds[][3] = {
        {"aer_dev_correctable", "TOTAL_ERR_COR", "pcie_corrected"},
        {"aer_dev_nonfatal", "TOTAL_ERR_NONFATAL", "pcie_nonfatal"},
        {"aer_dev_fatal", "TOTAL_ERR_FATAL", "pcie_fatal"}};
    // The port above counts the errors of the other direction.
    static const char *const ends[] = {".", ".."};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (size_t end = 0; end < COUNT_OF(ends); end++) {
            const char *text = system_text(arena, "%s/%s/%s", device, ends[end], kinds[i][0]);
            const char *total = text ? strstr(text, kinds[i][1]) : NULL;
            if (total)
                json_put_integer(facts, kinds[i][2],
                                 json_integer_at(facts, kinds[i][2]) +
                                     strtol(total + strlen(kinds[i][1]), NULL, 10));
        }
    }
    if (!json_has(facts, "pcie_fatal"))
        vitals_note_unread(facts, "PCIe errors", "the kernel does not count them");
}

// Links join a switch's upstream port to the port above it: every second device on the way up.
static void read_bridges(struct arena *arena, const char *device, bool judges_speed,
                         json_object *facts) {
    for (;;) {
        device = arena_printf(arena, "%s/../..", device);
        struct host_link link = link_at(device),
                         port = link_at(arena_printf(arena, "%s/..", device));
        int width = MIN(link.best_width, port.best_width);
        int generation = MIN(link.best_generation, port.best_generation);
        if (!link.width || !width)
            return;
        if (link.width < width || (judges_speed && link.generation && link.generation < generation))
            json_put_text(
                facts, "weak_bridge",
                arena_printf(arena,
                             "a PCIe switch above it has a link of generation %d x%d, not %d x%d",
                             link.generation, link.width, generation, width));
    }
}

void read_pci_health(struct snapshot *snapshot, struct pci_address address, bool is_gpu,
                     json_object *facts) {
    struct arena *arena = snapshot->arena;
    const char *device = arena_printf(arena, "/sys/bus/pci/devices/%s", address.text);
    struct host_link link =
        is_gpu ? (struct host_link){0, (int)json_integer_at(facts, "link_width"),
                                    (int)json_integer_at(facts, "best_link_generation"),
                                    (int)json_integer_at(facts, "best_link_width")}
               : link_at(device);
    bool slot_known = pci_limit_to_slot(address, &link);
    const char *shortfall = pci_link_shortfall(arena, link);
    if (!link.width || !link.best_width)
        vitals_note_unread(facts, "PCIe link", "its width is not shown");
    json_put_text(facts, slot_known ? "weak_link" : "maybe_weak_link", shortfall);
    // What a link that just meets its standard's error rate may replay in a minute.
    if (is_gpu)
        json_put_number(facts, "usual_pcie_replays",
                        ceil(0.06 * exp2(link.best_generation) * link.width));
    read_bridges(arena, device, !is_gpu, facts);
    read_errors(arena, device, facts);
}
