// An InfiniBand fabric, as `ibnetdiscover` prints it.
#pragma once

#include "base/json.h"
#include "base/names.h"

struct fabric {
    struct names devices;        // "S-<guid>" and "H-<guid>"
    LIST(index_list) neighbours; // of each: the switches that it is cabled to
    json_object *host_guids;     // {host in lower case: [guid]}, from an ibstat file; or NULL
};

// `ibstat_path` may be NULL.
struct fabric *fabric_read(struct arena *arena, const char *path, const char *ibstat_path,
                           struct error *error);
// What the ibstat file lists for the host.
text_list fabric_guids_of(struct arena *arena, const struct fabric *fabric, const char *host);
// The switches that those adapters are cabled to.
index_list fabric_switches_of(struct arena *arena, const struct fabric *fabric,
                              const text_list *guids);
// For each device, the cables from a host on those switches to it; 0 where there is no way.
const long *fabric_hops_from(struct arena *arena, const struct fabric *fabric,
                             const index_list *switches);
// The cables from that host to one on these switches; 0 where there is no way.
long fabric_distance(const long *hops, const index_list *switches);
