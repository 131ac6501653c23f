#include "report/formats.h"

#include "base/document.h"
#include "base/text.h"
#include "report/table.h"

const char *const format_names[] = {"json", "jsonc", "yaml", "yamlc", "table", "tsv", "none", NULL};

static const char *cell_of(json_object *value) {
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value)
                                                        : json_line(value);
}

static const struct node *node_of(struct arena *arena, json_object *value) {
    static const struct node nowhere = {0};
    bool is_map = json_object_is_type(value, json_type_object);
    if (json_object_is_type(value, json_type_string))
        return node_new(arena, NODE_TEXT, cell_of(value), &nowhere);
    if (!is_map && !json_object_is_type(value, json_type_array))
        return node_plain(arena, cell_of(value), &nowhere);
    struct node *node = node_new(arena, is_map ? NODE_MAP : NODE_LIST, NULL, &nowhere);
    if (is_map) {
        json_object_object_foreach (value, key, member)
            LIST_ADD(arena, node->entries,
                     (struct node_entry){node_new(arena, NODE_TEXT, key, &nowhere),
                                         node_of(arena, member)});
    }
    FOR_EACH_ITEM (item, value)
        LIST_ADD(arena, node->entries, (struct node_entry){.value = node_of(arena, item)});
    return node;
}

// A row for each member or item; what is nested deeper stays JSON.
static void print_rows(struct arena *arena, FILE *out, json_object *value, bool tabbed) {
    struct table table = {.alignments = "ll"};
    if (json_object_is_type(value, json_type_object)) {
        json_object_object_foreach (value, key, member)
            LIST_ADD(arena, table.rows, (struct table_row){{key, cell_of(member)}});
    }
    FOR_EACH_ITEM (item, value)
        LIST_ADD(arena, table.rows, (struct table_row){{cell_of(item)}});
    if (!tabbed) {
        table_print(out, &table);
        return;
    }
    FOR_EACH (row, table.rows) {
        console_write(out, COLOUR_NONE, row->cells[0]);
        if (row->cells[1]) {
            putc('\t', out);
            console_write(out, COLOUR_NONE, row->cells[1]);
        }
        putc('\n', out);
    }
}

void print_formatted(struct arena *arena, FILE *out, json_object *value, const char *format) {
    if (text_starts_with(format, "json"))
        fprintf(out, "%s\n", json_indented(value));
    else if (text_starts_with(format, "yaml"))
        fputs(document_to_yaml(arena, node_of(arena, value)), out);
    else if (!text_equal(format, "none"))
        print_rows(arena, out, value, text_equal(format, "tsv"));
}
