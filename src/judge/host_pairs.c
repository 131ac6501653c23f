#include "judge/host_pairs.h"

#include "base/text.h"
#include "judge/series.h"
#include "measure/statistics.h"

struct spreader {
    struct arena *arena;
    struct fleet *fleet;
    const struct meaning *meanings;
    struct names nodes;
    struct host_pairs result;
};

// A host's name may hold '_' too, so the longest that fits is taken. Empty if one is unknown.
static index_list hosts_of(struct arena *scope, const struct names *nodes, const char *metric) {
    struct span span = metric_hosts(metric);
    index_list hosts = {0};
    for (char *rest = arena_printf(scope, "%.*s", (int)span.length, span.start); *rest;) {
        char *name = arena_text(scope, rest);
        long host;
        while ((host = names_find(nodes, name)) == NO_NAME && strchr(name, '_'))
            *strrchr(name, '_') = 0;
        if (host == NO_NAME)
            return (index_list){0};
        LIST_ADD(scope, hosts, (size_t)host);
        rest += strlen(name) + (rest[strlen(name)] == '_');
    }
    return hosts;
}

// Without the hosts, and without ib-traffic's numbers of the round and the pair.
static const char *series_name(struct arena *scope, const char *name) {
    struct span hosts = metric_hosts(name);
    size_t entry = metric_entry_length(name);
    char *stem =
        arena_printf(scope, "%.*s", (int)((size_t)(hosts.start - 1 - name) - entry), name + entry);
    for (int i = 0; i < 2 && text_starts_with(name, "ib-traffic") && strchr(stem, '_'); i++)
        *strrchr(stem, '_') = 0;
    return arena_printf(scope, "%.*s:pairs%s%s", (int)entry, name, stem,
                        hosts.start + hosts.length);
}

static void spread_series(struct spreader *spreader, const struct series *series) {
    struct arena scope = {0};
    struct fleet *fleet = spreader->fleet;
    number_list all = series_values(&scope, fleet, series),
                *of_host = NEW_ARRAY(&scope, number_list, fleet->nodes.count);
    double usual = all.count ? quantile_of(all.items, all.count, 0.5) : 0;
    FOR_EACH (metric, series->metrics) {
        const char *name = fleet->metrics.list.items[*metric];
        const struct column *column = &fleet->columns.items[*metric];
        index_list hosts = hosts_of(&scope, &spreader->nodes, name);
        const char *entry =
            hosts.count ? NULL : arena_printf(&scope, "%.*s", (int)metric_entry_length(name), name);
        if (entry && !text_list_has(&spreader->result.unplaced, entry))
            LIST_ADD(spreader->arena, spreader->result.unplaced,
                     arena_text(spreader->arena, entry));
        double value = column->count && !isnan(column->values[0]) ? column->values[0] : -1;
        FOR_EACH (host, hosts)
            LIST_ADD(&scope, of_host[*host], value);
        bool slow = !spreader->meanings[*metric].lower_is_better && usual > 1 && value < usual / 2;
        if (hosts.count == 2 && (slow || value < 0))
            LIST_ADD(spreader->arena, spreader->result.slow,
                     (struct slow_pair){*metric, {hosts.items[0], hosts.items[1]}, value, usual});
    }
    bool is_new = names_find(&fleet->metrics, series->name) == NO_NAME;
    size_t spread = fleet_add_metric(fleet, series->name);
    // Of two middle pairs the better counts: the other may have had the bad partner.
    for (size_t node = 0; is_new && node < fleet->nodes.count; node++) {
        size_t count = of_host[node].count,
               worse_first = !spreader->meanings[*series->metrics.items].lower_is_better;
        if (count)
            fleet_add_entry(fleet, spread, node,
                            nth_smallest(of_host[node].items, count, (count - 1 + worse_first) / 2),
                            NULL);
    }
    arena_release(&scope);
}

struct host_pairs host_pairs_spread(struct arena *arena, struct fleet *fleet) {
    struct arena scope = {0};
    struct spreader spreader = {arena, fleet, fleet_meanings(&scope, fleet), {&scope}};
    struct series_set all = {{&scope}};
    FOR_EACH (node, fleet->nodes)
        names_add(&spreader.nodes, *node);
    for (size_t metric = 0; metric < fleet->columns.count; metric++)
        if (spreader.meanings[metric].of_hosts && spreader.meanings[metric].role == METRIC_SPEED)
            series_add(&all, series_name(&scope, fleet->metrics.list.items[metric]), metric);
    FOR_EACH (series, all.series)
        spread_series(&spreader, series);
    arena_release(&scope);
    return spreader.result;
}
