#include "judge/outliers.h"

#include <stdlib.h>

#include "base/text.h"
#include "judge/host_pairs.h"

static void add_gpu(struct arena *arena, struct inventory *inventory, const char *part) {
    if (part && text_starts_with(part, "gpu") && !inventory_find_gpu(inventory, part))
        LIST_ADD(arena, inventory->gpus,
                 (struct node_gpu){strtol(part + strlen("gpu"), NULL, 10), part});
}

// The GPUs that the cohort's pairs are made of, for placing the blame.
static struct docket blank_docket(struct arena *arena, const struct survey *survey,
                                  const struct cohort *cohort) {
    struct inventory *inventory = NEW(arena, struct inventory);
    for (size_t i = 0; i < survey->pools.count; i++) {
        if (survey->pools.items[i].peer &&
            !isnan(cohort->usual[survey->pools.items[i].metrics.items[0]])) {
            add_gpu(arena, inventory, survey->pools.items[i].part);
            add_gpu(arena, inventory, survey->pools.items[i].peer);
        }
    }
    struct docket docket = {arena, inventory};
    FOR_EACH (gpu, inventory->gpus)
        LIST_ADD(arena, docket.paired, gpu->part);
    return docket;
}

static void doubt_model(const struct cohort *cohort, struct docket *docket) {
    const char *detail = arena_printf(docket->arena, "it is %s, where more nodes are %s",
                                      cohort->title, cohort->may_be_faulty);
    LIST_ADD(docket->arena, docket->charges,
             (struct charge){SEVERITY_WARNING,
                             {0},
                             "is of a lesser model, or shares a fault with its like",
                             detail,
                             "run `assay check` on %s"});
    if (cohort->is_rare)
        docket_omit(docket, "speeds", "its few peers may all share a fault", true);
}

static struct docket *open_dockets(struct arena *arena, const struct survey *survey,
                                   const struct cohort *cohort, struct fleet_verdict *verdict) {
    size_t members = cohort->members.count;
    struct docket blank = blank_docket(arena, survey, cohort),
                  *dockets = NEW_ARRAY(arena, struct docket, members);
    for (size_t i = 0; i < members; i++) {
        size_t node = cohort->members.items[i];
        verdict->nodes[node] =
            (struct node_verdict){survey->fleet->nodes.items[node], cohort->title};
        dockets[i] = blank;
        dockets[i].verdict = &verdict->nodes[node];
    }
    return dockets;
}

static void judge_cohort(struct arena *arena, const struct survey *survey,
                         const struct cohort *cohort, struct fleet_verdict *verdict) {
    size_t members = cohort->members.count;
    struct docket *dockets = open_dockets(arena, survey, cohort, verdict);
    judge_cohort_failures(survey, cohort, dockets);
    judge_cohort_speeds(survey, cohort, dockets);
    judge_cohort_settings(survey, cohort, dockets);
    const char *why = members < LEAST_PEERS
                          ? arena_printf(arena, "too few peers: %zu like node%s, where it takes %d",
                                         members, members == 1 ? "" : "s", LEAST_PEERS)
                          : "it has no speed that enough other nodes have too";
    for (size_t i = 0; i < members; i++) {
        if (!dockets[i].verdict->standings.count)
            docket_omit(&dockets[i], "speeds", why, true);
        if (cohort->may_be_faulty)
            doubt_model(cohort, &dockets[i]);
        docket_close(&dockets[i]);
    }
}

// Where neither end is at fault, it is the way between them.
static void warn_slow_pair(struct arena *arena, const struct fleet *fleet,
                           const struct slow_pair *pair, struct node_verdict *nodes) {
    if (node_verdict_status(&nodes[pair->hosts[0]]) == STATUS_DEFECTIVE ||
        node_verdict_status(&nodes[pair->hosts[1]]) == STATUS_DEFECTIVE)
        return;
    for (size_t end = 0; end < 2; end++) {
        struct node_verdict *node = &nodes[pair->hosts[end]];
        const char *other = nodes[pair->hosts[1 - end]].node;
        struct finding finding = {
            SEVERITY_WARNING, arena_printf(arena, "link to %s", other),
            arena_printf(arena, "The way to %s is slow or fails: %g where %g is usual", other,
                         pair->value, pair->usual),
            "Test the pair again, and check the cables and switches between the two"};
        bool known = false;
        FOR_EACH (earlier, node->findings)
            known |= text_equal(earlier->part, finding.part);
        LIST_ADD(
            arena, finding.evidence,
            (struct evidence){fleet->metrics.list.items[pair->metric], pair->value, pair->usual});
        if (!known)
            LIST_ADD(arena, node->findings, finding);
    }
}

static void note_unjudged(struct arena *arena, const struct survey *survey, text_list *notes) {
    const struct fleet *fleet = survey->fleet;
    size_t rare = 0, unknown = 0, example = 0;
    for (size_t metric = 0; metric < fleet->columns.count; metric++) {
        const struct meaning *meaning = &survey->meanings[metric];
        rare += meaning->role == METRIC_SPEED && !meaning->of_hosts &&
                fleet->columns.items[metric].count < LEAST_PEERS;
        if (meaning->role == METRIC_UNKNOWN && !fleet->columns.items[metric].texts && !unknown++)
            example = metric;
    }
    if (rare && fleet->nodes.count >= LEAST_PEERS)
        LIST_ADD(arena, *notes,
                 arena_printf(arena, "Not judged: %zu speeds that fewer than %d nodes have", rare,
                              LEAST_PEERS));
    if (unknown)
        LIST_ADD(arena, *notes,
                 arena_printf(arena, "Not judged: %zu metrics of unknown meaning, such as %s",
                              unknown, fleet->metrics.list.items[example]));
}

struct fleet_verdict judge_fleet(struct arena *arena, struct fleet *fleet) {
    struct host_pairs pairs = host_pairs_spread(arena, fleet);
    struct fleet_verdict verdict = {NEW_ARRAY(arena, struct node_verdict, fleet->nodes.count),
                                    fleet->nodes.count};
    struct survey survey = survey_fleet(arena, fleet, LEAST_PEERS);
    cohort_list cohorts = cohorts_find(arena, &survey);
    FOR_EACH (cohort, cohorts) {
        if (cohorts.count > 1)
            LIST_ADD(arena, verdict.notes,
                     arena_printf(arena, "Compared only with each other: %zu node%s of %s",
                                  cohort->members.count, cohort->members.count == 1 ? "" : "s",
                                  cohort->title));
        judge_cohort(arena, &survey, cohort, &verdict);
    }
    FOR_EACH (pair, pairs.slow)
        warn_slow_pair(arena, fleet, pair, verdict.nodes);
    FOR_EACH (entry, pairs.unplaced)
        for (size_t node = 0; node < verdict.count; node++)
            LIST_ADD(arena, verdict.nodes[node].not_checked,
                     (struct omission){
                         *entry, "its results name hosts that are no nodes of the file", true});
    note_unjudged(arena, &survey, &verdict.notes);
    return verdict;
}

struct fleet_verdict judge_against_peers(struct arena *arena, const struct fleet *fleet) {
    struct fleet_verdict verdict = {NEW_ARRAY(arena, struct node_verdict, fleet->nodes.count),
                                    fleet->nodes.count};
    struct survey survey = survey_fleet(arena, fleet, 2);
    cohort_list cohorts = cohorts_find(arena, &survey);
    FOR_EACH (cohort, cohorts) {
        struct docket *dockets = open_dockets(arena, &survey, cohort, &verdict);
        judge_cohort_speeds(&survey, cohort, dockets);
        judge_cohort_settings(&survey, cohort, dockets);
        for (size_t i = 0; i < cohort->members.count; i++)
            docket_close(&dockets[i]);
    }
    return verdict;
}

struct fleet_verdict judge_as_one_cohort(struct arena *arena, const struct fleet *fleet) {
    struct fleet_verdict verdict = {NEW_ARRAY(arena, struct node_verdict, fleet->nodes.count),
                                    fleet->nodes.count};
    struct survey survey = survey_fleet(arena, fleet, LEAST_PEERS);
    struct cohort all = cohort_of_all(arena, &survey);
    all.is_named = true;
    judge_cohort(arena, &survey, &all, &verdict);
    return verdict;
}
