#include <yaml.h>

#include "base/document.h"
#include "base/text.h"

static int add_scalar(struct arena *arena, yaml_document_t *document, const struct node *node) {
    const char *text = node->kind == NODE_NULL      ? "null"
                       : node->kind == NODE_BOOLEAN ? (node->number != 0 ? "true" : "false")
                                                    : node->text;
    bool changes_type_unquoted = node_plain(arena, text, node)->kind != node->kind;
    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)text, -1,
                                    changes_type_unquoted ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                                          : YAML_ANY_SCALAR_STYLE);
}

static int add_node(struct arena *arena, yaml_document_t *document, const struct node *node) {
    if (node_is_scalar(node))
        return add_scalar(arena, document, node);
    int id = node->kind == NODE_MAP
                 ? yaml_document_add_mapping(document, NULL, YAML_BLOCK_MAPPING_STYLE)
                 : yaml_document_add_sequence(document, NULL, YAML_BLOCK_SEQUENCE_STYLE);
    FOR_EACH (entry, node->entries) {
        int value = add_node(arena, document, entry->value);
        if (entry->key)
            yaml_document_append_mapping_pair(document, id, add_node(arena, document, entry->key),
                                              value);
        else
            yaml_document_append_sequence_item(document, id, value);
    }
    return id;
}

const char *document_to_yaml(struct arena *arena, const struct node *root) {
    yaml_document_t document;
    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_node(arena, &document, root);

    struct text_stream stream;
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output_file(&emitter, text_stream_open(&stream));
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_delete(&emitter);
    return text_stream_close(&stream, arena);
}
