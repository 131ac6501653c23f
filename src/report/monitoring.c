#include "report/monitoring.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"

static const char *gravest_text(struct arena *arena, const struct node_verdict *verdict) {
    enum status status = node_verdict_status(verdict);
    if (status == STATUS_DEFECTIVE || status == STATUS_WARN)
        return verdict->findings.items->summary;
    text_list unseen = {0};
    FOR_EACH (omission, verdict->not_checked) {
        if (omission->planned)
            return arena_printf(arena, "Not checked: %s: %s", omission->what, omission->why);
        LIST_ADD(arena, unseen, omission->what);
    }
    return unseen.count ? arena_printf(arena, "No fault found; not checked: %s",
                                       text_join(arena, &unseen, "; "))
                        : "No fault found";
}

const char *verdict_headline(struct arena *arena, const struct node_verdict *verdict,
                             size_t width) {
    const char *more = verdict->findings.count > 1
                           ? arena_printf(arena, " (+%zu more)", verdict->findings.count - 1)
                           : "";
    char *text = arena_text(arena, gravest_text(arena, verdict));
    // Nagios starts its figures at a bar, and Slurm takes quotes for its own.
    for (char *c = text; *c; c++)
        *c = (char)(*c == '|' ? '/' : *c == '"' ? '\'' : isascii(*c) && isprint(*c) ? *c : '?');
    size_t room = width - strlen(more);
    return strlen(text) <= room ? arena_printf(arena, "%s%s", text, more)
                                : arena_printf(arena, "%.*s...%s", (int)room - 3, text, more);
}

struct exposition {
    FILE *out;
    const char *command;
    const char *name, *help;
    bool described;
};

static void begin(struct exposition *exposition, const char *name, const char *help) {
    *exposition = (struct exposition){exposition->out, exposition->command, name, help};
}

// `labels` holds names and values in turn; a NULL value is left out, and a NULL name ends them.
static void put(struct exposition *exposition, double value, const char *const *labels) {
    FILE *out = exposition->out;
    const char *name = exposition->name;
    if (!exposition->described)
        fprintf(out, "# HELP assay_%s %s.\n# TYPE assay_%s %s\n", name, exposition->help, name,
                strstr(name, "_total") ? "counter" : "gauge");
    exposition->described = true;
    fprintf(out, "assay_%s{command=\"%s\"", name, exposition->command);
    for (; *labels; labels += 2) {
        if (!labels[1])
            continue;
        fprintf(out, ",%s=\"", labels[0]);
        for (const char *c = labels[1]; *c; c++)
            fprintf(out, *c == '"' || *c == '\\' ? "\\%c" : "%c",
                    isascii(*c) && isprint(*c) ? *c : '?');
        putc('"', out);
    }
    fprintf(out, "} %.15g\n", value);
}

#define PUT(exposition, value, ...) put(exposition, value, (const char *const[]){__VA_ARGS__, NULL})

static void put_verdict(struct arena *arena, struct exposition *exposition,
                        const struct node_verdict *verdict) {
    begin(exposition, "last_run_timestamp_seconds", "When this verdict was given");
    PUT(exposition, (double)time(NULL), NULL);
    begin(exposition, "status", "1 for the node's status");
    for (enum status status = STATUS_OK; status <= STATUS_DEFECTIVE; status++)
        PUT(exposition, status == node_verdict_status(verdict), "status", status_name(status));
    begin(exposition, "not_checked", "Things that could not be looked at");
    PUT(exposition, (double)verdict->not_checked.count, NULL);
    begin(exposition, "findings", "Findings against a part");
    for (enum severity severity = SEVERITY_WARNING; severity <= SEVERITY_DEFECT; severity++) {
        json_object *counts = json_owned(arena, json_object_new_object());
        FOR_EACH (finding, verdict->findings)
            if (finding->severity == severity)
                json_put_integer(counts, finding->part, json_integer_at(counts, finding->part) + 1);
        FOR_EACH_MEMBER (part, count, counts)
            PUT(exposition, json_object_get_double(count), "part", part, "severity",
                severity == SEVERITY_DEFECT ? "defect" : "warning");
    }
    begin(exposition, "test_ratio", "The worst part's reading over what is expected of it");
    FOR_EACH (test, verdict->tests)
        if (test->expected > 0)
            PUT(exposition, test->worst / test->expected, "test", test->test);
}

static void put_parts(struct arena *arena, struct exposition *exposition,
                      const json_object *parts) {
    static const char *const figures[][3] = {
        {"temperature", "gpu_temperature_celsius", "The GPU's temperature"},
        {"power", "gpu_power_watts", "What it draws"},
        {"power_limit", "gpu_power_limit_watts", "The limit in force"},
        {"corrected_ecc", "gpu_corrected_errors_total", "ECC errors corrected since its reset"},
        {"uncorrected_ecc", "gpu_uncorrected_errors_total",
         "ECC errors not corrected since its reset"},
        {"pcie_replays", "gpu_pcie_replays_total", "Packets that its link sent again"},
        {"peer_links", "gpu_nvlinks_up", "Its working NVLinks"},
        {"link_downed", "rdma_link_downs_total", "Times that the port's link failed"},
    };
#define PART_LABELS                                                                                \
    "part", json_text_at(arena, facts, "part"), "device", name, "uuid",                            \
        json_text_at(arena, facts, "identifier")
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        begin(exposition, figures[i][1], figures[i][2]);
        FOR_EACH_MEMBER (name, facts, parts)
            if (json_has(facts, figures[i][0]))
                PUT(exposition, json_number_at(facts, figures[i][0]), PART_LABELS);
    }
    begin(exposition, "xid_events",
          "Xid and SXid events in the stretch of the kernel log that was read");
    FOR_EACH_MEMBER (name, facts, parts)
        FOR_EACH_MEMBER (code, event,
                         json_object_object_get(facts, json_has(facts, "sxids") ? "sxids" : "xids"))
            PUT(exposition, json_number_at(event, "count"), PART_LABELS, "code", code);
}

bool prometheus_write(const char *path, const char *command, const struct node_verdict *verdict,
                      const json_object *snapshot, struct error *error) {
    struct draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    struct arena scope = {0};
    struct exposition exposition = {draft.file, command};
    put_verdict(&scope, &exposition, verdict);
    put_parts(&scope, &exposition, json_object_object_get(snapshot, "parts"));
    arena_release(&scope);
    return draft_publish(&draft, error);
}
