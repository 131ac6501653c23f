#include "fleet/rounds.h"

#include <stdlib.h>

#include "base/text.h"
#include "fleet/collection.h"
#include "results/message.h"
#include "run/groups.h"

struct rounds {
    const struct meeting *meeting;
    LIST(struct outpost *) members; // in order of name, as SuperBench has them
    text_list names;
    struct schedule schedule;
    long round;
};

static int by_node(const void *a, const void *b) {
    return strcmp((*(struct outpost *const *)a)->node, (*(struct outpost *const *)b)->node);
}

// The earliest at which any node waits.
static struct rounds *convene(struct campaign *campaign) {
    struct arena *arena = campaign->arena;
    struct rounds *rounds = NEW(arena, struct rounds);
    for (size_t i = 0; !rounds->members.count && i < campaign->meetings.count; i++) {
        rounds->meeting = &campaign->meetings.items[i];
        FOR_EACH (outpost, campaign->outposts)
            if (outpost->state == OUTPOST_ARRIVED &&
                text_equal(outpost->step, rounds->meeting->step))
                LIST_ADD(arena, rounds->members, outpost);
    }
    if (!rounds->members.count)
        return NULL;
    const struct meeting *meeting = rounds->meeting;
    qsort(rounds->members.items, rounds->members.count, sizeof *rounds->members.items, by_node);
    text_list *guids = NEW_ARRAY(arena, text_list, rounds->members.count);
    FOR_EACH (member, rounds->members) {
        guids[rounds->names.count] = meeting->fabric && meeting->fabric->host_guids
                                         ? fabric_guids_of(arena, meeting->fabric, (*member)->node)
                                         : (*member)->guids;
        LIST_ADD(arena, rounds->names, (*member)->node);
    }
    rounds->schedule =
        (struct schedule){meeting->pattern, rounds->members.count, meeting->fabric, guids};
    if (meeting->pattern->is_given)
        collection_append(campaign, "mpi_pattern.txt",
                          arena_printf(arena, "benchmark_name: %s pattern_type: %s\n", meeting->key,
                                       pattern_names[meeting->pattern->kind]));
    return rounds;
}

// Returns whether any node was set to work. A link that several share gets the line once.
static bool release(const struct rounds *rounds, const index_list *members, const char *line) {
    const struct link *shared = NULL;
    bool any = false;
    FOR_EACH (member, *members) {
        struct outpost *outpost = rounds->members.items[*member];
        if (outpost->state != OUTPOST_ARRIVED)
            continue;
        if (outpost->link != shared)
            outpost_send(outpost, line);
        shared = outpost->is_on_shared_link ? outpost->link : shared;
        outpost->state = OUTPOST_RUNNING;
        any = true;
    }
    return any;
}

static bool start_group(struct arena *scope, const struct rounds *rounds, const index_list *members,
                        long index) {
    struct group group = {rounds->round, index, .token = text_random(scope), .by_mpirun = true,
                          .is_held = true};
    text_list names = {0};
    integer_list ranks = {0};
    FOR_EACH (member, *members)
        LIST_ADD(scope, names, rounds->members.items[*member]->host->name);
    group.signature = group_signature(scope, &names);
    FOR_EACH (member, *members) {
        const struct outpost *outpost = rounds->members.items[*member];
        LIST_ADD(scope, ranks, outpost->rank);
        LIST_ADD(scope, group.hosts, members->count > 1 ? outpost->reach : "localhost");
        // Hosts that report one name may be one machine, whose ranks mpirun would mix up.
        group.by_mpirun &= outpost->has_mpirun && (members->count == 1 || !outpost->shares_name);
        group.is_held &= json_has(outpost->held, group.signature);
        if (outpost->state != OUTPOST_ARRIVED)
            group.trouble = arena_printf(scope, "its partner %s was lost", outpost->node);
    }
    FOR_EACH (member, *members) {
        struct outpost *outpost = rounds->members.items[*member];
        outpost->leader =
            group.by_mpirun && !group.trouble ? rounds->members.items[members->items[0]] : NULL;
        snprintf(outpost->token, sizeof outpost->token, "%s", group.token);
    }
    return release(rounds, members, message_line(scope, "group", group_to_json(&group, &ranks)));
}

static void adjourn(struct arena *scope, struct campaign *campaign) {
    const struct rounds *rounds = campaign->rounds;
    index_list all = {0};
    for (size_t member = 0; member < rounds->members.count; member++)
        LIST_ADD(scope, all, member);
    release(rounds, &all,
            message_line(scope, "over", json_object_new_string(rounds->meeting->step)));
    if (rounds->meeting->pattern->is_given)
        collection_append(campaign, "mpi_pattern.txt", "\n");
    campaign->rounds = NULL;
}

void rounds_advance(struct campaign *campaign) {
    if (!campaign->rounds)
        campaign->rounds = convene(campaign);
    for (bool started = false; campaign->rounds && !started;) {
        struct arena scope = {0};
        struct rounds *rounds = campaign->rounds;
        group_list groups = schedule_next(&scope, &rounds->schedule);
        if (groups.count && rounds->meeting->pattern->is_given)
            collection_append(
                campaign, "mpi_pattern.txt",
                arena_printf(&scope, "%s\n", round_text(&scope, &groups, rounds->names.items)));
        FOR_EACH (group, groups)
            started |= start_group(&scope, rounds, group, group - groups.items);
        rounds->round++;
        if (!groups.count)
            adjourn(&scope, campaign);
        arena_release(&scope);
    }
}

void rounds_watch(struct campaign *campaign) {
    struct arena scope = {0};
    FOR_EACH (outpost, campaign->outposts) {
        if (!outpost->leader ||
            (outpost->state == OUTPOST_RUNNING && outpost->leader->state == OUTPOST_RUNNING))
            continue;
        if (outpost->state == OUTPOST_RUNNING)
            outpost_send(outpost, message_line(&scope, "mpirun_ended",
                                               json_object_new_string(outpost->token)));
        outpost->leader = NULL;
    }
    arena_release(&scope);
}
