#include "report/page.h"

#include <stdlib.h>
#include <time.h>

#include "base/file.h"
#include "base/text.h"
#include "judge/standards.h"
#include "report/fleet.h"

#define EMBED(name, file)                                                                          \
    __asm__(".section .rodata\n" #name ":\n.incbin \"report/page/" file                            \
            "\"\n.byte 0\n.previous\n");                                                           \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_style, "report.css");
EMBED(page_script, "report.js");

static const char page_start[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'; script-src 'unsafe-inline'\">\n"
    "<title>assay report</title>\n<noscript>This report needs JavaScript; verdict.json holds the "
    "same verdict.</noscript>\n";

// Takes over `value`. No "<" is written, so no name can end the script element.
static void write_json(FILE *out, json_object *value) {
    for (const char *text = json_line(value); *text;) {
        size_t plain = strcspn(text, "<");
        fwrite(text, 1, plain, out);
        fputs(text[plain] ? "\\u003c" : "", out);
        text += plain + (text[plain] != 0);
    }
    json_object_put(value);
}

static const char *column_key(struct arena *arena, const char *aspect, const char *part) {
    return arena_printf(arena, "%s/%s", aspect, part ? part : "node");
}

// For each node, [column, change in thousandths, severity] one after another.
static void write_standings(FILE *out, const struct fleet_verdict *verdict, struct names *columns) {
    fputs(",\n\"standings\":[", out);
    for (size_t node = 0; node < verdict->count; node++) {
        struct arena scope = {0};
        fputs(node ? ",\n[" : "[", out);
        FOR_EACH (standing, verdict->nodes[node].standings)
            fprintf(out, "%s%zu,%ld,%u",
                    standing == verdict->nodes[node].standings.items ? "" : ",",
                    names_add(columns, column_key(&scope, standing->aspect, standing->part)),
                    lroundf(fminf(1000 * standing->change, 1e6F)), standing->severity);
        putc(']', out);
        arena_release(&scope);
    }
    fputs("],\n\"columns\":", out);
    write_json(out, json_texts(&columns->list));
}

// Two characters give a value's place between the least and the most; two spaces, none.
static void put_values(struct arena *scope, json_object *json, const struct fleet *fleet,
                       const struct column *column) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    double least = HUGE_VAL, most = -HUGE_VAL;
    for (size_t i = 0; i < column->count; i++) {
        least = column->values[i] < least ? column->values[i] : least;
        most = column->values[i] > most ? column->values[i] : most;
    }
    bool sparse = 4 * column->count < fleet->nodes.count;
    json_object *nodes = sparse ? json_put(json, "nodes", json_object_new_array()) : NULL;
    size_t places = sparse ? column->count : fleet->nodes.count;
    char *codes = memset(NEW_ARRAY(scope, char, 2 * places + 1), ' ', 2 * places);
    for (size_t i = 0; i < column->count; i++) {
        if (sparse)
            json_append(nodes, json_object_new_int64(column->nodes[i]));
        if (isnan(column->values[i]))
            continue;
        double share =
            most > least ? (column->values[i] / 2 - least / 2) / (most / 2 - least / 2) : 0;
        unsigned code = (unsigned)lrint(4095 * share);
        char *place = codes + 2 * (sparse ? i : column->nodes[i]);
        place[0] = digits[code / 64 % 64];
        place[1] = digits[code % 64];
    }
    json_put_number(json, "least", least <= most ? least : 0);
    json_put_number(json, "most", least <= most ? most : 0);
    json_put_text(json, "codes", codes);
}

static void write_metrics(struct arena *arena, FILE *out, const struct fleet *fleet,
                          const struct names *columns) {
    const struct meaning *meanings = fleet_meanings(arena, fleet);
    fputs(",\n\"metrics\":[", out);
    for (size_t metric = 0; metric < fleet->columns.count; metric++) {
        struct arena scope = {0};
        const struct meaning *meaning = &meanings[metric];
        json_object *json = json_object_new_object();
        json_put_text(json, "name", fleet->metrics.list.items[metric]);
        json_put_text(json, "unit", meaning->unit);
        if (meaning->role == METRIC_SPEED || meaning->role == METRIC_TAIL) {
            json_put_integer(json, "better", meaning->lower_is_better ? -1 : 1);
            json_put_integer(
                json, "column",
                names_find(columns, column_key(&scope, standard_for(meaning->resource)->aspect,
                                               meaning->part)));
        }
        put_values(&scope, json, fleet, &fleet->columns.items[metric]);
        fputs(metric ? ",\n" : "", out);
        write_json(out, json);
        arena_release(&scope);
    }
    putc(']', out);
}

bool page_write(const char *path, const struct fleet_verdict *verdict, const struct fleet *fleet,
                struct error *error) {
    struct draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    struct arena scope = {0};
    struct names columns = {&scope};
    fprintf(draft.file,
            "%s<style>\n%s</style>\n<script id=\"data\" "
            "type=\"application/json\">{\"made\":%ld,\"verdict\":",
            page_start, page_style, (long)time(NULL));
    fleet_verdict_write(draft.file, verdict, write_json);
    write_standings(draft.file, verdict, &columns);
    write_metrics(&scope, draft.file, fleet, &columns);
    fprintf(draft.file, "}</script>\n<body>\n<script>\n%s</script>\n</html>\n", page_script);
    arena_release(&scope);
    return draft_publish(&draft, error);
}
