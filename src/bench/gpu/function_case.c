#include "bench/gpu/function_case.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/document.h"
#include "base/text.h"

static int by_key(const void *a, const void *b) {
    const char *first = ((const struct node_entry *)a)->key->text,
               *second = ((const struct node_entry *)b)->key->text;
    int name_first = text_equal(second, "name") - text_equal(first, "name");
    return name_first ? name_first : strcmp(first, second);
}

// Returns the value as a metric's name spells it.
static const char *read_value(struct arena *arena, const struct option_set *set,
                              const struct node_entry *entry, struct error *error) {
    void *values = NULL;
    const struct option_spec *spec = options_find(set, entry->key->text, &values, error);
    struct node scalars = {0};
    if (!spec || !node_scalars(arena, entry->value, spec->name, &scalars, error))
        return NULL;
    text_list words = {0};
    FOR_EACH (item, scalars.entries) {
        const struct node *value = item->value;
        LIST_ADD(arena, words,
                 value->kind != NODE_BOOLEAN ? value->text
                 : value->number != 0        ? "1"
                                             : "0");
    }
    if (!option_assign(arena, spec, values, &words, error))
        return NULL;
    if (entry->value->kind == NODE_BOOLEAN)
        return entry->value->number != 0 ? "true" : "false";
    return arena_printf(arena, entry->value->kind == NODE_LIST ? "[%s]" : "%s",
                        text_join(arena, &words, "_"));
}

const char *function_case_read(struct arena *arena, const char *text,
                               const struct option_spec *keys, void *values, struct error *error) {
    const struct node *object = document_parse_value(arena, text, "the case", error);
    if (!object || !node_expect(object, NODE_MAP, "it", error))
        return NULL;
    struct option_set set = {{{keys, values}}, "key"};
    options_reset(arena, &set);
    size_t count = object->entries.count;
    struct node_entry *entries =
        count ? arena_copy(arena, object->entries.items, count * sizeof *entries) : NULL;
    if (count)
        qsort(entries, count, sizeof *entries, by_key);
    text_list pieces = {0};
    for (size_t i = 0; i < count; i++) {
        const char *spelt = read_value(arena, &set, &entries[i], error);
        if (!spelt)
            return NULL;
        LIST_ADD(arena, pieces, arena_printf(arena, "%s_%s", entries[i].key->text, spelt));
    }
    for (const struct option_spec *key = keys; key->name; key++) {
        if (!key->initial && !node_get(object, key->name)) {
            REFUSE(error, "the case lacks the key '%s'", key->name);
            return NULL;
        }
    }
    char *name = text_join(arena, &pieces, "_");
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return name;
}
