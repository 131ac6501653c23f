#include "results/fleet.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"

const char fleet_true[] = "True", fleet_false[] = "False";

static void release(void *resource) {
    struct fleet *fleet = resource;
    FOR_EACH (column, fleet->columns) {
        free(column->nodes);
        free(column->values);
        free(column->texts);
    }
    arena_release(fleet->arena);
}

struct fleet *fleet_new(struct arena *arena) {
    struct fleet *fleet = NEW(arena, struct fleet);
    fleet->arena = fleet->metrics.arena = NEW(arena, struct arena);
    arena_defer(arena, release, fleet);
    return fleet;
}

size_t fleet_add_metric(struct fleet *fleet, const char *name) {
    size_t metric = names_add(&fleet->metrics, name);
    if (metric == fleet->columns.count)
        LIST_ADD(fleet->arena, fleet->columns, (struct column){0});
    return metric;
}

static void *resized(void *array, size_t count, size_t size) {
    void *larger = reallocarray(array, count, size);
    if (!larger)
        abort();
    return larger;
}

void fleet_add_entry(struct fleet *fleet, size_t metric, size_t node, double value,
                     const char *text) {
    struct column *column = &fleet->columns.items[metric];
    bool grows = column->count == column->capacity;
    if (grows) {
        column->capacity += column->capacity / 2 + 1;
        column->nodes = resized(column->nodes, column->capacity, sizeof *column->nodes);
        column->values = resized(column->values, column->capacity, sizeof *column->values);
    }
    if (column->texts ? grows : text != NULL) {
        size_t known = column->texts ? column->count : 0;
        column->texts = resized(column->texts, column->capacity, sizeof *column->texts);
        memset(column->texts + known, 0, (column->capacity - known) * sizeof *column->texts);
    }
    if (text)
        column->texts[column->count] = text;
    column->nodes[column->count] = (uint32_t)node;
    column->values[column->count++] = isfinite(value) ? value : (double)NAN;
}

long column_find(const struct column *column, size_t node, size_t node_count) {
    size_t low = node - MIN(node, node_count - column->count), high = MIN(node + 1, column->count);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (column->nodes[middle] < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low < column->count && column->nodes[low] == node ? (long)low : -1;
}

const char *fleet_text(const struct fleet *fleet, size_t metric, size_t node) {
    const struct column *column = &fleet->columns.items[metric];
    long place = column->texts ? column_find(column, node, fleet->nodes.count) : -1;
    return place < 0 ? NULL : column->texts[place];
}

size_t metric_benchmark_length(const char *name) {
    return strchr(name, '/') ? strcspn(name, "/:") : 0;
}

size_t metric_entry_length(const char *name) {
    return strcspn(name, "/");
}

size_t metric_stem_length(const char *name) {
    const char *slash = strrchr(name, '/'), *colon = strrchr(slash ? slash : name, ':');
    // Under a traffic pattern, a collective's size and quantity follow a colon.
    const char *last_word = colon ? strrchr(colon, '_') : NULL;
    bool is_quantity = text_equal(last_word, "_busbw") || text_equal(last_word, "_algbw") ||
                       text_equal(last_word, "_time");
    return colon && !is_quantity ? (size_t)(colon - name) : strlen(name);
}

bool metric_is_return_code(const char *name) {
    const char *slash = strrchr(name, '/');
    return slash && text_starts_with(slash, "/return_code");
}
