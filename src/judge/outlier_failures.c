// What a node failed at, or never ran, where its peers have results.
#include "base/text.h"
#include "judge/outliers.h"
#include "judge/series.h"

// One node's results of one benchmark[:annotation].
struct account {
    size_t codes, failed, untested, figures, missing;
    size_t first_failed, first_untested, first_missing; // metrics
    size_t void_speeds, first_void;                     // 0 or -1, where the peers have no better
};

struct auditor {
    const struct survey *survey;
    const struct cohort *cohort;
    struct docket *dockets;
    struct account *accounts;
};

// SuperBench's codes for a bad argument, an absent program or device, and an unsupported GPU.
static bool means_untested(double code) {
    return code == 1 || code == 2 || code == 10 || code == 30 || code == 31 || code == 34 ||
           code == 35;
}

static void accuse(const struct auditor *auditor, size_t member, size_t metric, const char *part,
                   double expected) {
    const struct fleet *fleet = auditor->survey->fleet;
    struct docket *docket = &auditor->dockets[member];
    const char *name = fleet->metrics.list.items[metric];
    double value = fleet_value(fleet, metric, auditor->cohort->members.items[member]);
    bool counts_errors = auditor->survey->meanings[metric].role == METRIC_ERROR_COUNT;
    LIST_ADD(docket->arena, docket->charges,
             (struct charge){SEVERITY_DEFECT,
                             {.part = part},
                             counts_errors ? "reports a hardware error" : "fails its test",
                             arena_printf(docket->arena, "%s is %g", name, value),
                             "look for errors of %s in the kernel log",
                             .evidence = {{name, value, expected}}});
}

// -1 and 0 are SuperBench's signs of a failure, but the least sizes of a sweep are rounded to 0.
static void audit_void_speed(const struct auditor *auditor, size_t member, size_t metric,
                             double value) {
    const struct meaning *meaning = &auditor->survey->meanings[metric];
    struct account *account = &auditor->accounts[member];
    double usual = auditor->cohort->usual[metric];
    if (value < 0 ? usual > 0
                  : usual > 20 * rounding_step(&auditor->survey->fleet->columns.items[metric]))
        accuse(auditor, member, metric, meaning->part, usual);
    else if ((value < 0 || (isnan(usual) && meaning->resource < RESOURCE_COLLECTIVE &&
                            meaning->resource != RESOURCE_DISK)) &&
             !account->void_speeds++)
        account->first_void = metric;
}

static void audit_value(const struct auditor *auditor, size_t member, size_t metric, double value) {
    const struct meaning *meaning = &auditor->survey->meanings[metric];
    struct account *account = &auditor->accounts[member];

    if (meaning->role == METRIC_RETURN_CODE) {
        account->codes++;
        if (value != 0 && means_untested(value) && !account->untested++)
            account->first_untested = metric;
        if (value != 0 && !means_untested(value) && !account->failed++)
            account->first_failed = metric;
        return;
    }
    account->figures++;
    if (meaning->role == METRIC_PASS_FLAG && value == 0)
        accuse(auditor, member, metric, meaning->part, 1);
    else if (meaning->role == METRIC_ERROR_COUNT && value > 0)
        accuse(auditor, member, metric, meaning->part, 0);
    else if (meaning->role == METRIC_SPEED && value <= 0)
        audit_void_speed(auditor, member, metric, value);
}

static void audit_metric(const struct auditor *auditor, size_t metric) {
    const struct fleet *fleet = auditor->survey->fleet;
    const index_list *members = &auditor->cohort->members;
    enum metric_role role = auditor->survey->meanings[metric].role;
    if (role <= METRIC_UNKNOWN || auditor->survey->meanings[metric].of_hosts)
        return;
    size_t present = 0;
    for (size_t i = 0; i < members->count; i++) {
        double value = fleet_value(fleet, metric, members->items[i]);
        present += (size_t)!isnan(value);
        if (!isnan(value))
            audit_value(auditor, i, metric, value);
    }
    for (size_t i = 0;
         present < members->count && 2 * present > members->count && i < members->count; i++)
        if (isnan(fleet_value(fleet, metric, members->items[i])) && !auditor->accounts[i].missing++)
            auditor->accounts[i].first_missing = metric;
}

// `ran` and `failed` count the members.
static void settle(const struct auditor *auditor, const char *entry, size_t member, size_t ran,
                   size_t failed) {
    const struct fleet *fleet = auditor->survey->fleet;
    const struct account *account = &auditor->accounts[member];
    struct docket *docket = &auditor->dockets[member];
    size_t members = auditor->cohort->members.count;
    bool failed_on_most = members >= LEAST_PEERS && 2 * failed > members;

    if (account->failed && !failed_on_most) {
        accuse(auditor, member, account->first_failed,
               account->failed == 1 ? auditor->survey->meanings[account->first_failed].part : NULL,
               0);
    } else if (account->failed || account->untested) {
        double code =
            fleet_value(fleet, account->failed ? account->first_failed : account->first_untested,
                        auditor->cohort->members.items[member]);
        docket_omit(
            docket, entry,
            arena_printf(docket->arena, "it returned %g%s", code,
                         failed_on_most ? "; it failed on most nodes, so look at the set-up" : ""),
            true);
    } else if (!account->codes && !account->figures) {
        if (10 * ran >= members)
            docket_omit(
                docket, entry,
                arena_printf(docket->arena, "it has no result, where %zu like nodes have", ran),
                true);
    } else if (account->void_speeds) {
        docket_omit(docket, entry,
                    arena_printf(docket->arena, "it has %zu speeds of 0 or -1, such as %s",
                                 account->void_speeds,
                                 fleet->metrics.list.items[account->first_void]),
                    true);
    } else if (account->missing) {
        docket_omit(
            docket, entry,
            arena_printf(docket->arena, "it lacks %zu results that most nodes have, such as %s",
                         account->missing, fleet->metrics.list.items[account->first_missing]),
            true);
    }
}

void judge_cohort_failures(const struct survey *survey, const struct cohort *cohort,
                           struct docket *dockets) {
    struct arena scope = {0};
    struct series_set entries = {{&scope}};
    size_t members = cohort->members.count;
    for (size_t metric = 0; metric < survey->fleet->columns.count; metric++) {
        const char *name = survey->fleet->metrics.list.items[metric];
        series_add(&entries, arena_printf(&scope, "%.*s", (int)metric_entry_length(name), name),
                   metric);
    }
    struct auditor auditor = {survey, cohort, dockets, NEW_ARRAY(&scope, struct account, members)};
    FOR_EACH (entry, entries.series) {
        memset(auditor.accounts, 0, members * sizeof *auditor.accounts);
        FOR_EACH (metric, entry->metrics)
            audit_metric(&auditor, *metric);
        size_t ran = 0, failed = 0;
        for (size_t i = 0; i < members; i++) {
            ran += auditor.accounts[i].codes || auditor.accounts[i].figures;
            failed += auditor.accounts[i].failed > 0;
        }
        const char *name = arena_text(dockets->arena, entry->name);
        for (size_t i = 0; ran && i < members; i++)
            settle(&auditor, name, i, ran, failed);
    }
    arena_release(&scope);
}
