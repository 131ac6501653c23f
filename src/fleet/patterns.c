#include "fleet/patterns.h"

#include "base/text.h"

static void add_pair(struct arena *arena, group_list *groups, size_t first, size_t second) {
    LIST_ADD(arena, *groups,
             (index_list){arena_copy(arena, (size_t[]){first, second}, 2 * sizeof first), 2, 2});
}

static group_list batches(struct arena *arena, size_t hosts, size_t size) {
    group_list groups = {0};
    for (size_t first = 0; size && first + size <= hosts; first += size) {
        index_list group = {0};
        for (size_t host = first; host < first + size; host++)
            LIST_ADD(arena, group, host);
        LIST_ADD(arena, groups, group);
    }
    return groups;
}

// The circle method: the first seat stays, the others move on, and facing seats pair.
static group_list facing_pairs(struct arena *arena, size_t hosts, size_t round) {
    group_list groups = {0};
    size_t moving = hosts + hosts % 2 - 1;
    for (size_t seat = 0; hosts && round < moving && seat <= moving / 2; seat++) {
        size_t first = seat ? 1 + (seat - 1 + round) % moving : 0,
               second = 1 + (moving - seat - 1 + round) % moving;
        if (first < hosts && second < hosts)
            add_pair(arena, &groups, first, second);
    }
    return groups;
}

static group_list pairs_at(struct arena *arena, const struct schedule *schedule, long distance) {
    group_list groups = {0};
    struct arena scope = {0};
    bool *taken = NEW_ARRAY(&scope, bool, schedule->hosts);
    index_list *switches = NEW_ARRAY(&scope, index_list, schedule->hosts);
    for (size_t host = 0; host < schedule->hosts; host++)
        switches[host] = fabric_switches_of(&scope, schedule->fabric, &schedule->guids[host]);
    for (size_t first = 0; first < schedule->hosts; first++) {
        struct arena search = {0};
        const long *hops =
            taken[first] ? NULL : fabric_hops_from(&search, schedule->fabric, &switches[first]);
        for (size_t second = first + 1; hops && !taken[first] && second < schedule->hosts;
             second++) {
            if (!taken[second] && fabric_distance(hops, &switches[second]) == distance) {
                taken[first] = taken[second] = true;
                add_pair(arena, &groups, first, second);
            }
        }
        arena_release(&search);
    }
    arena_release(&scope);
    return groups;
}

group_list schedule_next(struct arena *arena, struct schedule *schedule) {
    const struct traffic_pattern *pattern = schedule->pattern;
    group_list groups = {0};
    if (pattern->kind == PATTERN_PAIR_WISE)
        return facing_pairs(arena, schedule->hosts, schedule->steps_taken++);
    if (pattern->kind != PATTERN_TOPO_AWARE)
        return schedule->steps_taken++
                   ? groups
                   : batches(arena, schedule->hosts,
                             pattern->kind == PATTERN_K_BATCH ? (size_t)pattern->batch
                                                              : schedule->hosts);
    while (!groups.count && pattern->min_dist + (long)schedule->steps_taken <= pattern->max_dist)
        groups = pairs_at(arena, schedule, pattern->min_dist + (long)schedule->steps_taken++);
    return groups;
}

const char *round_text(struct arena *arena, const group_list *groups, const char *const *names) {
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    FOR_EACH (group, *groups)
        FOR_EACH (member, *group)
            fprintf(out, "%s%s",
                    member > group->items   ? ","
                    : group > groups->items ? ";"
                                            : "",
                    names[*member]);
    return text_stream_close(&stream, arena);
}
