#include "report/reference.h"

#include "base/text.h"
#include "report/table.h"

static const char *code(struct arena *arena, const char *text, bool markdown) {
    return markdown && text ? arena_printf(arena, "`%s`", text) : text;
}

static void print_table(FILE *out, const struct table *table, bool markdown) {
    (markdown ? table_print_markdown : table_print)(out, table);
}

void print_options(struct arena *arena, FILE *out, const struct option_spec *specs, bool markdown) {
    static const char *const value_forms[] = {"", " N", " X", " TEXT", " N...", " TEXT..."};
    struct table table = {.alignments = "ll"};
    if (markdown)
        LIST_ADD(arena, table.rows, (struct table_row){{"Flag", "Meaning"}});
    for (const struct option_spec *spec = specs; spec && spec->name; spec++) {
        const char *flag = arena_printf(arena, "%s--%s%s%s%s", markdown ? "" : "  ", spec->name,
                                        spec->alias ? ", " : "", spec->alias ? spec->alias : "",
                                        value_forms[spec->type]);
        const char *meaning = spec->help;
        if (spec->choices) {
            text_list choices = text_list_of(spec->choices);
            meaning =
                arena_printf(arena, "%s. Values: %s", meaning, text_join(arena, &choices, ", "));
        }
        if (spec->initial)
            meaning = arena_printf(arena, "%s. Default: %s", meaning,
                                   code(arena, spec->initial, markdown));
        LIST_ADD(arena, table.rows, (struct table_row){{code(arena, flag, markdown), meaning}});
    }
    print_table(out, &table, markdown);
}

void print_benchmark(struct arena *arena, FILE *out, const struct benchmark *benchmark,
                     bool markdown) {
    static const char *const needs[] = {"Needs no GPU", "Uses the first visible GPU",
                                        "Uses every visible GPU"};
    static const char *const directions[] = {"higher", "lower", ""};
    fprintf(out, markdown ? "## %s\n\n" : "=== %s ===\n\n", benchmark->name);
    fprintf(out, "%s. %s.\n\n%s\n\n", benchmark->summary, needs[benchmark->needs],
            benchmark->method);
    if (benchmark->options) {
        print_options(arena, out, benchmark->options, markdown);
        putc('\n', out);
    }
    struct table table = {.alignments = "llll"};
    LIST_ADD(arena, table.rows,
             (struct table_row){{"Metric", "Unit", "Better", "Meaning"}, COLOUR_BOLD});
    for (const struct metric *metric = benchmark->metrics; metric->name; metric++)
        LIST_ADD(arena, table.rows,
                 (struct table_row){{code(arena, metric->name, markdown), metric->unit,
                                     directions[metric->better], metric->summary}});
    print_table(out, &table, markdown);
    putc('\n', out);
}
