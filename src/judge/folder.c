#include "judge/folder.h"

#include "base/file.h"
#include "base/text.h"
#include "judge/judge.h"
#include "results/files.h"
#include "run/node_files.h"

enum { MOST_FILE_BYTES = 4 << 20 };

json_object *folder_read(struct arena *arena, const char *folder, const char *name) {
    struct error ignored;
    const char *text = file_read_text(arena, arena_printf(arena, "%s/%s", folder, name),
                                      MOST_FILE_BYTES, &ignored);
    return text ? json_owned(arena, json_tokener_parse(text)) : NULL;
}

static bool read_verdict(struct arena *arena, const char *folder, const char *run,
                         struct node_verdict *verdict) {
    struct arena scope = {0};
    const json_object *json = folder_read(&scope, folder, "verdict.json");
    const char *its_run = json_text_at(&scope, json, "run");
    bool is_ours = its_run && text_starts_with(its_run, run) &&
                   json_has(json_item(json_object_object_get(json, "nodes"), 0), "status");
    if (is_ours)
        node_verdict_from_file(arena, json, verdict);
    arena_release(&scope);
    return is_ours;
}

void verdict_keep_findings(struct arena *arena, const struct node_verdict *earlier,
                           struct node_verdict *verdict) {
    size_t own = verdict->findings.count;
    FOR_EACH (finding, earlier->findings) {
        bool is_covered = false;
        for (size_t i = 0; i < own; i++)
            is_covered |= text_equal(verdict->findings.items[i].part, finding->part) &&
                          verdict->findings.items[i].severity >= finding->severity;
        if (!is_covered)
            LIST_ADD(arena, verdict->findings, *finding);
    }
}

static void take_result(void *context, json_object *json) {
    struct docket *docket = context;
    struct arena scope = {0};
    struct result result = {json_text_at(docket->arena, json, "name")};
    result_from_file(&scope, json, &result);
    if (result.name && result_outcome(&result) >= OUTCOME_HUNG) {
        result = (struct result){result.name};
        result_from_file(docket->arena, json, &result);
        judge_grave_problems(docket, &result);
    }
    arena_release(&scope);
}

static void add_from_results(struct arena *arena, const char *folder, const char *run,
                             struct node_verdict *verdict) {
    struct node_verdict shown = {0};
    struct docket docket = {arena, NEW(arena, struct inventory), .verdict = &shown};
    node_files_visit(folder, run, take_result, &docket);
    docket_close(&docket);
    verdict_keep_findings(arena, &shown, verdict);
}

bool folder_verdict(struct arena *arena, const char *folder, const char *run,
                    struct node_verdict *verdict) {
    const char *second_folder = arena_printf(arena, "%s/second", folder);
    struct node_verdict second = {0}, defects = {0};
    bool is_there = read_verdict(arena, folder, run, verdict);
    if (!is_there)
        add_from_results(arena, folder, run, verdict);
    if (!read_verdict(arena, second_folder, run, &second))
        add_from_results(arena, second_folder, run, &second);
    FOR_EACH (finding, second.findings)
        if (finding->severity == SEVERITY_DEFECT)
            LIST_ADD(arena, defects.findings, *finding);
    verdict_keep_findings(arena, &defects, verdict);
    return is_there;
}

void folder_findings(struct arena *arena, const char *folder, const char *run,
                     struct node_verdict *verdict) {
    struct node_verdict earlier = {0};
    if (folder_verdict(arena, folder, run, &earlier))
        add_from_results(arena, folder, run, &earlier);
    verdict_keep_findings(arena, &earlier, verdict);
}

json_object *folder_for_resuming(struct arena *arena, const char *folder, const char *run) {
    struct node_verdict found = {""};
    json_object *earlier = node_files_of_run(arena, folder, run);
    folder_findings(arena, folder, run, &found);
    json_put(earlier, "verdict", node_verdict_to_json(&found));
    return earlier;
}
