#include "base/names.h"

#include <json-c/linkhash.h>
#include <stdint.h>
#include <stdlib.h>

long names_find(const struct names *names, const char *name) {
    void *number = NULL;
    return names->numbers && lh_table_lookup_ex(names->numbers, name, &number)
               ? (long)(intptr_t)number
               : NO_NAME;
}

static void release(void *table) {
    lh_table_free(table);
}

size_t names_add(struct names *names, const char *name) {
    long known = names_find(names, name);
    if (known != NO_NAME)
        return (size_t)known;
    if (!names->numbers) {
        names->numbers = lh_kchar_table_new(16, NULL);
        arena_defer(names->arena, release, names->numbers);
    }
    size_t number = names->list.count;
    LIST_ADD(names->arena, names->list, arena_text(names->arena, name));
    void *value = (void *)number; // NOLINT(performance-no-int-to-ptr): the table holds pointers
    if (!names->numbers || lh_table_insert(names->numbers, names->list.items[number], value) != 0)
        abort();
    return number;
}
