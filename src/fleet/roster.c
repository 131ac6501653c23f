#include "fleet/roster.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "fleet/ranges.h"

enum { MOST_MENTIONS = 10 * MOST_HOSTS, MOST_GROUPS = 5000, MOST_DEPTH = 64 };

size_t roster_group(struct roster *roster, const char *name) {
    size_t group = names_add(&roster->group_names, name);
    if (group == roster->groups.count)
        LIST_ADD(
            roster->arena, roster->groups,
            (struct host_group){.variables = json_owned(roster->arena, json_object_new_object())});
    return group;
}

void roster_add_child(struct roster *roster, size_t parent, const char *child) {
    size_t group = roster_group(roster, child);
    LIST_ADD(roster->arena, roster->groups.items[parent].children, group);
}

// So that it can be neither an option nor shell text, nor leave a folder.
static bool require_plain(const char *what, const char *text, const char *also,
                          struct error *error) {
    const char *c = text;
    while (isalnum((unsigned char)*c) ||
           (*c && (*c == '_' || (c > text && (strchr(".-", *c) || strchr(also, *c))) ||
                   (*c == ':' && strchr(also, ':')))))
        c++;
    return (c > text && !*c) || REFUSE(error, "'%.100s' cannot be %s", text, what);
}

static bool read_port(const char *text, long *port, struct error *error) {
    return (text_to_integer(text, port) && *port > 0 && *port < 65536) ||
           REFUSE(error, "'%.100s' is not a port", text);
}

static bool read_host(struct arena *arena, const char *text, struct host *host,
                      struct error *error) {
    char *address = arena_text(arena, text), *at = strrchr(address, '@');
    if (at) {
        *at = 0;
        host->login.user = address;
        address = at + 1;
    }
    char *end = *address == '['                                 ? strchr(++address, ']')
                : strchr(address, ':') == strrchr(address, ':') ? strchr(address, ':')
                                                                : NULL;
    const char *port = end && *end == ']' ? strchr(end, ':') : end;
    if (port && !read_port(port + 1, &host->port, error))
        return FAIL_WITHIN(error, "%.100s", text);
    if (end)
        *end = 0;
    host->address = address;
    host->name = host->port ? arena_printf(arena, "%s:%ld", address, host->port) : address;
    return require_plain("a host's name", address, ":%", error);
}

static void add_variables(json_object *to, const json_object *from) {
    FOR_EACH_MEMBER (name, value, from)
        json_put(to, name, json_object_get(value));
}

// In Ansible a port is a setting, so another group may name the host with it or without.
static size_t place_of(struct roster *roster, size_t group, const struct host *host) {
    struct arena *arena = roster->arena;
    roster->addresses.arena = arena;
    size_t address = names_add(&roster->addresses, text_lower(arena, host->address));
    const struct mention *first =
        address < roster->first_mentions.count ? &roster->first_mentions.items[address] : NULL;
    struct host *known = first ? &roster->hosts.items[first->host] : NULL;
    if (known && first->group != group &&
        (!known->port || !host->port || known->port == host->port)) {
        if (host->port) {
            known->port = host->port;
            known->name = host->name;
        }
        return first->host;
    }
    size_t index = names_add(&roster->host_keys, text_lower(arena, host->name));
    if (!first)
        LIST_ADD(arena, roster->first_mentions, (struct mention){index, group});
    return index;
}

bool roster_add_hosts(struct roster *roster, size_t group, const char *patterns,
                      json_object *variables, struct error *error) {
    struct arena *arena = roster->arena;
    text_list names = {0};
    if (!ranges_expand(arena, patterns, &names, error))
        return false;
    FOR_EACH (name, names) {
        struct host host = {0};
        if (!read_host(arena, *name, &host, error))
            return false;
        size_t index = place_of(roster, group, &host);
        if (index >= MOST_HOSTS || ++roster->mentions > MOST_MENTIONS)
            return REFUSE(error, "there are more than %d hosts, or %d mentions of them", MOST_HOSTS,
                          MOST_MENTIONS);
        if (index == roster->hosts.count) {
            LIST_ADD(arena, roster->hosts, host);
            LIST_ADD(arena, roster->host_variables, NULL);
        }
        json_object **own = &roster->host_variables.items[index];
        const char *known = roster->hosts.items[index].address;
        if (!text_equal(known, host.address) &&
            (json_has(variables, "ansible_host") || json_has(*own, "ansible_host")))
            return REFUSE(error, "%s and %s differ only in letter case; are they one host or two?",
                          known, host.address);
        if (json_first_member(variables) && *own) {
            json_object *both = json_owned(arena, json_object_new_object());
            add_variables(both, *own);
            add_variables(both, variables);
            *own = both;
        } else if (json_first_member(variables)) {
            *own = variables;
        }
        LIST_ADD(arena, roster->groups.items[group].hosts, index);
    }
    return true;
}

enum setting {
    ADDRESS,
    PORT,
    USER,
    KEY,
    PASSWORD,
    CONNECTION,
    COMMON_ARGUMENTS,
    EXTRA_ARGUMENTS,
    SETTINGS
};

struct settings {
    const char *of[SETTINGS];
};

static void apply(const json_object *variables, struct settings *settings) {
    static const char *const names[SETTINGS][2] = {
        {"ansible_host", "ansible_ssh_host"},
        {"ansible_port", "ansible_ssh_port"},
        {"ansible_user", "ansible_ssh_user"},
        {"ansible_private_key_file", "ansible_ssh_private_key_file"},
        {"ansible_password", "ansible_ssh_pass"},
        {"ansible_connection"},
        {"ansible_ssh_common_args"},
        {"ansible_ssh_extra_args"}};
    FOR_EACH_MEMBER (name, value, variables)
        for (size_t i = 0; i < (size_t)2 * SETTINGS; i++)
            if (names[i / 2][i % 2] && strcasecmp(name, names[i / 2][i % 2]) == 0)
                settings->of[i / 2] = json_object_get_string(value);
}

struct resolver {
    struct roster *roster;
    struct settings *settings;
    size_t *depths, *visitors;
};

static bool sink(const struct resolver *resolver, size_t group, size_t depth) {
    if (depth <= resolver->depths[group])
        return true;
    resolver->depths[group] = depth;
    FOR_EACH (child, resolver->roster->groups.items[group].children)
        if (depth == MOST_DEPTH || !sink(resolver, *child, depth + 1))
            return false;
    return true;
}

static void hand_down(const struct resolver *resolver, size_t owner, const struct settings *given,
                      size_t group) {
    const struct host_group *members = &resolver->roster->groups.items[group];
    if (resolver->visitors[group] == owner + 1)
        return;
    resolver->visitors[group] = owner + 1;
    FOR_EACH (host, members->hosts)
        for (size_t i = 0; i < SETTINGS; i++)
            resolver->settings[*host].of[i] =
                given->of[i] ? given->of[i] : resolver->settings[*host].of[i];
    FOR_EACH (child, members->children)
        hand_down(resolver, owner, given, *child);
}

static int by_precedence(const void *a, const void *b, void *context) {
    const struct resolver *resolver = context;
    size_t first = *(const size_t *)a, second = *(const size_t *)b;
    const char *const *names = resolver->roster->group_names.list.items;
    return resolver->depths[first] != resolver->depths[second]
               ? (int)resolver->depths[first] - (int)resolver->depths[second]
               : strcmp(names[first], names[second]);
}

// As in Ansible, a child group beats its parent, and of two at one depth the later name wins.
static bool apply_groups(struct resolver *resolver, struct error *error) {
    struct roster *roster = resolver->roster;
    size_t all = roster_group(roster, "all"), count = roster->groups.count;
    if (count > MOST_GROUPS)
        return REFUSE(error, "there are more than %d groups", MOST_GROUPS);
    size_t *order = NEW_ARRAY(roster->arena, size_t, count);
    resolver->depths = NEW_ARRAY(roster->arena, size_t, count);
    resolver->visitors = NEW_ARRAY(roster->arena, size_t, count);
    for (size_t group = 0; group < count; group++) {
        order[group] = group;
        if (group == all)
            continue;
        LIST_ADD(roster->arena, roster->groups.items[all].children, group);
    }
    if (!sink(resolver, all, 1))
        return REFUSE(error, "a group contains itself, or groups are nested over %d deep",
                      MOST_DEPTH);
    qsort_r(order, count, sizeof *order, by_precedence, resolver);
    for (const size_t *group = order; group < order + count; group++) {
        struct settings given = {0};
        apply(roster->groups.items[*group].variables, &given);
        if (memcmp(&given, &(struct settings){0}, sizeof given) != 0)
            hand_down(resolver, *group, &given, *group);
    }
    return true;
}

static const char *first_of(const char *one, const char *other) {
    return one ? one : other;
}

static bool settle(struct arena *arena, const struct settings *settings, struct login usual,
                   struct host *host, struct error *error) {
    const char *const *of = settings->of;
    for (size_t i = 0; i < SETTINGS; i++)
        if (of[i] && (strstr(of[i], "{{") || text_starts_with(of[i], "$ANSIBLE_VAULT")))
            return REFUSE(
                error, "one of its settings is a template or a vault, which only Ansible can read");
    const char *connection = of[CONNECTION];
    if (connection && strcasecmp(connection, "local") != 0 && !strcasestr(connection, "ssh") &&
        !text_equal(connection, "smart") && !text_equal(connection, "paramiko"))
        return REFUSE(error, "the connection '%.100s' is neither ssh nor local", connection);
    host->address = first_of(of[ADDRESS], host->address);
    host->login =
        (struct login){first_of(host->login.user, first_of(of[USER], usual.user)),
                       first_of(of[KEY], usual.key), first_of(of[PASSWORD], usual.password)};
    if ((!host->port && of[PORT] && !read_port(of[PORT], &host->port, error)) ||
        !require_plain("a host's address", host->address, ":%", error) ||
        (host->login.user && !require_plain("a user's name", host->login.user, "@\\", error)))
        return false;
    host->is_local = connection ? strcasecmp(connection, "local") == 0
                                : !host->port && (strcasecmp(host->address, "localhost") == 0 ||
                                                  text_equal(host->address, "127.0.0.1"));
    for (size_t i = COMMON_ARGUMENTS; i <= EXTRA_ARGUMENTS; i++)
        if (of[i] && !text_split_words(arena, of[i], &host->login.ssh_arguments, error))
            return false;
    return true;
}

bool roster_resolve(struct roster *roster, struct login usual, host_list *hosts,
                    struct error *error) {
    struct resolver resolver = {roster,
                                NEW_ARRAY(roster->arena, struct settings, roster->hosts.count)};
    if (!apply_groups(&resolver, error))
        return false;
    for (size_t i = 0; i < roster->hosts.count; i++) {
        apply(roster->host_variables.items[i], &resolver.settings[i]);
        if (!settle(roster->arena, &resolver.settings[i], usual, &roster->hosts.items[i], error))
            return FAIL_WITHIN(error, "%s", roster->hosts.items[i].name);
    }
    *hosts = roster->hosts;
    return hosts->count || REFUSE(error, "no host is named");
}
