#include "report/sheet.h"

#include <ctype.h>
#include <math.h>

#include "base/json.h"
#include "base/text.h"
#include "judge/series.h"

void markdown_write(FILE *out, const char *text) {
    for (const char *c = text; *c; c++) {
        bool opens_markup =
            (*c == '<' && (isalpha((unsigned char)c[1]) || (c[1] && strchr("/!?", c[1])))) ||
            (*c == '&' && (isalpha((unsigned char)c[1]) || c[1] == '#')) ||
            (*c == '(' && c > text && c[-1] == ']');
        if (strchr("|*\\`~", *c) || opens_markup ||
            (*c == '_' && (c == text || !isalnum((unsigned char)c[-1]))))
            putc('\\', out);
        putc(iscntrl((unsigned char)*c) ? ' ' : *c, out);
    }
}

void html_write(FILE *out, const char *text) {
    for (; *text; text++) {
        const char *entity = *text == '<'   ? "&lt;"
                             : *text == '>' ? "&gt;"
                             : *text == '&' ? "&amp;"
                             : *text == '"' ? "&quot;"
                                            : NULL;
        if (entity)
            fputs(entity, out);
        else
            putc(*text, out);
    }
}

// The apostrophe keeps a spreadsheet from running the text as a formula.
static void csv_write(FILE *out, const char *text) {
    fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", out);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    putc('"', out);
}

static void json_write(FILE *out, const char *text) {
    json_object *string = json_object_new_string(text);
    fputs(json_line(string), out);
    json_object_put(string);
}

static void write_number(FILE *out, double number) {
    if (number == rint(number) && fabs(number) < 1e15)
        fprintf(out, "%ld", (long)number);
    else
        fputs(isnan(number) ? "nan" : text_of_number(number).text, out);
}

static void write_for_people(FILE *out, const struct sheet *sheet, struct cell cell,
                             void (*write_text)(FILE *, const char *)) {
    double number = cell.kind == CELL_SHARE ? 100 * cell.number : cell.number;
    if (cell.kind == CELL_TEXT)
        write_text(out, cell.text);
    else if (cell.kind == CELL_MISSING)
        fputs("N/A", out);
    else if (cell.kind == CELL_TRUTH)
        fputs(number != 0 ? "True" : "False", out);
    else if (cell.kind != CELL_BLANK)
        write_number(out,
                     cell.rounded && sheet->digits ? round_to_show(number, sheet->digits) : number);
    if (cell.kind == CELL_SHARE)
        putc('%', out);
}

struct syntax {
    void (*write_text)(FILE *out, const char *text);
    const char *start, *between, *end; // of a row
};

enum { HEADING_ROW = -1 };

static void write_row(FILE *out, const struct sheet *sheet, long row, struct syntax syntax) {
    for (size_t column = 0; column < sheet->headings.count; column++) {
        fputs(column ? syntax.between : syntax.start, out);
        write_for_people(out, sheet,
                         row == HEADING_ROW ? text_cell(sheet->headings.items[column])
                                            : sheet->cell(sheet->state, (size_t)row, column),
                         syntax.write_text);
    }
    fputs(syntax.end, out);
}

void sheet_write_markdown(FILE *out, const struct sheet *sheet) {
    for (long row = HEADING_ROW; sheet->rows && row < (long)sheet->rows; row++) {
        write_row(out, sheet, row, (struct syntax){markdown_write, "| ", " | ", " |\n"});
        for (size_t column = 0; row == HEADING_ROW && column <= sheet->headings.count; column++)
            fputs(column < sheet->headings.count ? "| --- " : "|\n", out);
    }
}

void sheet_write_html(FILE *out, const struct sheet *sheet) {
    if (!sheet->rows)
        return;
    write_row(out, sheet, HEADING_ROW,
              (struct syntax){html_write, "<table>\n<thead>\n<tr>\n<th>", "</th>\n<th>",
                              "</th>\n</tr>\n</thead>\n<tbody>\n"});
    for (long row = 0; row < (long)sheet->rows; row++)
        write_row(out, sheet, row,
                  (struct syntax){html_write, "<tr>\n<td>", "</td>\n<td>", "</td>\n</tr>\n"});
    fputs("</tbody>\n</table>\n", out);
}

void sheet_write_csv(FILE *out, const struct sheet *sheet) {
    for (long row = HEADING_ROW; row < (long)sheet->rows; row++)
        write_row(out, sheet, row, (struct syntax){csv_write, "", ",", "\r\n"});
}

static void write_json_value(FILE *out, struct cell cell) {
    if (cell.kind == CELL_TRUTH)
        fputs(cell.number != 0 ? "true" : "false", out);
    else if (cell.kind >= CELL_NUMBER && isfinite(cell.number))
        write_number(out, cell.number);
    else
        json_write(out, cell.kind == CELL_TEXT ? cell.text : "N/A");
}

static void write_objects(FILE *out, const struct sheet *sheet, size_t first_column,
                          struct syntax syntax, const char *between_objects) {
    struct arena scope = {0};
    text_list keys = {0};
    FOR_EACH (heading, sheet->headings)
        LIST_ADD(&scope, keys,
                 arena_printf(&scope, "%s: ",
                              json_line(json_owned(&scope, json_object_new_string(*heading)))));
    for (size_t row = 0; row < sheet->rows; row++) {
        fputs(row ? between_objects : "", out);
        for (size_t i = 0; i < keys.count; i++) {
            size_t column = (first_column + i) % keys.count;
            fputs(i ? syntax.between : syntax.start, out);
            fputs(keys.items[column], out);
            write_json_value(out, sheet->cell(sheet->state, row, column));
        }
        fputs(syntax.end, out);
    }
    arena_release(&scope);
}

void sheet_write_json(FILE *out, const struct sheet *sheet) {
    putc('[', out);
    write_objects(out, sheet, 0,
                  (struct syntax){NULL, "\n    {\n        ", ",\n        ", "\n    }"}, ",");
    fputs(sheet->rows ? "\n]\n" : "]\n", out);
}

void sheet_write_json_lines(FILE *out, const struct sheet *sheet) {
    write_objects(out, sheet, 1, (struct syntax){NULL, "{", ", ", "}\n"}, "");
}
