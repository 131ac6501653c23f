#include "base/document.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"

struct node *node_new(struct arena *arena, enum node_kind kind, const char *text,
                      const struct node *place) {
    struct node *node = NEW(arena, struct node);
    *node = (struct node){.kind = kind, .text = text, .source = place->source, .line = place->line};
    return node;
}

static bool is_one_of(const char *text, const char *const *words) {
    text_list list = text_list_of(words);
    return text_list_has(&list, text);
}

static bool consists_of(const char *text, const char *characters) {
    return *text && !text[strspn(text, characters)];
}

// `digits` has neither sign nor underscores. 1:30 is 90, and 010 is 8.
static bool read_integer(const char *digits, double *value) {
    int base = digits[0] != '0' ? 10 : digits[1] == 'x' ? 16 : digits[1] == 'b' ? 2 : 8;
    const char *start = digits + (base == 16 || base == 2 ? 2 : 0);
    char *end = NULL;
    if (!isxdigit((unsigned char)*start))
        return false;
    *value = (double)strtoull(start, &end, base);
    while (base == 10 && end != start && *end == ':' && isdigit((unsigned char)end[1])) {
        start = end + 1;
        long part = strtol(start, &end, 10);
        if (part > 59 || end - start > 2)
            return false;
        *value = *value * 60 + (double)part;
    }
    return end != start && !*end;
}

// A float needs a point, and a sign in its exponent: 1e-3 is a text.
static bool read_float(const char *digits, double *value) {
    const char *exponent = strpbrk(digits, "eE");
    if (is_one_of(digits, (const char *const[]){".inf", ".Inf", ".INF", NULL})) {
        *value = INFINITY;
        return true;
    }
    return consists_of(digits, "0123456789.eE+-") && !strchr("+-", digits[0]) &&
           strchr(digits, '.') && (!exponent || strchr("+-", exponent[1])) &&
           text_to_number(digits, value);
}

static void read_number(struct node *node) {
    char digits[64] = "";
    const char *text = node->text + (node->text[0] == '-' || node->text[0] == '+');
    if (strlen(text) >= sizeof digits || *text == '_')
        return;
    for (size_t length = 0; *text; text++)
        if (*text != '_')
            digits[length++] = *text;
    if (read_integer(digits, &node->number))
        node->kind = NODE_INTEGER;
    else if (read_float(digits, &node->number))
        node->kind = NODE_FLOAT;
    if (node->text[0] == '-')
        node->number = -node->number;
}

struct node *node_plain(struct arena *arena, const char *text, const struct node *place) {
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    static const char *const truths[] = {"yes",  "Yes", "YES", "true", "True",
                                         "TRUE", "on",  "On",  "ON",   NULL};
    static const char *const untruths[] = {"no",    "No",  "NO",  "false", "False",
                                           "FALSE", "off", "Off", "OFF",   NULL};
    struct node *node = node_new(arena, NODE_TEXT, text, place);
    if (is_one_of(text, nulls)) {
        node->kind = NODE_NULL;
    } else if (is_one_of(text, truths) || is_one_of(text, untruths)) {
        node->kind = NODE_BOOLEAN;
        node->number = is_one_of(text, truths);
    } else {
        read_number(node);
    }
    return node;
}

const struct node *node_get(const struct node *map, const char *key) {
    if (map && map->kind == NODE_MAP)
        FOR_EACH (entry, map->entries)
            if (text_equal(entry->key->text, key))
                return entry->value->kind == NODE_NULL ? NULL : entry->value;
    return NULL;
}

const struct node *node_with(struct arena *arena, const struct node *map, const struct node *key,
                             const struct node *value) {
    struct node *copy = node_new(arena, NODE_MAP, NULL, map ? map : key);
    bool replaced = false;
    if (map && map->kind == NODE_MAP) {
        FOR_EACH (entry, map->entries) {
            bool same = text_equal(entry->key->text, key->text);
            LIST_ADD(arena, copy->entries,
                     (struct node_entry){entry->key, same ? value : entry->value});
            replaced |= same;
        }
    }
    if (!replaced)
        LIST_ADD(arena, copy->entries, (struct node_entry){key, value});
    return copy;
}

void node_locate_error(const struct node *node, struct error *error) {
    if (node->line)
        error_add_context(error, "%s:%d", node->source, node->line);
    else
        error_add_context(error, "%s", node->source);
}

bool node_expect(const struct node *node, enum node_kind kind, const char *what,
                 struct error *error) {
    static const char *const names[] = {"empty",  "true or false", "a whole number", "a number",
                                        "a text", "a list",        "a mapping"};
    if (!node || node->kind == kind || (kind == NODE_FLOAT && node->kind == NODE_INTEGER))
        return true;
    if (node_is_scalar(node) && node->kind != NODE_NULL)
        return REFUSE_AT(node, error, "%s must be %s, not '%.200s'", what, names[kind], node->text);
    return REFUSE_AT(node, error, "%s must be %s, not %s", what, names[kind], names[node->kind]);
}

bool node_expect_keys(const struct node *map, const char *what, const char *const *keys,
                      struct error *error) {
    if (!map || !node_expect(map, NODE_MAP, what, error))
        return !map;
    text_list known = text_list_of(keys);
    FOR_EACH (entry, map->entries) {
        if (!text_list_has(&known, entry->key->text)) {
            text_refuse_unknown(error, "key", entry->key->text, &known);
            error_add_context(error, "in %s", what);
            return FAIL_AT(entry->key, error);
        }
    }
    return true;
}

bool node_scalars(struct arena *arena, const struct node *node, const char *what, struct node *list,
                  struct error *error) {
    if (!node)
        return true;
    if (node_is_scalar(node))
        LIST_ADD(arena, list->entries, (struct node_entry){.value = node});
    else if (node->kind == NODE_MAP)
        return REFUSE_AT(node, error, "%s must be a value or a list, not a mapping", what);
    FOR_EACH (entry, node->entries) {
        if (!node_is_scalar(entry->value) || entry->value->kind == NODE_NULL)
            return REFUSE_AT(entry->value, error, "each item of %s must be a single value", what);
        LIST_ADD(arena, list->entries, *entry);
    }
    return true;
}
