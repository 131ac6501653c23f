// The node whose driver, firmware, processor or setting is not that of most like nodes.
#include <stdlib.h>

#include "base/text.h"
#include "judge/outliers.h"

static const char prefix[] = "system/";

// Firmware keeps a little memory for itself, and not the same on every node.
static bool alike(const char *one, const char *other) {
    if (strstr(one, " GiB") && strstr(other, " GiB"))
        return fabs(strtod(one, NULL) - strtod(other, NULL)) <= 1 + 0.01 * strtod(one, NULL);
    return text_equal(one, other);
}

static void judge_setting(const struct fleet *fleet, size_t metric, const index_list *members,
                          struct docket *dockets) {
    const char *usual = NULL;
    size_t lead = 0, present = 0, agreeing = 0;
    FOR_EACH (node, *members) { // Boyer and Moore's vote
        const char *text = fleet_text(fleet, metric, *node);
        if (!text)
            continue;
        present++;
        usual = lead ? usual : text;
        lead = alike(usual, text) ? lead + 1 : lead - 1;
    }
    FOR_EACH (node, *members) {
        const char *text = fleet_text(fleet, metric, *node);
        agreeing += text && usual && alike(usual, text);
    }
    for (size_t i = 0; usual && agreeing < present && i < members->count; i++) {
        const char *text = fleet_text(fleet, metric, members->items[i]);
        struct arena *arena = dockets[i].arena;
        const char *name = fleet->metrics.list.items[metric] + strlen(prefix);
        bool has_majority = 2 * agreeing > present;
        if (!text || (has_majority && alike(usual, text)))
            continue;
        struct charge charge = {SEVERITY_WARNING,
                                {0},
                                arena_printf(arena, "has an odd %s", name),
                                has_majority
                                    ? arena_printf(arena, "%s, where %zu of %zu like nodes have %s",
                                                   text, agreeing, present, usual)
                                    : arena_printf(arena, "%s; the like nodes do not agree", text),
                                "bring %s into line with the others"};
        if (has_majority)
            LIST_ADD(arena, dockets[i].charges, charge);
        else
            docket_note(&dockets[i], &charge);
    }
}

void judge_cohort_settings(const struct survey *survey, const struct cohort *cohort,
                           struct docket *dockets) {
    const struct fleet *fleet = survey->fleet;
    for (size_t metric = 0; metric < fleet->columns.count; metric++)
        if (fleet->columns.items[metric].texts &&
            text_starts_with(fleet->metrics.list.items[metric], prefix))
            judge_setting(fleet, metric, &cohort->members, dockets);
}
