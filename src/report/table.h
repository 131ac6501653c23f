// Rows of text in aligned columns.
#pragma once

#include "base/arena.h"
#include "base/console.h"

enum { TABLE_MOST_COLUMNS = 8 };

struct table_row {
    const char *cells[TABLE_MOST_COLUMNS]; // NULL is empty
    enum colour colour;
};

struct table {
    const char *alignments; // 'l' or 'r' for each column
    LIST(struct table_row) rows;
};

void table_print(FILE *out, const struct table *table);
// The first row is the heading.
void table_print_markdown(FILE *out, const struct table *table);
