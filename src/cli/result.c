// SuperBench's `result` commands.
#include "cli/result.h"

#include "base/file.h"
#include "base/text.h"
#include "report/analysis.h"
#include "report/excel.h"
#include "run/directory.h"

bool require_flag(struct call *call, const void *value, const char *flag) {
    return value || REFUSE(&call->error, "%s is required", flag);
}

struct fleet *read_fleet(struct call *call, const text_list *paths, text_list *warnings) {
    struct fleet *fleet = fleet_new(call->arena);
    if (!require_flag(call, paths->items, "--data-file"))
        return NULL;
    FOR_EACH (path, *paths)
        if (!fleet_read(fleet, *path, &call->error))
            return NULL;
    if (fleet->repeated_node && !warnings) {
        REFUSE(&call->error, "%s", fleet->repeated_node);
        return NULL;
    }
    if (fleet->repeated_node)
        LIST_ADD(call->arena, *warnings,
                 arena_printf(call->arena, "%s; every line is used", fleet->repeated_node));
    return fleet;
}

const char *output_path(struct call *call, const char *name) {
    struct result_flags *flags = call->flags;
    flags->output_dir = directory_make(call->arena, flags->output_dir, &call->error);
    return flags->output_dir ? arena_printf(call->arena, "%s/%s", flags->output_dir, name) : NULL;
}

static void show_warnings(struct call *call, const text_list *warnings) {
    FOR_EACH (warning, *warnings)
        console_note(&call->console, COLOUR_YELLOW, "Warning: %s", *warning);
}

static bool name_file(struct call *call, const struct fleet *fleet, const char *stem,
                      text_list *warnings, struct analysis_file *file) {
    const struct result_flags *flags = call->flags;
    bool excel = text_equal(flags->format, "excel");
    if (excel && !excel_require(fleet->columns.count + 5, &call->error))
        return false;
    *file = (struct analysis_file){
        call->arena,
        output_path(call, arena_printf(call->arena, "%s.%s", stem, excel ? "xlsx" : flags->format)),
        flags->format, flags->digits, warnings};
    return file->path != NULL;
}

static bool read_baseline(struct call *call, json_object **baseline) {
    const char *path = ((const struct result_flags *)call->flags)->baseline_file;
    *baseline = path ? baseline_read(call->arena, path, &call->error) : NULL;
    return !path || *baseline;
}

static int run_diagnosis(struct call *call) {
    const struct result_flags *flags = call->flags;
    struct arena *arena = call->arena;
    struct error *error = &call->error;
    rule_list rules = {0};
    json_object *baseline = NULL;
    if (!require_flag(call, flags->rule_file, "--rule-file") ||
        !rules_read(arena, flags->rule_file, RULES_FOR_DIAGNOSIS, &rules, error) ||
        !read_baseline(call, &baseline))
        return refuse(call);
    const struct fleet *fleet = read_fleet(call, &flags->data_files, NULL);
    text_list warnings = {0};
    struct diagnosis diagnosis;
    struct analysis_file file;
    if (!fleet || !rules_select(arena, &rules, fleet, error) ||
        (!flags->allow_unmatched && !diagnosis_require_matches(fleet, &rules, error)) ||
        !diagnose_fleet(arena, fleet, &rules, baseline, &diagnosis, error) ||
        !name_file(call, fleet, "diagnosis_summary", &warnings, &file) ||
        !write_diagnosis(&file, &diagnosis, flags->output_all, error))
        return refuse(call);
    rules_add_warnings(arena, &rules, &warnings);
    show_warnings(call, &warnings);
    console_note(&call->console, COLOUR_NONE, "%zu of %zu nodes are defective; see %s",
                 diagnosis.defective_count, fleet->nodes.count, file.path);
    return diagnosis.defective_count ? EXIT_DEFECT : EXIT_FIT;
}

static const struct fleet *read_with_summary_rules(struct call *call, const char *flag,
                                                   rule_list *rules, text_list *warnings) {
    const struct result_flags *flags = call->flags;
    if (!require_flag(call, flags->summary_rule_file, flag) ||
        !rules_read(call->arena, flags->summary_rule_file, RULES_FOR_SUMMARY, rules, &call->error))
        return NULL;
    const struct fleet *fleet = read_fleet(call, &flags->data_files, warnings);
    if (!fleet || !rules_select(call->arena, rules, fleet, &call->error))
        return NULL;
    rules_add_warnings(call->arena, rules, warnings);
    return fleet;
}

static int run_summary(struct call *call) {
    rule_list rules = {0};
    text_list warnings = {0};
    summary_rows rows = {0};
    struct analysis_file file;
    const struct fleet *fleet = read_with_summary_rules(call, "--rule-file", &rules, &warnings);
    if (!fleet || !summarise_fleet(call->arena, fleet, &rules, &rows, &call->error) ||
        !name_file(call, fleet, "results-summary", &warnings, &file) ||
        !write_summary(&file, fleet, &rows, &call->error))
        return refuse(call);
    show_warnings(call, &warnings);
    console_note(&call->console, COLOUR_NONE, "Wrote %s", file.path);
    return EXIT_FIT;
}

static int run_generate_baseline(struct call *call) {
    const struct result_flags *flags = call->flags;
    rule_list summary_rules = {0}, diagnosis_rules = {0};
    text_list warnings = {0};
    struct baseline_request request = {NULL, &summary_rules, &diagnosis_rules,
                                       .digits = flags->digits};
    if ((flags->rule_file && !rules_read(call->arena, flags->rule_file, RULES_FOR_DIAGNOSIS,
                                         &diagnosis_rules, &call->error)) ||
        !read_baseline(call, &request.old))
        return refuse(call);
    request.fleet = read_with_summary_rules(call, "--summary-rule-file", &summary_rules, &warnings);
    json_object *baseline =
        request.fleet ? baseline_make(call->arena, &request, &warnings, &call->error) : NULL;
    const char *path = baseline ? output_path(call, "baseline.json") : NULL;
    show_warnings(call, &warnings);
    if (!path || !json_write_file(path, baseline, &call->error))
        return refuse(call);
    console_note(&call->console, COLOUR_NONE, "Wrote %s", path);
    return EXIT_FIT;
}

// clang-format off
#define FLAG_DIGITS(help, usual) \
    {RESULT_FLAG("decimal-place-value", digits), help, usual, .most = 40}
// clang-format on

static const char digits_help[] = "Decimals to show, or significant digits under 1; 0 for all";

static const struct option_spec diagnosis_options[] = {
    FLAG_DATA,
    {RESULT_FLAG("rule-file", rule_file), "The diagnosis rules", .alias = "-r"},
    {RESULT_FLAG("baseline-file", baseline_file), "What `variance` rules compare with",
     .alias = "-b"},
    {RESULT_FLAG("output-all", output_all), "List every node, with its raw values"},
    {RESULT_FLAG("allow-unmatched", allow_unmatched), "Only warn of a rule that selects no metric"},
    {RESULT_FLAG("output-file-format", format), "The kind of file", "excel",
     .choices = CHOICES("excel", "json", "jsonl", "md", "html", "csv")},
    FLAG_DIGITS(digits_help, "2"),
    FLAG_RESULT_DIR,
    {0},
};

static const struct option_spec summary_options[] = {
    FLAG_DATA,
    {RESULT_FLAG("rule-file", summary_rule_file), "The summary rules", .alias = "-r"},
    {RESULT_FLAG("output-file-format", format), "The kind of file", "md",
     .choices = CHOICES("md", "html", "excel", "csv")},
    FLAG_DIGITS(digits_help, "2"),
    FLAG_RESULT_DIR,
    {0},
};

static const struct option_spec baseline_options[] = {
    FLAG_DATA,
    {RESULT_FLAG("summary-rule-file", summary_rule_file), "Rules that select and pool the metrics",
     .alias = "-sr"},
    {RESULT_FLAG("diagnosis-rule-file", rule_file),
     "Rules whose violators are left out of each mean", .alias = "-dr"},
    {RESULT_FLAG("baseline-file", baseline_file), "A baseline whose entries are kept",
     .alias = "-b"},
    FLAG_DIGITS("Decimals to keep; unset, 2, or 6 digits where that would move a value by 0.1%",
                NULL),
    FLAG_RESULT_DIR,
    {0},
};

const struct command diagnosis_command = {
    "result diagnosis", "Hold each node to rules and a baseline", diagnosis_options,
    sizeof(struct result_flags), run_diagnosis};
const struct command summary_command = {"result summary",
                                        "Give statistics of the metrics that rules select",
                                        summary_options, sizeof(struct result_flags), run_summary};
const struct command baseline_command = {"result generate-baseline",
                                         "Make a baseline from a fleet's results", baseline_options,
                                         sizeof(struct result_flags), run_generate_baseline};
