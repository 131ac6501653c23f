#include "results/verdict.h"
#include "base/text.h"

#include <math.h>
#include <sys/param.h>

enum status node_verdict_status(const struct node_verdict *verdict) {
    enum status status = STATUS_OK;
    FOR_EACH (finding, verdict->findings)
        status = MAX(status, finding->severity == SEVERITY_DEFECT ? STATUS_DEFECTIVE : STATUS_WARN);
    FOR_EACH (omission, verdict->not_checked)
        if (omission->planned)
            status = MAX(status, STATUS_INCOMPLETE);
    return status;
}

enum status verdict_status(const struct node_verdict *nodes, size_t count) {
    enum status worst = STATUS_OK;
    for (size_t i = 0; i < count; i++)
        worst = MAX(worst, node_verdict_status(&nodes[i]));
    return worst;
}

const char *status_name(enum status status) {
    static const char *const names[] = {"ok", "warn", "incomplete", "defective"};
    return names[status];
}

static json_object *finding_to_json(const struct finding *finding) {
    json_object *json = json_object_new_object();
    json_put_text(json, "severity", finding->severity == SEVERITY_DEFECT ? "defect" : "warning");
    json_put_text(json, "part", finding->part);
    json_put_text(json, "summary", finding->summary);
    json_object *all = json_put(json, "evidence", json_object_new_array());
    FOR_EACH (evidence, finding->evidence) {
        json_object *item = json_append(all, json_object_new_object());
        json_put_text(item, "metric", evidence->metric);
        json_put_number(item, "value", evidence->value);
        json_put_number(item, "expected", evidence->expected);
    }
    json_put_text(json, "action", finding->action);
    return json;
}

static json_object *overview_to_json(const struct overview *test) {
    json_object *json = json_object_new_object();
    json_put_text(json, "test", test->test);
    json_put_text(json, "unit", test->unit);
    json_put_integer(json, "count", (long)test->count);
    json_put_number(json, "best", test->best);
    json_put_number(json, "worst", test->worst);
    json_put_text(json, "worst_part", test->worst_part);
    json_put_known(json, "expected", test->expected);
    json_put_known(json, "ceiling", test->ceiling);
    json_put_flag(json, "settled", test->settled);
    return json;
}

json_object *node_verdict_to_json(const struct node_verdict *verdict) {
    json_object *json = json_object_new_object();
    json_put_text(json, "node", verdict->node);
    json_put_text(json, "status", status_name(node_verdict_status(verdict)));
    json_put_text(json, "hardware", verdict->hardware);
    json_object *findings = json_put(json, "findings", json_object_new_array());
    FOR_EACH (finding, verdict->findings)
        json_append(findings, finding_to_json(finding));
    json_object *omissions = json_put(json, "not_checked", json_object_new_array());
    FOR_EACH (omission, verdict->not_checked) {
        json_object *item = json_append(omissions, json_object_new_object());
        json_put_text(item, "what", omission->what);
        json_put_text(item, "why", omission->why);
        json_put_flag(item, "planned", omission->planned);
    }
    json_put(json, "notes", json_texts(&verdict->notes));
    json_object *tests = json_put(json, "tests", json_object_new_array());
    FOR_EACH (test, verdict->tests)
        json_append(tests, overview_to_json(test));
    FOR_EACH (course, verdict->courses) {
        json_object *item = json_append(json_member(json, "courses", json_object_new_array),
                                        json_object_new_object());
        json_put_text(item, "test", course->test);
        json_put_text(item, "unit", course->unit);
        json_put_text(item, "part", course->part);
        json_put_number(item, "seconds", course->seconds);
        json_put(item, "values", json_numbers(&course->values));
    }
    return json;
}

json_object *verdict_to_json(const struct node_verdict *nodes, size_t count) {
    json_object *all = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        json_append(all, node_verdict_to_json(&nodes[i]));
    json_object *json = json_object_new_object();
    json_put_integer(json, "format", VERDICT_FORMAT);
    json_put_text(json, "status", status_name(verdict_status(nodes, count)));
    json_put(json, "nodes", all);
    return json;
}

static const char *text_at(struct arena *arena, const json_object *json, const char *key) {
    const char *text = json_text_at(arena, json, key);
    return text ? text : "";
}

void node_verdict_add_json(struct arena *arena, struct node_verdict *verdict,
                           const json_object *json) {
    static const char *const severities[] = {"", "warning", "defect"};
    FOR_EACH_ITEM (item, json_object_object_get(json, "findings")) {
        struct finding finding = {
            json_choice_at(item, "severity", severities, COUNT_OF(severities)),
            text_at(arena, item, "part"), text_at(arena, item, "summary"),
            text_at(arena, item, "action")};
        FOR_EACH_ITEM (proof, json_object_object_get(item, "evidence"))
            LIST_ADD(arena, finding.evidence,
                     (struct evidence){text_at(arena, proof, "metric"),
                                       json_number_at(proof, "value"),
                                       json_number_at(proof, "expected")});
        bool known = false;
        FOR_EACH (other, verdict->findings)
            known |= text_equal(other->summary, finding.summary);
        if (!known)
            LIST_ADD(arena, verdict->findings, finding);
    }
    FOR_EACH_ITEM (item, json_object_object_get(json, "not_checked"))
        LIST_ADD(arena, verdict->not_checked,
                 (struct omission){text_at(arena, item, "what"), text_at(arena, item, "why"),
                                   json_flag_at(item, "planned")});
    FOR_EACH_ITEM (item, json_object_object_get(json, "courses"))
        LIST_ADD(arena, verdict->courses,
                 (struct course){text_at(arena, item, "test"), text_at(arena, item, "unit"),
                                 text_at(arena, item, "part"), json_number_at(item, "seconds"),
                                 json_numbers_at(arena, item, "values")});
}

json_object *node_verdict_to_file(const struct node_verdict *verdict) {
    json_object *json = verdict_to_json(verdict, 1),
                *standings = json_put(json, "standings", json_object_new_array());
    FOR_EACH (standing, verdict->standings) {
        json_object *item = json_append(standings, json_object_new_object());
        json_put_text(item, "aspect", standing->aspect);
        json_put_text(item, "part", standing->part);
        json_put_number(item, "change", rint(1e4 * (double)standing->change) / 1e4);
        json_put_integer(item, "severity", standing->severity);
    }
    return json;
}

void node_verdict_from_file(struct arena *arena, const json_object *json,
                            struct node_verdict *verdict) {
    const json_object *node = json_item(json_object_object_get(json, "nodes"), 0);
    node_verdict_add_json(arena, verdict, node);
    verdict->hardware = json_text_at(arena, node, "hardware");
    verdict->notes = json_texts_at(arena, node, "notes");
    FOR_EACH_ITEM (item, json_object_object_get(node, "tests"))
        LIST_ADD(arena, verdict->tests,
                 (struct overview){
                     text_at(arena, item, "test"), text_at(arena, item, "unit"),
                     json_text_at(arena, item, "worst_part"),
                     (size_t)json_integer_at(item, "count"), json_number_at(item, "worst"),
                     json_number_at(item, "best"), json_number_at(item, "expected"),
                     json_number_at(item, "ceiling"), .settled = json_flag_at(item, "settled")});
    FOR_EACH_ITEM (item, json_object_object_get(json, "standings"))
        LIST_ADD(
            arena, verdict->standings,
            (struct standing){text_at(arena, item, "aspect"), text_at(arena, item, "part"),
                              (float)json_number_at(item, "change"),
                              (enum severity)MIN((unsigned long)json_integer_at(item, "severity"),
                                                 SEVERITY_DEFECT)});
}
