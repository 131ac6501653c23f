// Builds a tree from libyaml's events, adding what libyaml leaves out: aliases under a budget,
// merge keys, and the refusal of repeated keys.
#include <json-c/linkhash.h>
#include <sys/param.h>
#include <yaml.h>

#include "base/document.h"
#include "base/file.h"
#include "base/text.h"

struct extent {
    size_t nodes, text_bytes;
    int depth;
};

struct anchor {
    const struct node *node;
    struct extent extent;
};

struct reader {
    struct arena *arena;
    struct error *error;
    yaml_parser_t parser;
    yaml_event_t event;
    const char *text;
    struct node place; // where the current event stands
    bool counts_lines;
    struct lh_table *anchors;
    struct extent total; // its depth is the greatest since the innermost open node began
};

static int line_of_offset(const char *text, size_t offset) {
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

static bool next_event(struct reader *reader) {
    yaml_parser_t *parser = &reader->parser;
    yaml_event_delete(&reader->event);
    bool parsed = yaml_parser_parse(parser, &reader->event);
    if (reader->counts_lines)
        reader->place.line = parsed ? (int)reader->event.start_mark.line + 1
                             : parser->error == YAML_READER_ERROR
                                 ? line_of_offset(reader->text, parser->problem_offset)
                                 : (int)parser->problem_mark.line + 1;
    if (parsed)
        return true;
    if (parser->error == YAML_READER_ERROR)
        return REFUSE_AT(&reader->place, reader->error, "%s; save the file as UTF-8 text",
                         parser->problem);
    const char *line = reader->text;
    for (size_t i = 0; i < parser->problem_mark.line && strchr(line, '\n'); i++)
        line = strchr(line, '\n') + 1;
    if (line[strspn(line, " ")] == '\t')
        return REFUSE_AT(&reader->place, reader->error,
                         "broken YAML: indent with spaces, not tabs");
    if (parser->context && reader->counts_lines)
        return REFUSE_AT(&reader->place, reader->error,
                         "broken YAML: %s, %s that began on line %zu", parser->problem,
                         parser->context, parser->context_mark.line + 1);
    return REFUSE_AT(&reader->place, reader->error, "broken YAML: %s", parser->problem);
}

static bool spend(struct reader *reader, struct extent cost) {
    reader->total.nodes += cost.nodes;
    reader->total.text_bytes += cost.text_bytes;
    reader->total.depth = MAX(reader->total.depth, cost.depth);
    if (cost.depth > DOCUMENT_MAX_DEPTH)
        return REFUSE_AT(&reader->place, reader->error, "nested more than %d deep",
                         DOCUMENT_MAX_DEPTH);
    if (reader->total.nodes > DOCUMENT_MAX_NODES ||
        reader->total.text_bytes > DOCUMENT_MAX_TEXT_BYTES)
        return REFUSE_AT(&reader->place, reader->error,
                         "with its aliases expanded, the file passes the limit of %d values or "
                         "%d MiB",
                         DOCUMENT_MAX_NODES, DOCUMENT_MAX_TEXT_BYTES >> 20);
    return true;
}

static const struct node *read_alias(struct reader *reader, int depth) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    void *found = NULL;
    if (!lh_table_lookup_ex(reader->anchors, name, &found)) {
        text_list known = {0};
        for (struct lh_entry *entry = reader->anchors->head; entry; entry = entry->next)
            LIST_ADD(reader->arena, known, lh_entry_k(entry));
        text_refuse_unknown(reader->error, "alias", name, &known);
        node_locate_error(&reader->place, reader->error);
        return NULL;
    }
    const struct anchor *anchor = found;
    struct extent cost = anchor->extent;
    cost.depth += depth;
    return spend(reader, cost) ? anchor->node : NULL;
}

static const struct node *read_scalar(struct reader *reader) {
    const yaml_event_t *event = &reader->event;
    const char *text = arena_text(reader->arena, (const char *)event->data.scalar.value);
    const char *tag = (const char *)event->data.scalar.tag;
    if (strlen(text) != event->data.scalar.length) {
        REFUSE_AT(&reader->place, reader->error, "a text holds a NUL character");
        return NULL;
    }
    if (tag && !text_starts_with(tag, "tag:yaml.org,2002:")) {
        REFUSE_AT(&reader->place, reader->error, "the tag %.200s has no meaning here", tag);
        return NULL;
    }
    if (!spend(reader, (struct extent){.text_bytes = event->data.scalar.length}))
        return NULL;
    bool typed = tag ? !text_equal(tag, YAML_STR_TAG) : event->data.scalar.plain_implicit;
    return typed ? node_plain(reader->arena, text, &reader->place)
                 : node_new(reader->arena, NODE_TEXT, text, &reader->place);
}

// Adds the entries of `map` that are new. Those of a `stronger` map replace earlier values.
static void merge_entries(struct reader *reader, struct node *merged, struct lh_table *positions,
                          const struct node *map, bool stronger) {
    FOR_EACH (entry, map->entries) {
        void *position = NULL;
        if (!lh_table_lookup_ex(positions, entry->key->text, &position)) {
            lh_table_insert(positions, entry->key->text,
                            arena_copy(reader->arena, &merged->entries.count, sizeof(size_t)));
            LIST_ADD(reader->arena, merged->entries, *entry);
        } else if (stronger) {
            merged->entries.items[*(size_t *)position] = *entry;
        }
    }
}

// A map's own keys win, then those of the earlier maps under `<<`.
static const struct node *apply_merges(struct reader *reader, const struct node *own,
                                       const struct node *sources) {
    FOR_EACH (source, sources->entries)
        if (!node_expect(source->value, NODE_MAP, "what << merges", reader->error))
            return NULL;
    struct node *merged = node_new(reader->arena, NODE_MAP, NULL, own);
    struct lh_table *positions = lh_kchar_table_new(16, NULL);
    FOR_EACH (source, sources->entries)
        merge_entries(reader, merged, positions, source->value, false);
    merge_entries(reader, merged, positions, own, true);
    lh_table_free(positions);
    return merged;
}

static const struct node *read_node(struct reader *reader, int depth);

static bool read_entry(struct reader *reader, int depth, struct node *map, struct node *sources,
                       struct lh_table *keys) {
    const struct node *key = read_node(reader, depth);
    const struct node *value = key && next_event(reader) ? read_node(reader, depth) : NULL;
    if (!value)
        return false;
    if (!node_is_scalar(key))
        return REFUSE_AT(key, reader->error,
                         "a key must be a single value; put a text that starts with { in quotes");
    void *first = NULL;
    if (!text_equal(key->text, "<<")) {
        if (lh_table_lookup_ex(keys, key->text, &first))
            return REFUSE_AT(key, reader->error, "the key '%.200s' is already on line %d",
                             key->text, ((const struct node *)first)->line);
        lh_table_insert(keys, key->text, key);
        LIST_ADD(reader->arena, map->entries, (struct node_entry){key, value});
    } else if (value->kind == NODE_LIST) {
        FOR_EACH (source, value->entries)
            LIST_ADD(reader->arena, sources->entries, *source);
    } else {
        LIST_ADD(reader->arena, sources->entries, (struct node_entry){.value = value});
    }
    return true;
}

static const struct node *read_map(struct reader *reader, int depth) {
    struct node *map = node_new(reader->arena, NODE_MAP, NULL, &reader->place);
    struct node sources = {0};
    struct lh_table *keys = lh_kchar_table_new(16, NULL);
    bool fine = next_event(reader);
    while (fine && reader->event.type != YAML_MAPPING_END_EVENT)
        fine = read_entry(reader, depth + 1, map, &sources, keys) && next_event(reader);
    lh_table_free(keys);
    if (!fine)
        return NULL;
    return sources.entries.count ? apply_merges(reader, map, &sources) : map;
}

static const struct node *read_list(struct reader *reader, int depth) {
    struct node *list = node_new(reader->arena, NODE_LIST, NULL, &reader->place);
    while (next_event(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return list;
        const struct node *item = read_node(reader, depth + 1);
        if (!item)
            break;
        LIST_ADD(reader->arena, list->entries, (struct node_entry){.value = item});
    }
    return NULL;
}

static const struct node *read_node(struct reader *reader, int depth) {
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    bool scalar = event->type == YAML_SCALAR_EVENT, map = event->type == YAML_MAPPING_START_EVENT;
    const char *name =
        arena_text(reader->arena, (const char *)(scalar ? event->data.scalar.anchor
                                                 : map  ? event->data.mapping_start.anchor
                                                        : event->data.sequence_start.anchor));
    struct extent before = reader->total;
    reader->total.depth = 0;
    if (!spend(reader, (struct extent){.nodes = 1, .depth = depth}))
        return NULL;
    const struct node *node = scalar ? read_scalar(reader)
                              : map  ? read_map(reader, depth)
                                     : read_list(reader, depth);
    // An anchor is known only once its node is whole, so no alias can close a cycle.
    if (node && name) {
        struct anchor anchor = {node,
                                {reader->total.nodes - before.nodes,
                                 reader->total.text_bytes - before.text_bytes,
                                 reader->total.depth - depth}};
        lh_table_delete(reader->anchors, name);
        lh_table_insert(reader->anchors, name, arena_copy(reader->arena, &anchor, sizeof anchor));
    }
    reader->total.depth = MAX(reader->total.depth, before.depth);
    return node;
}

static const struct node *read_stream(struct reader *reader) {
    const struct node *root = node_plain(reader->arena, "", &reader->place);
    while (next_event(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const struct node *document = next_event(reader) ? read_node(reader, 0) : NULL;
        if (!document)
            break;
        if (document->kind == NODE_NULL)
            continue;
        if (root->kind != NODE_NULL) {
            REFUSE_AT(document, reader->error, "a second document begins here; keep only one");
            break;
        }
        root = document;
    }
    return NULL;
}

static const struct node *parse(struct reader *reader, size_t size) {
    yaml_parser_initialize(&reader->parser);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)reader->text, size);
    reader->anchors = lh_kchar_table_new(16, NULL);
    const struct node *root = read_stream(reader);
    lh_table_free(reader->anchors);
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
    return root;
}

const struct node *document_parse(struct arena *arena, const char *text, size_t size,
                                  const char *source, struct error *error) {
    struct reader reader = {
        .arena = arena, .error = error, .text = text, .place.source = source, .counts_lines = true};
    return parse(&reader, size);
}

const struct node *document_parse_value(struct arena *arena, const char *text, const char *source,
                                        struct error *error) {
    struct reader reader = {.arena = arena, .error = error, .text = text, .place.source = source};
    return parse(&reader, strlen(text));
}

const struct node *document_read(struct arena *arena, const char *path, struct error *error) {
    size_t size = 0;
    const char *text = file_read(arena, path, DOCUMENT_MAX_BYTES, &size, error);
    return text ? document_parse(arena, text, size, path, error) : NULL;
}
