#include "run/interpolation.h"

#include <stdlib.h>

#include "base/text.h"

static const struct node *resolve_text(struct interpolator *self, const struct node *node,
                                       int depth);

static bool spend(struct interpolator *self, const struct node *node, int depth, size_t nodes,
                  size_t bytes) {
    self->nodes_made += nodes;
    self->bytes_made += bytes;
    if (depth > 2 * DOCUMENT_MAX_DEPTH)
        return REFUSE_AT(node, self->error, "a ${...} reference leads back to itself");
    if (self->nodes_made > DOCUMENT_MAX_NODES || self->bytes_made > DOCUMENT_MAX_TEXT_BYTES)
        return REFUSE_AT(node, self->error,
                         "with its ${...} references replaced, the config passes the limit of %d "
                         "values or %d MiB",
                         DOCUMENT_MAX_NODES, DOCUMENT_MAX_TEXT_BYTES >> 20);
    return true;
}

static const struct node *child_of(const struct node *parent, const char *key) {
    long index = 0;
    if (parent->kind == NODE_LIST)
        return text_to_integer(key, &index) && (size_t)index < parent->entries.count
                   ? parent->entries.items[index].value
                   : NULL;
    FOR_EACH (entry, parent->entries)
        if (text_equal(entry->key->text, key))
            return entry->value;
    return NULL;
}

static const struct node *follow_path(struct interpolator *self, const struct node *place,
                                      const char *path, int depth) {
    const struct node *found = self->root;
    text_list keys = text_split(self->arena, path, ".[] ");
    FOR_EACH (key, keys) {
        if (!spend(self, place, depth, 0, found->entries.count))
            return NULL;
        const struct node *child = child_of(found, *key);
        if (child) {
            found = resolve_text(self, child, depth + 1);
            if (!found)
                return NULL;
            continue;
        }
        text_list known = {0};
        FOR_EACH (entry, found->entries)
            if (entry->key)
                LIST_ADD(self->arena, known, entry->key->text);
        if (keys.count == 1)
            REFUSE(self->error,
                   "no such key; for an environment variable write ${oc.env:%s} or $%s", *key,
                   *key);
        else
            text_refuse_unknown(self->error, "key", *key, &known);
        error_add_context(self->error, "${%s}", path);
        node_locate_error(place, self->error);
        return NULL;
    }
    return found;
}

static const struct node *read_variable(struct interpolator *self, const struct node *place,
                                        char *arguments, int depth) {
    const char *name = strsep(&arguments, ",");
    const char *value = getenv(name);
    if (value)
        return node_new(self->arena, NODE_TEXT, value, place);
    if (!arguments) {
        REFUSE_AT(place, self->error, "the environment variable %s is not set", name);
        return NULL;
    }
    arguments += strspn(arguments, " ");
    size_t length = strlen(arguments);
    if (length >= 2 && strchr("'\"", *arguments) && arguments[length - 1] == *arguments) {
        arguments[length - 1] = 0;
        arguments++;
    }
    enum node_kind kind = text_equal(arguments, "null") ? NODE_NULL : NODE_TEXT;
    return resolve_text(self, node_new(self->arena, kind, arguments, place), depth + 1);
}

// Resolves the reference that starts at *cursor, and moves the cursor past it.
static const struct node *resolve_reference(struct interpolator *self, const struct node *place,
                                            const char **cursor, int depth) {
    static const char variable[] = "oc.env:";
    const char *start = *cursor + 2, *end = start;
    for (int open = 1; *end && (open += (*end == '{') - (*end == '}')) > 0;)
        end++;
    if (!*end) {
        REFUSE_AT(place, self->error, "a ${ is never closed");
        return NULL;
    }
    *cursor = end + 1;
    if (!spend(self, place, depth, 1, (size_t)(end - start)))
        return NULL;
    char *inside = arena_printf(self->arena, "%.*s", (int)(end - start), start);
    return text_starts_with(inside, variable)
               ? read_variable(self, place, inside + strlen(variable), depth)
               : follow_path(self, place, inside, depth);
}

static bool write_pieces(struct interpolator *self, const struct node *node, const char *cursor,
                         const struct node *first, FILE *out, int depth) {
    for (const struct node *piece = first; piece || *cursor; piece = NULL) {
        if (!piece && text_starts_with(cursor, "${")) {
            piece = resolve_reference(self, node, &cursor, depth);
            if (!piece)
                return false;
        }
        if (!piece) {
            cursor += text_starts_with(cursor, "\\${");
            putc(*cursor++, out);
        } else if (!node_is_scalar(piece)) {
            return REFUSE_AT(node, self->error, "a list or mapping cannot be part of a text");
        } else if (spend(self, node, depth, 0, strlen(piece->text))) {
            fputs(piece->text, out);
        } else {
            return false;
        }
    }
    return true;
}

static const struct node *resolve_text(struct interpolator *self, const struct node *node,
                                       int depth) {
    if (node->kind != NODE_TEXT || !strstr(node->text, "${"))
        return node;
    if (!spend(self, node, depth, 1, strlen(node->text)))
        return NULL;
    const char *cursor = node->text;
    const struct node *first = NULL;
    if (text_starts_with(cursor, "${")) {
        first = resolve_reference(self, node, &cursor, depth);
        if (!first || !*cursor)
            return first; // a reference that stands alone keeps its type
    }
    struct text_stream stream;
    bool written = write_pieces(self, node, cursor, first, text_stream_open(&stream), depth);
    const char *text = text_stream_close(&stream, self->arena);
    return written ? node_new(self->arena, NODE_TEXT, text, node) : NULL;
}

static const struct node *resolve_all(struct interpolator *self, const struct node *node,
                                      int depth) {
    node = spend(self, node, depth, 1, 0) ? resolve_text(self, node, depth) : NULL;
    if (!node || node_is_scalar(node))
        return node;
    struct node *copy = node_new(self->arena, node->kind, NULL, node);
    FOR_EACH (entry, node->entries) {
        const struct node *value = resolve_all(self, entry->value, depth + 1);
        if (!value)
            return NULL;
        LIST_ADD(self->arena, copy->entries, (struct node_entry){entry->key, value});
    }
    return copy;
}

const struct node *interpolate(struct interpolator *interpolator, const struct node *node) {
    return resolve_all(interpolator, node, 0);
}

const struct node *interpolate_outer(struct interpolator *interpolator, const struct node *node) {
    return resolve_text(interpolator, node, 0);
}
