// Hosts, groups and variables as an inventory gives them, before they are resolved.
#pragma once

#include "fleet/hosts.h"

struct host_group {
    index_list hosts, children;
    json_object *variables;
    bool is_declared;
};

struct mention {
    size_t host, group;
};

// Starts as {arena, {arena}, {arena}}.
struct roster {
    struct arena *arena;
    struct names host_keys, group_names;
    host_list hosts;
    LIST(json_object *) host_variables; // NULL for a host that has none
    LIST(struct host_group) groups;
    struct names addresses;
    LIST(struct mention) first_mentions; // of each address
    size_t mentions;
};

// The group's number; it is made on first use.
size_t roster_group(struct roster *roster, const char *name);
void roster_add_child(struct roster *roster, size_t parent, const char *child);
// `variables` may be NULL.
bool roster_add_hosts(struct roster *roster, size_t group, const char *patterns,
                      json_object *variables, struct error *error);
bool roster_resolve(struct roster *roster, struct login usual, host_list *hosts,
                    struct error *error);
