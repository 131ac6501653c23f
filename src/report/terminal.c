#include "report/terminal.h"

#include "base/text.h"
#include "report/table.h"

static const enum colour severity_colours[] = {COLOUR_NONE, COLOUR_YELLOW, COLOUR_RED};
static const char unsettled_note[] = "~ marks a reading that never settled.\n";

static const char *figure(struct arena *arena, double value) {
    return value != 0 ? arena_text(arena, text_of_figure(value).text) : "-";
}

static const char *share_of(struct arena *arena, double value, double ceiling) {
    return ceiling > 0 ? arena_printf(arena, "%.0f%%", 100 * value / ceiling) : "-";
}

void print_labelled(FILE *out, enum colour colour, const char *label, const char *text) {
    console_write(out, colour, label);
    console_write(out, COLOUR_NONE, text);
    putc('\n', out);
}

static void print_tests(struct arena *arena, FILE *out, const struct node_verdict *verdict) {
    bool several = false, settled = true;
    FOR_EACH (test, verdict->tests) {
        several |= test->count > 1;
        settled &= test->settled;
    }
    struct table table = {.alignments = several ? "lrrlrlr" : "lrrlr"};
    LIST_ADD(arena, table.rows,
             (struct table_row){
                 {"Test", "Measured", "Expected", "Unit", "Of ceiling", "Worst part", "Best"},
                 COLOUR_BOLD});
    FOR_EACH (test, verdict->tests)
        LIST_ADD(arena, table.rows,
                 (struct table_row){{test->test,
                                     arena_printf(arena, "%s%s", test->settled ? "" : "~",
                                                  figure(arena, test->worst)),
                                     figure(arena, test->expected), test->unit,
                                     share_of(arena, test->worst, test->ceiling), test->worst_part,
                                     figure(arena, test->best)},
                                    severity_colours[test->severity]});
    putc('\n', out);
    table_print(out, &table);
    if (!settled)
        fputs(unsettled_note, out);
}

void print_status(struct arena *arena, FILE *out, const struct node_verdict *verdict) {
    static const enum colour colours[] = {COLOUR_GREEN, COLOUR_YELLOW, COLOUR_YELLOW, COLOUR_RED};
    enum status status = node_verdict_status(verdict);
    console_write(out, COLOUR_BOLD, arena_printf(arena, "%s: ", verdict->node));
    print_labelled(out, colours[status], status_name(status), "");
}

void print_findings(struct arena *arena, FILE *out, const struct node_verdict *verdict,
                    const char *indent) {
    FOR_EACH (finding, verdict->findings) {
        print_labelled(
            out, severity_colours[finding->severity],
            arena_printf(
                arena,
                finding->severity == SEVERITY_DEFECT ? "%sDefect:  " : "%sWarning: ", indent),
            finding->summary);
        print_labelled(out, COLOUR_BOLD, arena_printf(arena, "%sAction:  ", indent),
                       finding->action);
    }
    FOR_EACH (note, verdict->notes)
        print_labelled(out, COLOUR_NONE, arena_printf(arena, "%sNote: ", indent), *note);
    FOR_EACH (omission, verdict->not_checked)
        print_labelled(out, omission->planned ? COLOUR_YELLOW : COLOUR_NONE,
                       arena_printf(arena, "%sNot checked: ", indent),
                       arena_printf(arena, "%s: %s", omission->what, omission->why));
}

void print_verdict(struct arena *arena, FILE *out, const struct node_verdict *verdict) {
    print_labelled(out, COLOUR_BOLD, arena_printf(arena, "%s: ", verdict->node), verdict->hardware);
    if (verdict->tests.count)
        print_tests(arena, out, verdict);
    if (verdict->findings.count || verdict->notes.count || verdict->not_checked.count)
        putc('\n', out);
    print_findings(arena, out, verdict, "");
    putc('\n', out);
    print_status(arena, out, verdict);
}

void print_readings(struct arena *arena, FILE *out, const struct result *result) {
    struct table table = {.alignments = "lrlrr"};
    bool settled = true;
    LIST_ADD(
        arena, table.rows,
        (struct table_row){{"Metric", "Value", "Unit", "Interval", "Of ceiling"}, COLOUR_BOLD});
    FOR_EACH (reading, result->readings) {
        bool sampled = reading->sample_count > 0, unsettled = sampled && !reading->settled;
        settled &= !unsettled;
        LIST_ADD(
            arena, table.rows,
            (struct table_row){
                {reading->metric, arena_printf(arena, "%s%g", unsettled ? "~" : "", reading->value),
                 reading->unit,
                 sampled ? arena_printf(arena, "+-%.2f%%",
                                        50 * (reading->high - reading->low) / reading->value)
                         : "-",
                 share_of(arena, reading->value, reading->ceiling)}});
    }
    if (result->readings.count)
        table_print(out, &table);
    if (!settled)
        fputs(unsettled_note, out);
}

static const char *how_ranks_run(struct arena *arena, const struct mode *mode) {
    if (mode->kind == MODE_LOCAL)
        return mode->parallel ? "together" : "in turn";
    text_list words = {0};
    ADD_WORDS(arena, &words, mode_names[mode->kind],
              mode->spans_nodes ? pattern_names[mode->pattern.kind] : "on each node");
    for (size_t i = 0; mode->mca && i < mode->mca->entries.count; i++)
        ADD_WORDS(arena, &words, "--mca", mode->mca->entries.items[i].key->text,
                  mode->mca->entries.items[i].value->text);
    return text_join(arena, &words, " ");
}

void print_plan(struct arena *arena, FILE *out, const struct plan *plan) {
    struct table table = {.alignments = "rlll"};
    LIST_ADD(arena, table.rows,
             (struct table_row){{"Step", "Launch", "Ranks run", "Shell line"}, COLOUR_BOLD});
    FOR_EACH_LAUNCH (launch, plan)
        LIST_ADD(arena, table.rows,
                 (struct table_row){
                     {arena_printf(arena, "%td", launch->step - plan->steps.items + 1),
                      launch_title(arena, launch), how_ranks_run(arena, launch->step->mode),
                      launch->exports ? arena_printf(arena, "%s%s", launch->exports, launch->script)
                                      : launch->script}});
    table_print(out, &table);
}
