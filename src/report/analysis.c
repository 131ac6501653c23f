#include "report/analysis.h"

#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "report/excel.h"

static struct cell raw_cell(const struct fleet *fleet, size_t metric, size_t node) {
    double value = fleet_value(fleet, metric, node);
    if (!isnan(value))
        return (struct cell){CELL_NUMBER, .number = value};
    const char *text = fleet_text(fleet, metric, node);
    return text == fleet_true || text == fleet_false
               ? (struct cell){CELL_TRUTH, .number = text == fleet_true}
               : text_cell(text);
}

static struct cell raw_data_cell(const void *state, size_t row, size_t column) {
    const struct fleet *fleet = state;
    return column ? raw_cell(fleet, column - 1, row) : text_cell(fleet->nodes.items[row]);
}

static bool write_workbook(const struct analysis_file *file, const struct fleet *fleet,
                           struct excel_sheet second, struct error *error) {
    struct excel_sheet sheets[] = {{"Raw Data", {.rows = fleet->nodes.count, raw_data_cell, fleet}},
                                   second};
    LIST_ADD(file->arena, sheets[0].sheet.headings, "");
    FOR_EACH (name, fleet->metrics.list)
        LIST_ADD(file->arena, sheets[0].sheet.headings, *name);
    return excel_write(file->arena, file->path, sheets, COUNT_OF(sheets), file->warnings, error);
}

enum leading_column { INDEX, ACCEPT, ISSUE_COUNT, CATEGORY, DETAILS, LEADING_COLUMNS };

struct diagnosis_table {
    const struct diagnosis *diagnosis;
    bool all_nodes;
    index_list nodes, leading, metrics;
};

static struct cell leading_cell(const struct diagnosis *diagnosis, size_t node,
                                enum leading_column column) {
    const struct node_diagnosis *own = &diagnosis->nodes[node];
    if (column == ACCEPT)
        return (struct cell){CELL_TRUTH, .number = !own->defective};
    if (column == ISSUE_COUNT)
        return (struct cell){CELL_NUMBER, .number = (double)own->issue_count};
    return text_cell(column == INDEX      ? diagnosis->fleet->nodes.items[node]
                     : column == CATEGORY ? own->category
                                          : own->details);
}

static struct cell diagnosis_cell(const void *state, size_t row, size_t column) {
    const struct diagnosis_table *table = state;
    const struct diagnosis *diagnosis = table->diagnosis;
    size_t node = table->nodes.items[row];
    if (column < table->leading.count)
        return leading_cell(diagnosis, node, (enum leading_column)table->leading.items[column]);
    size_t metric = table->metrics.items[column - table->leading.count];
    const struct rule *rule = diagnosis->metrics[metric].tested_by;
    struct cell cell = raw_cell(diagnosis->fleet, metric, node);
    if (!table->all_nodes) {
        cell.number = diagnosis_argument(diagnosis, metric, node);
        cell.kind = isnan(cell.number)                ? CELL_MISSING
                    : rule->function == RULE_VARIANCE ? CELL_SHARE
                                                      : CELL_NUMBER;
    }
    cell.rounded = rule && rule->function != RULE_FAILURE_CHECK;
    cell.marked = diagnosis_violates(diagnosis, metric, node);
    return cell;
}

static int by_findings_falling(const void *a, const void *b, void *diagnosis) {
    const struct node_diagnosis *nodes = ((const struct diagnosis *)diagnosis)->nodes;
    const struct node_diagnosis *first = &nodes[*(const size_t *)a],
                                *second = &nodes[*(const size_t *)b];
    int order = strcmp(second->category, first->category);
    order = order ? order : strcmp(second->details, first->details);
    return order ? order : (first > second) - (first < second);
}

static int by_metric_name(const void *a, const void *b, void *fleet) {
    const char **names = ((const struct fleet *)fleet)->metrics.list.items;
    return strcmp(names[*(const size_t *)a], names[*(const size_t *)b]);
}

static struct sheet lay_out(struct arena *arena, struct diagnosis_table *table, bool json_keys) {
    static const char *const headings[2][LEADING_COLUMNS] = {
        {"index", "Accept", "Number Of Issues", "Category", "Defective Details"},
        {"index", "diagnosis/accept", "diagnosis/issue_num", "diagnosis/category",
         "diagnosis/issue_details"}};
    const struct diagnosis *diagnosis = table->diagnosis;
    const struct fleet *fleet = diagnosis->fleet;
    for (size_t node = 0; node < fleet->nodes.count; node++)
        if (table->all_nodes || diagnosis->nodes[node].defective)
            LIST_ADD(arena, table->nodes, node);
    for (size_t metric = 0; metric < fleet->columns.count; metric++)
        if (table->all_nodes || diagnosis->metrics[metric].selected)
            LIST_ADD(arena, table->metrics, metric);
    if (!table->all_nodes && table->nodes.count)
        qsort_r(table->nodes.items, table->nodes.count, sizeof(size_t), by_findings_falling,
                (void *)diagnosis);
    if (!table->all_nodes && table->metrics.count)
        qsort_r(table->metrics.items, table->metrics.count, sizeof(size_t), by_metric_name,
                (void *)fleet);
    struct sheet sheet = {.rows = table->nodes.count, diagnosis_cell, table};
    for (size_t column = 0; column < LEADING_COLUMNS; column++) {
        if (table->all_nodes || (column != ACCEPT && column != ISSUE_COUNT)) {
            LIST_ADD(arena, table->leading, column);
            LIST_ADD(arena, sheet.headings, headings[json_keys][column]);
        }
    }
    FOR_EACH (metric, table->metrics)
        LIST_ADD(arena, sheet.headings, fleet->metrics.list.items[*metric]);
    return sheet;
}

static void write_sheet(FILE *out, const struct sheet *sheet, const char *format) {
    static const struct {
        const char *format;
        void (*write)(FILE *out, const struct sheet *sheet);
    } writers[] = {{"json", sheet_write_json},
                   {"jsonl", sheet_write_json_lines},
                   {"md", sheet_write_markdown},
                   {"html", sheet_write_html},
                   {"csv", sheet_write_csv}};
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (text_equal(writers[i].format, format))
            writers[i].write(out, sheet);
}

bool write_diagnosis(const struct analysis_file *file, const struct diagnosis *diagnosis,
                     bool all_nodes, struct error *error) {
    struct diagnosis_table table = {diagnosis, all_nodes};
    struct sheet sheet = lay_out(file->arena, &table, text_equal(file->format, "json"));
    if (text_equal(file->format, "excel"))
        return write_workbook(file, diagnosis->fleet, (struct excel_sheet){"Not Accept", sheet},
                              error);
    sheet.digits = file->digits;
    struct draft draft;
    if (!draft_open(&draft, file->path, error))
        return false;
    write_sheet(draft.file, &sheet, file->format);
    return draft_publish(&draft, error);
}

static struct cell summary_cell(const void *state, size_t row, size_t column) {
    const struct summary_row *own = (const struct summary_row *)state + row;
    if (column % 2 && !own->metric)
        return (struct cell){CELL_BLANK};
    const char *texts[] = {own->category, own->metric, own->statistic};
    return column < COUNT_OF(texts)
               ? text_cell(texts[column])
               : (struct cell){CELL_NUMBER, .number = own->value, .rounded = true};
}

static struct cell section_cell(const void *state, size_t row, size_t column) {
    return summary_cell(state, row, column + 1);
}

static void write_sections(FILE *out, const struct analysis_file *file, const summary_rows *rows) {
    struct sheet sheet = {
        text_list_of((const char *const[]){"metric", "statistics", "values", NULL}),
        .cell = section_cell, .digits = file->digits};
    bool markdown = text_equal(file->format, "md");
    for (size_t first = 0; first < rows->count; first += sheet.rows) {
        const char *category = rows->items[first].category;
        sheet.state = &rows->items[first];
        for (sheet.rows = 1; first + sheet.rows < rows->count &&
                             text_equal(rows->items[first + sheet.rows].category, category);)
            sheet.rows++;
        fputs(markdown ? "## " : "<h2>", out);
        (markdown ? markdown_write : html_write)(out, category);
        fputs(markdown ? "\n" : "</h2>\n", out);
        write_sheet(out, &sheet, file->format);
        fputs(markdown ? "\n" : "", out);
    }
}

bool write_summary(const struct analysis_file *file, const struct fleet *fleet,
                   const summary_rows *rows, struct error *error) {
    struct sheet whole = {
        text_list_of((const char *const[]){"category", "metric", "statistics", "values", NULL}),
        rows->count, summary_cell, rows->items, file->digits};
    if (text_equal(file->format, "excel"))
        return write_workbook(file, fleet, (struct excel_sheet){"Summary", whole, true, true},
                              error);
    struct draft draft;
    if (!draft_open(&draft, file->path, error))
        return false;
    if (text_equal(file->format, "csv"))
        sheet_write_csv(draft.file, &whole);
    else
        write_sections(draft.file, file, rows);
    return draft_publish(&draft, error);
}
