#include "run/overrides.h"

#include "base/text.h"

static const struct node *merge(struct arena *arena, const struct node *old,
                                const struct node *new) {
    if (!old || old->kind != NODE_MAP || new->kind != NODE_MAP)
        return new;
    FOR_EACH (entry, new->entries)
        old = node_with(arena, old, entry->key,
                        merge(arena, node_get(old, entry->key->text), entry->value));
    return old;
}

static const struct node *assign(struct arena *arena, const struct node *old,
                                 const char *const *keys, size_t depth, const struct node *value,
                                 struct error *error) {
    if (depth == 0)
        return merge(arena, old, value);
    if ((old && old->kind == NODE_LIST) || strchr(*keys, '[')) {
        REFUSE_AT(value, error, "an item of a list cannot be changed; give the whole list");
        return NULL;
    }
    const struct node *inner =
        assign(arena, node_get(old, *keys), keys + 1, depth - 1, value, error);
    return inner ? node_with(arena, old, node_new(arena, NODE_TEXT, *keys, value), inner) : NULL;
}

const struct node *override_apply(struct arena *arena, const struct node *root,
                                  const char *assignment, struct error *error) {
    char *text = arena_text(arena, assignment);
    const char *path = strsep(&text, "=");
    const char *source = arena_printf(arena, "-C %.200s", path);
    text_list keys = text_split(arena, path, ".");
    if (keys.count == 0 || keys.count > DOCUMENT_MAX_DEPTH / 2) {
        REFUSE(error, "%s: expected a.b.c=value, with at most %d keys", source,
               DOCUMENT_MAX_DEPTH / 2);
        return NULL;
    }
    const struct node *value = document_parse_value(arena, text ? text : "", source, error);
    return value ? assign(arena, root, keys.items, keys.count, value, error) : NULL;
}
