#include "judge/outliers.h"

#include <stdlib.h>

#include "base/text.h"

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

static void judge_cohort(struct arena *arena, const struct survey *survey,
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
    judge_cohort_failures(survey, cohort, dockets);
    judge_cohort_speeds(survey, cohort, dockets, &verdict->notes);
    const char *why = members < LEAST_PEERS
                          ? arena_printf(arena, "too few peers: %zu like node%s, where it takes %d",
                                         members, members == 1 ? "" : "s", LEAST_PEERS)
                          : "it has no speed that enough other nodes have too";
    for (size_t i = 0; i < members; i++) {
        if (!dockets[i].verdict->standings.count)
            docket_omit(&dockets[i], "speeds", why, true);
        docket_close(&dockets[i]);
    }
}

struct fleet_verdict judge_fleet(struct arena *arena, const struct fleet *fleet) {
    struct fleet_verdict verdict = {NEW_ARRAY(arena, struct node_verdict, fleet->nodes.count),
                                    fleet->nodes.count};
    struct survey survey = survey_fleet(arena, fleet);
    cohort_list cohorts = cohorts_find(arena, &survey);
    FOR_EACH (cohort, cohorts) {
        if (cohorts.count > 1)
            LIST_ADD(arena, verdict.notes,
                     arena_printf(arena, "Compared only with each other: %zu node%s of %s",
                                  cohort->members.count, cohort->members.count == 1 ? "" : "s",
                                  cohort->title));
        judge_cohort(arena, &survey, cohort, &verdict);
    }
    size_t unjudged = 0;
    for (size_t metric = 0; metric < fleet->columns.count; metric++)
        unjudged += survey.meanings[metric].role == METRIC_SPEED &&
                    fleet->columns.items[metric].count < LEAST_PEERS;
    if (unjudged && fleet->nodes.count >= LEAST_PEERS)
        LIST_ADD(arena, verdict.notes,
                 arena_printf(arena, "Not judged: %zu speeds that fewer than %d nodes have",
                              unjudged, LEAST_PEERS));
    return verdict;
}

struct fleet_verdict judge_as_one_cohort(struct arena *arena, const struct fleet *fleet) {
    struct fleet_verdict verdict = {NEW_ARRAY(arena, struct node_verdict, fleet->nodes.count),
                                    fleet->nodes.count};
    struct survey survey = survey_fleet(arena, fleet);
    struct cohort all = cohort_of_all(arena, &survey);
    judge_cohort(arena, &survey, &all, &verdict);
    return verdict;
}
