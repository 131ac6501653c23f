#include "report/table.h"

#include <string.h>
#include <sys/param.h>

void table_print(FILE *out, const struct table *table) {
    size_t columns = strlen(table->alignments);
    int widths[TABLE_MOST_COLUMNS] = {0};
    FOR_EACH (row, table->rows)
        for (size_t i = 0; i < columns; i++)
            widths[i] = MAX(widths[i], row->cells[i] ? (int)strlen(row->cells[i]) : 0);
    FOR_EACH (row, table->rows) {
        int owed = 0; // spaces, written only if text follows
        for (size_t i = 0; i < columns; i++) {
            const char *cell = row->cells[i] ? row->cells[i] : "";
            int padding = widths[i] - (int)strlen(cell);
            bool right = table->alignments[i] == 'r';
            owed += right ? padding : 0;
            if (*cell) {
                fprintf(out, "%*s", owed, "");
                console_write(out, row->colour, cell);
                owed = 0;
            }
            owed += (right ? 0 : padding) + 2;
        }
        putc('\n', out);
    }
}

void table_print_markdown(FILE *out, const struct table *table) {
    size_t columns = strlen(table->alignments);
    FOR_EACH (row, table->rows) {
        for (size_t i = 0; i < columns; i++) {
            fputs("| ", out);
            for (const char *text = row->cells[i]; text && *text; text++)
                fprintf(out, *text == '|' ? "\\%c" : "%c", *text);
            putc(' ', out);
        }
        fputs("|\n", out);
        for (size_t i = 0; row == table->rows.items && i < columns; i++)
            fputs(i + 1 < columns ? "|---" : "|---|\n", out);
    }
}
