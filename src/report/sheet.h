// A table whose cells are asked for as it is written, and its text forms. Whatever a cell holds
// stays text in each of them.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/arena.h"

enum cell_kind { CELL_BLANK, CELL_MISSING, CELL_TEXT, CELL_TRUTH, CELL_NUMBER, CELL_SHARE };

struct cell {
    enum cell_kind kind;
    const char *text;
    double number;
    bool rounded; // for people
    bool marked;
};

struct sheet {
    text_list headings;
    size_t rows;
    struct cell (*cell)(const void *state, size_t row, size_t column);
    const void *state;
    long digits; // 0 for no rounding
};

static inline struct cell text_cell(const char *text) {
    return (struct cell){text ? CELL_TEXT : CELL_MISSING, text};
}

void markdown_write(FILE *out, const char *text);
void html_write(FILE *out, const char *text);

void sheet_write_markdown(FILE *out, const struct sheet *sheet);
void sheet_write_html(FILE *out, const struct sheet *sheet);
void sheet_write_csv(FILE *out, const struct sheet *sheet);
// An array of objects, keyed by the headings.
void sheet_write_json(FILE *out, const struct sheet *sheet);
// An object on each line, with the first column last.
void sheet_write_json_lines(FILE *out, const struct sheet *sheet);
