#include "judge/cluster.h"

#include "base/text.h"
#include "judge/standards.h"

static bool is_about_speed(const struct finding *finding) {
    return finding->evidence.count && !text_starts_with(finding->evidence.items->metric, "health/");
}

static bool is_news(const struct finding *finding, const struct node_verdict *own) {
    FOR_EACH (known, own->findings)
        if (is_about_speed(finding) && is_about_speed(known) &&
            text_equal(known->part, finding->part) && known->severity >= finding->severity)
            return false;
    return true;
}

static void doubt_aspect(struct arena *arena, const struct fleet *fleet,
                         const struct meaning *meanings, const char *aspect,
                         struct doubts *doubts) {
    for (size_t metric = 0; metric < fleet->columns.count; metric++) {
        const struct standard *standard = standard_for(meanings[metric].resource);
        if (meanings[metric].role != METRIC_SPEED || !text_equal(standard->aspect, aspect))
            continue;
        const char *name = fleet->metrics.list.items[metric];
        LIST_ADD(arena, doubts->entries,
                 arena_printf(arena, "%.*s", (int)metric_entry_length(name), name));
        doubts->rest_on_host |= standard->rests_on_host;
    }
}

struct doubts cluster_doubts(struct arena *arena, const struct fleet *fleet,
                             const struct fleet_verdict *own) {
    struct arena scope = {0};
    struct fleet_verdict peers = judge_against_peers(&scope, fleet);
    struct doubts doubts = {0};
    text_list aspects = {0};
    for (size_t node = 0; node < peers.count; node++) {
        bool doubted = false;
        FOR_EACH (finding, peers.nodes[node].findings)
            doubted |= is_about_speed(finding) && is_news(finding, &own->nodes[node]);
        if (doubted)
            LIST_ADD(arena, doubts.nodes, node);
        FOR_EACH (standing, peers.nodes[node].standings)
            if (doubted && standing->severity && !text_list_has(&aspects, standing->aspect))
                LIST_ADD(&scope, aspects, standing->aspect);
    }
    const struct meaning *meanings = fleet_meanings(&scope, fleet);
    FOR_EACH (aspect, aspects)
        doubt_aspect(arena, fleet, meanings, *aspect, &doubts);
    text_list_sort_distinct(&doubts.entries);
    arena_release(&scope);
    return doubts;
}

void cluster_take_second(struct arena *arena, struct fleet *fleet, const index_list *nodes,
                         json_object *const *summaries) {
    const struct meaning *meanings = fleet_meanings(arena, fleet);
    FOR_EACH (node, *nodes) {
        FOR_EACH_MEMBER (name, value, summaries[node - nodes->items]) {
            long metric = names_find(&fleet->metrics, name);
            if (metric == NO_NAME || meanings[metric].role != METRIC_SPEED ||
                !(json_object_get_double(value) > 0))
                continue;
            struct column *column = &fleet->columns.items[metric];
            long place = column_find(column, *node, fleet->nodes.count);
            if (place >= 0)
                column->values[place] = (meanings[metric].lower_is_better ? fmin : fmax)(
                    column->values[place], json_object_get_double(value));
        }
    }
}

static void join(struct arena *arena, const struct node_verdict *peers, const char *why_unconfirmed,
                 struct node_verdict *own) {
    struct docket docket = {arena, .verdict = own};
    struct node_verdict before = *own;
    FOR_EACH (finding, peers->findings) {
        if (is_about_speed(finding) && why_unconfirmed && is_news(finding, &before))
            docket_omit(&docket, "a second reading",
                        arena_printf(arena, "%s; but %s", finding->summary, why_unconfirmed), true);
        else if (is_news(finding, &before))
            LIST_ADD(arena, own->findings, *finding);
    }
    FOR_EACH (standing, peers->standings) {
        struct standing judged = *standing;
        judged.severity = why_unconfirmed ? SEVERITY_NONE : judged.severity;
        docket_rank(&docket, judged);
    }
    FOR_EACH (note, peers->notes)
        LIST_ADD(arena, own->notes, *note);
    omission_list left = {0};
    FOR_EACH (omission, own->not_checked) // its peers are what it lacked
        if (omission->planned || !peers->standings.count ||
            !text_starts_with(omission->what, "speeds from"))
            LIST_ADD(arena, left, *omission);
    own->not_checked = left;
}

void cluster_judge(struct arena *arena, const struct fleet *fleet,
                   const char *const *why_unconfirmed, struct fleet_verdict *own) {
    struct fleet_verdict peers = judge_against_peers(arena, fleet);
    for (size_t node = 0; node < own->count; node++)
        join(arena, &peers.nodes[node], why_unconfirmed[node], &own->nodes[node]);
}
