// A YAML 1.1 document as a tree whose nodes know where they were written.
#pragma once

#include "base/arena.h"
#include "base/error.h"

enum {
    DOCUMENT_MAX_BYTES = 4 << 20,
    DOCUMENT_MAX_DEPTH = 64,
    DOCUMENT_MAX_NODES = 500000,        // with every alias expanded
    DOCUMENT_MAX_TEXT_BYTES = 32 << 20, // likewise
};

enum node_kind {
    NODE_NULL,
    NODE_BOOLEAN,
    NODE_INTEGER,
    NODE_FLOAT,
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP
};

struct node_entry {
    const struct node *key; // NULL in a list
    const struct node *value;
};

// Aliases share nodes, so a node is never changed once built.
struct node {
    enum node_kind kind;
    const char *text; // a scalar as it was written
    double number;    // the value of a boolean, an integer or a float
    LIST(struct node_entry) entries;
    const char *source; // a file name, or a flag
    int line;           // 0 when the source has no lines
};

const struct node *document_parse(struct arena *arena, const char *text, size_t size,
                                  const char *source, struct error *error);
const struct node *document_read(struct arena *arena, const char *path, struct error *error);
// Parses a value given on a command line, whose errors need no line number.
const struct node *document_parse_value(struct arena *arena, const char *text, const char *source,
                                        struct error *error);
const char *document_to_yaml(struct arena *arena, const struct node *root);

// A scalar typed as YAML types it without quotes. `place` gives it a source and a line.
struct node *node_plain(struct arena *arena, const char *text, const struct node *place);
struct node *node_new(struct arena *arena, enum node_kind kind, const char *text,
                      const struct node *place);
// NULL when `map` is no map, or the key is absent or null.
const struct node *node_get(const struct node *map, const char *key);
// A copy of `map` in which `key` holds `value`.
const struct node *node_with(struct arena *arena, const struct node *map, const struct node *key,
                             const struct node *value);

static inline bool node_is_scalar(const struct node *node) {
    return node->kind < NODE_LIST;
}

// Puts the node's file and line in front of the error.
void node_locate_error(const struct node *node, struct error *error);
#define FAIL_AT(node, error) (node_locate_error(node, error), error_result())
#define REFUSE_AT(node, error, ...) (REFUSE(error, __VA_ARGS__), FAIL_AT(node, error))

// These accept a NULL node, which stands for an absent key.
bool node_expect(const struct node *node, enum node_kind kind, const char *what,
                 struct error *error);
bool node_expect_keys(const struct node *map, const char *what, const char *const *keys,
                      struct error *error);
// Adds a scalar, or each scalar of a list.
bool node_scalars(struct arena *arena, const struct node *node, const char *what, struct node *list,
                  struct error *error);
