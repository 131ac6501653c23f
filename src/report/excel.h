// Sheets as an Excel workbook.
#pragma once

#include "base/error.h"
#include "report/sheet.h"

struct excel_sheet {
    const char *name;
    struct sheet sheet;
    bool without_headings;
    bool merges_first_column; // where it repeats
};

// A text too long for a cell is cut, and `warnings` says so.
bool excel_write(struct arena *arena, const char *path, const struct excel_sheet *sheets,
                 size_t count, text_list *warnings, struct error *error);
// Whether a workbook with this many columns can be written.
bool excel_require(size_t columns, struct error *error);
