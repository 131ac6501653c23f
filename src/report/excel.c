#include "report/excel.h"

#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "judge/series.h"
#include "vendor/xlsxwriter.h"

enum { MOST_COLUMNS = 16384, MOST_CELL_BYTES = 32767 };

struct book {
    struct arena *arena;
    lxw_format *centred, *formats[2][2]; // by share, and by mark
    lxw_worksheet *page;
    size_t cut_cells;
    lxw_error first_error;
};

bool excel_require(size_t columns, struct error *error) {
    return (columns <= MOST_COLUMNS || REFUSE(error,
                                              "a spreadsheet holds %d columns, and this one needs "
                                              "%zu; choose another --output-file-format",
                                              MOST_COLUMNS, columns)) &&
           xlsx_load(error);
}

static void add_formats(struct book *book, lxw_workbook *workbook) {
    for (int kind = 1; kind < 4; kind++) {
        lxw_format *format = book->formats[kind / 2][kind % 2] = xlsx.workbook_add_format(workbook);
        if (kind / 2)
            xlsx.format_set_num_format(format, "0.00%");
        if (kind % 2) {
            xlsx.format_set_font_color(format, 0x9c0006);
            xlsx.format_set_bg_color(format, 0xffc7ce);
        }
    }
    book->centred = xlsx.workbook_add_format(workbook);
    xlsx.format_set_align(book->centred, LXW_ALIGN_CENTER);
    xlsx.format_set_align(book->centred, LXW_ALIGN_VERTICAL_CENTER);
}

static const char *fitted(struct book *book, const char *text) {
    static const char ending[] = " (cut)";
    // The library would pass such a text on as markup.
    if (text_starts_with(text, "<r>"))
        text = arena_printf(book->arena, " %s", text);
    if (strlen(text) <= MOST_CELL_BYTES)
        return text;
    int length = MOST_CELL_BYTES - (int)strlen(ending);
    while (((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    book->cut_cells++;
    return arena_printf(book->arena, "%.*s%s", length, text, ending);
}

static void write_cell(struct book *book, size_t row, size_t column, struct cell cell,
                       lxw_format *format) {
    lxw_error result = LXW_NO_ERROR;
#define PLACE book->page, (uint32_t)row, (uint16_t)column
    if (cell.kind == CELL_TEXT)
        result = xlsx.worksheet_write_string(PLACE, fitted(book, cell.text), format);
    else if (cell.kind == CELL_TRUTH)
        result = xlsx.worksheet_write_boolean(PLACE, cell.number != 0, format);
    else if (cell.kind >= CELL_NUMBER && isfinite(cell.number))
        result = xlsx.worksheet_write_number(PLACE, cell.number, format);
    book->first_error = book->first_error ? book->first_error : result;
}

static bool repeats_above(const struct sheet *sheet, size_t row) {
    return row > 0 && row < sheet->rows &&
           text_equal(sheet->cell(sheet->state, row, 0).text,
                      sheet->cell(sheet->state, row - 1, 0).text);
}

static void write_merged(struct book *book, const struct sheet *sheet, size_t row) {
    if (repeats_above(sheet, row))
        return;
    size_t last = row;
    while (repeats_above(sheet, last + 1))
        last++;
    // With a format it would write the rows below, and this one could no longer be finished.
    if (last > row)
        xlsx.worksheet_merge_range(book->page, (uint32_t)row, 0, (uint32_t)last, 0, "", NULL);
    write_cell(book, row, 0, sheet->cell(sheet->state, row, 0), book->centred);
}

static void write_sheet(struct book *book, const struct excel_sheet *page) {
    const struct sheet *sheet = &page->sheet;
    size_t top = !page->without_headings;
    for (size_t column = 1; top && column < sheet->headings.count; column++)
        write_cell(book, 0, column, text_cell(sheet->headings.items[column]), NULL);
    for (size_t row = 0; row < sheet->rows; row++) {
        if (page->merges_first_column)
            write_merged(book, sheet, row);
        for (size_t column = page->merges_first_column; column < sheet->headings.count; column++) {
            struct cell cell = sheet->cell(sheet->state, row, column);
            if (cell.rounded && sheet->digits)
                cell.number = round_to_show(cell.number, sheet->digits);
            write_cell(book, top + row, column, cell,
                       book->formats[cell.kind == CELL_SHARE][cell.marked]);
        }
    }
}

bool excel_write(struct arena *arena, const char *path, const struct excel_sheet *sheets,
                 size_t count, text_list *warnings, struct error *error) {
    struct draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    lxw_workbook *workbook =
        xlsx.workbook_new_opt(draft.draft_path, &(lxw_workbook_options){.constant_memory = true});
    struct book book = {arena};
    add_formats(&book, workbook);
    bool made = true;
    for (size_t i = 0; made && i < count; i++) {
        book.page = xlsx.workbook_add_worksheet(workbook, sheets[i].name);
        made = book.page != NULL;
        if (made)
            write_sheet(&book, &sheets[i]);
    }
    lxw_error closed = xlsx.workbook_close(workbook);
    if (!made || book.first_error || closed) {
        fclose(draft.file);
        unlink(draft.draft_path);
        return FAIL(error, "cannot write %s: %s", path,
                    made ? xlsx.lxw_strerror(closed ? closed : book.first_error)
                         : "no temporary file could be made");
    }
    if (book.cut_cells)
        LIST_ADD(
            arena, *warnings,
            arena_printf(
                arena,
                "%zu texts were too long for a cell and are cut; the other formats hold them whole",
                book.cut_cells));
    return draft_publish(&draft, error);
}
