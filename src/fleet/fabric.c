#include "fleet/fabric.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"

enum { FILE_MAX_BYTES = 256 << 20 };

// Files differ in case, leading zeros, "0x" and colons.
static const char *device_key(struct arena *arena, char kind, const char *guid) {
    char digits[40] = "";
    for (size_t length = 0; *guid && *guid != '"' && length + 1 < sizeof digits; guid++)
        if (*guid != ':')
            digits[length++] = *guid;
    return arena_printf(arena, "%c-%llx", toupper(kind), strtoull(digits, NULL, 16));
}

static size_t add_device(struct arena *arena, struct fabric *fabric, const char *quoted) {
    struct arena scope = {0};
    size_t device = names_add(&fabric->devices, device_key(&scope, quoted[1], quoted + 3));
    if (device == fabric->neighbours.count)
        LIST_ADD(arena, fabric->neighbours, (index_list){0});
    arena_release(&scope);
    return device;
}

static bool is_switch(const struct fabric *fabric, size_t device) {
    return *fabric->devices.list.items[device] == 'S';
}

// A device's line names it, and each line in brackets after it names the far end of a cable.
static void read_cables(struct arena *arena, struct fabric *fabric, char *text) {
    long current = NO_NAME;
    for (char *line; (line = strsep(&text, "\r\n"));) {
        line += strspn(line, " \t");
        const char *quoted = strchr(line, '"');
        if (*line == '#' || !quoted || !quoted[1] || quoted[2] != '-')
            continue;
        size_t device = add_device(arena, fabric, quoted);
        if (*line != '[')
            current = (long)device;
        if (*line != '[' || current == NO_NAME)
            continue;
        if (is_switch(fabric, device))
            LIST_ADD(arena, fabric->neighbours.items[current], device);
        else if (is_switch(fabric, (size_t)current))
            LIST_ADD(arena, fabric->neighbours.items[device], (size_t)current);
    }
}

static bool read_guids(struct arena *arena, struct fabric *fabric, const char *path,
                       struct error *error) {
    const char *text = file_read_text(arena, path, FILE_MAX_BYTES, error);
    if (!text)
        return false;
    text_list words = text_split(arena, text, " \t\r\n");
    json_object *guids = NULL;
    fabric->host_guids = json_owned(arena, json_object_new_object());
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (strcasecmp(word, "VM_hostname") == 0 && i + 1 < words.count)
            guids = json_member(fabric->host_guids, text_lower(arena, words.items[++i]),
                                json_object_new_array);
        else if (guids && !word[strspn(word, "0123456789abcdefABCDEFx:")])
            json_append(guids, json_object_new_string(word));
        else
            return REFUSE(error, "%s: '%.100s' is neither `VM_hostname NAME` nor a GUID after one",
                          path, word);
    }
    return guids || REFUSE(error, "%s names no host", path);
}

struct fabric *fabric_read(struct arena *arena, const char *path, const char *ibstat_path,
                           struct error *error) {
    struct fabric *fabric = arena_copy(arena, &(struct fabric){{arena}}, sizeof *fabric);
    char *text = file_read_text(arena, path, FILE_MAX_BYTES, error);
    if (text)
        read_cables(arena, fabric, text);
    return text &&
                   (fabric->neighbours.count ||
                    REFUSE(error, "%s is not what ibnetdiscover prints", path)) &&
                   (!ibstat_path || read_guids(arena, fabric, ibstat_path, error))
               ? fabric
               : NULL;
}

text_list fabric_guids_of(struct arena *arena, const struct fabric *fabric, const char *host) {
    return json_texts_at(arena, fabric->host_guids, text_lower(arena, host));
}

index_list fabric_switches_of(struct arena *arena, const struct fabric *fabric,
                              const text_list *guids) {
    index_list switches = {0};
    FOR_EACH (guid, *guids) {
        long adapter = names_find(&fabric->devices, device_key(arena, 'H', *guid));
        if (adapter != NO_NAME)
            FOR_EACH (neighbour, fabric->neighbours.items[adapter])
                LIST_ADD(arena, switches, *neighbour);
    }
    return switches;
}

const long *fabric_hops_from(struct arena *arena, const struct fabric *fabric,
                             const index_list *switches) {
    long *hops = NEW_ARRAY(arena, long, fabric->neighbours.count);
    index_list queue = {0};
    FOR_EACH (first, *switches) {
        hops[*first] = 1;
        LIST_ADD(arena, queue, *first);
    }
    for (size_t i = 0; i < queue.count; i++) {
        size_t device = queue.items[i];
        FOR_EACH (next, fabric->neighbours.items[device]) {
            if (!hops[*next]) {
                hops[*next] = hops[device] + 1;
                LIST_ADD(arena, queue, *next);
            }
        }
    }
    return hops;
}

long fabric_distance(const long *hops, const index_list *switches) {
    long least = 0;
    FOR_EACH (last, *switches)
        if (hops[*last] && (!least || hops[*last] + 1 < least))
            least = hops[*last] + 1;
    return least;
}
