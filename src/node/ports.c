// InfiniBand and RoCE ports.
#include <math.h>

#include "base/file.h"
#include "base/text.h"
#include "node/snapshot.h"

static const char folder[] = "/sys/class/infiniband";

static const char *const counters[] = {"counters/link_downed",
                                       "counters/local_link_integrity_errors",
                                       "counters/excessive_buffer_overrun_errors",
                                       "counters/symbol_error",
                                       "counters/link_error_recovery",
                                       "counters/port_rcv_errors",
                                       "counters/port_xmit_discards",
                                       "hw_counters/rnr_nak_retry_err",
                                       "hw_counters/local_ack_timeout_err",
                                       "hw_counters/roce_slow_restart"};

// The files read "4: ACTIVE".
static const char *state_at(struct arena *arena, const char *port, const char *name) {
    const char *text = system_text(arena, "%s/%s", port, name),
               *word = text ? strchr(text, ' ') : NULL;
    return word ? word + 1 : NULL;
}

static void read_port(struct arena *arena, const char *device, const char *port,
                      json_object *facts) {
    const char *state = state_at(arena, port, "state");
    const char *board = system_text(arena, "%s/board_id", device),
               *layer = system_text(arena, "%s/link_layer", port);
    json_put_text(facts, "like",
                  arena_printf(arena, "%s %s", board ? board : "adapter", layer ? layer : ""));
    json_put_text(facts, "firmware", system_text(arena, "%s/fw_ver", device));
    json_put_text(facts, "port_state", state);
    json_put_text(facts, "physical_state", state_at(arena, port, "phys_state"));
    if (!state)
        vitals_note_unread(facts, "state", "the kernel does not show it");
    if (text_equal(state, "ACTIVE"))
        snapshot_put(facts, "rate", system_number("%s/rate", port));
    bool counted = false;
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        double count = system_number("%s/%s", port, counters[i]);
        counted |= !isnan(count);
        snapshot_put(facts, strchr(counters[i], '/') + 1, count);
    }
    if (!counted)
        vitals_note_unread(facts, "error counters", "the driver has none that assay knows");
    text_list interfaces = system_names(arena, arena_printf(arena, "%s/device/net", device));
    FOR_EACH (interface, interfaces)
        snapshot_put(facts, "carrier_changes",
                     json_number_at(facts, "carrier_changes") +
                         system_number("/sys/class/net/%s/carrier_changes", *interface));
}

static bool is_active(struct arena *arena, const json_object *facts) {
    return text_equal(json_text_at(arena, facts, "port_state"), "ACTIVE");
}

typedef LIST(json_object *) port_list;

// Many ports are never cabled. One that has a link, or had one, or whose like nearly all do, was.
static void mark_inactive(struct arena *arena, const port_list *ports, json_object *facts) {
    size_t like = 0, active = 0;
    FOR_EACH (other, *ports) {
        if (text_equal(json_text_at(arena, *other, "like"), json_text_at(arena, facts, "like"))) {
            like++;
            active += is_active(arena, *other);
        }
    }
    const char *why =
        text_equal(json_text_at(arena, facts, "physical_state"), "LinkUp") ? "its cable has a link"
        : json_number_at(facts, "link_downed") > 0 ? "it has been up since the boot"
        : 4 * active >= 3 * like
            ? arena_printf(arena, "%zu of the %zu like ports are active", active, like)
            : NULL;
    json_put_text(facts, why ? "port_down" : "port_unused", why ? why : "it may have no cable");
}

void read_ports(struct snapshot *snapshot) {
    struct arena *arena = snapshot->arena;
    text_list devices = system_names(arena, folder);
    port_list ports = {0};
    FOR_EACH (name, devices) {
        const char *device = arena_printf(arena, "%s/%s", folder, *name);
        if (system_has(arena_printf(arena, "%s/device/physfn", device)))
            continue; // a virtual function, whose port is its parent's
        const char *address = system_link_name(arena, arena_printf(arena, "%s/device", device));
        text_list numbers = system_names(arena, arena_printf(arena, "%s/ports", device));
        FOR_EACH (number, numbers) {
            const char *own =
                numbers.count > 1 ? arena_printf(arena, "%s:%s", *name, *number) : *name;
            json_object *facts =
                snapshot_part(snapshot, own, arena_printf(arena, "nic%zu", ports.count),
                              arena_printf(arena, "NIC %zu (%s)", ports.count, own));
            read_port(arena, device, arena_printf(arena, "%s/ports/%s", device, *number), facts);
            if (address && strchr(address, ':')) {
                json_put_text(facts, "address", address);
                read_pci_health(snapshot, pci_address_of(address), false, facts);
            }
            LIST_ADD(arena, ports, facts);
        }
    }
    long active = 0;
    FOR_EACH (facts, ports) {
        active += is_active(arena, *facts);
        if (json_has(*facts, "port_state") && !is_active(arena, *facts))
            mark_inactive(arena, &ports, *facts);
    }
    json_object *network = snapshot_area(snapshot, AREA_NETWORK);
    json_put_integer(network, "active_ports", active);
    json_put_integer(network, "idle_ports", active ? 0 : (long)ports.count);
}
