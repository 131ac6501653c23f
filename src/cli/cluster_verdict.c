// From what the hosts have sent to one verdict.

#include "base/text.h"
#include "cli/cluster.h"
#include "fleet/collection.h"
#include "judge/cluster.h"
#include "judge/folder.h"
#include "report/fleet.h"
#include "report/page.h"

enum { MOST_NODES_WITH_COURSES = 32 };

static struct node_verdict own_verdict(const struct campaign *campaign,
                                       const struct outpost *outpost) {
    struct arena *arena = campaign->arena;
    struct node_verdict verdict = {outpost->node};
    const char *why = outpost->why,
               *folder = campaign->path ? collection_folder(arena, campaign, outpost) : NULL;
    if (folder && !outpost->has_verdict)
        folder_findings(arena, folder, campaign->run, &verdict);
    if (folder &&
        !(outpost->has_verdict && folder_verdict(arena, folder, campaign->run, &verdict)) && !why)
        why = "it sent no verdict that can be read";
    if (!why && (outpost->status || outpost->is_incomplete) &&
        node_verdict_status(&verdict) <= STATUS_WARN)
        why = "it did not do all that was asked; see its logs";
    if (why)
        LIST_ADD(arena, verdict.not_checked, (struct omission){"the host", why, true});
    if (outpost->chatter)
        LIST_ADD(
            arena, verdict.notes,
            arena_printf(
                arena,
                "Its login prints even without a terminal, which breaks scp and mpirun: \"%s\"",
                outpost->chatter));
    if (campaign->outposts.count > MOST_NODES_WITH_COURSES && !verdict.findings.count)
        verdict.courses.count = 0; // they stay in the node's own file
    return verdict;
}

// The doubted hosts run the doubted tests again, into a folder of their own.
static void read_again(const struct campaign *first, const struct doubts *doubts,
                       struct fleet *fleet, struct fleet_verdict *verdict,
                       const char **why_unconfirmed) {
    struct arena *arena = first->arena;
    struct campaign second = *first;
    second.subfolder = "/second";
    second.run = arena_printf(arena, "%s-second", first->run);
    second.outposts.count = second.outposts.capacity = 0;
    FOR_EACH (node, doubts->nodes) {
        const struct outpost *outpost = &first->outposts.items[*node];
        LIST_ADD(arena, second.outposts,
                 (struct outpost){outpost->host, outpost->rank, outpost->node, outpost->reach,
                                  .state = outpost->why ? OUTPOST_LOST : OUTPOST_WAITING,
                                  .why = outpost->why});
    }
    json_put(second.request, "only", json_texts(&doubts->entries));
    json_put_flag(second.request, "needs_idle_host", doubts->rest_on_host);
    json_put_text(second.request, "run", second.run);
    console_note(first->console, COLOUR_YELLOW,
                 "%zu node%s behind the others; reading %s again, to confirm", doubts->nodes.count,
                 doubts->nodes.count == 1 ? " is" : "s are",
                 text_join(arena, &doubts->entries, ", "));
    campaign_run(&second);
    json_object **summaries = NEW_ARRAY(arena, json_object *, doubts->nodes.count);
    for (size_t i = 0; i < doubts->nodes.count; i++) {
        const struct outpost *outpost = &second.outposts.items[i];
        struct node_verdict again = own_verdict(&second, outpost),
                            *own = &verdict->nodes[doubts->nodes.items[i]];
        const char *why = NULL;
        FOR_EACH (omission, again.not_checked)
            why = omission->planned ? omission->why : why;
        folder_findings(arena, collection_folder(arena, first, outpost), first->run, own);
        why_unconfirmed[doubts->nodes.items[i]] = why;
        summaries[i] = outpost->has_verdict
                           ? folder_read(arena, collection_folder(arena, &second, outpost),
                                         "results-summary.json")
                           : NULL;
    }
    cluster_take_second(arena, fleet, &doubts->nodes, summaries);
}

static void compare_nodes(const struct campaign *campaign, struct fleet *fleet,
                          struct fleet_verdict *verdict) {
    const char **why_unconfirmed = NEW_ARRAY(campaign->arena, const char *, verdict->count);
    for (size_t node = 0; node < verdict->count; node++)
        why_unconfirmed[node] = "it was read only once";
    struct doubts doubts = cluster_doubts(campaign->arena, fleet, verdict);
    if (doubts.nodes.count && !supervisor_interruption(campaign->supervisor))
        read_again(campaign, &doubts, fleet, verdict, why_unconfirmed);
    cluster_judge(campaign->arena, fleet, why_unconfirmed, verdict);
}

static bool judge_and_save(struct campaign *campaign, bool compares,
                           struct fleet_verdict *verdict) {
    struct arena *arena = campaign->arena;
    struct fleet *fleet = fleet_new(arena);
    struct error *error = &campaign->first_error;
    if (!fleet_read(fleet, campaign->path, error) ||
        (fleet->nodes.count != verdict->count &&
         !FAIL(error, "another run writes to %s", campaign->path)))
        return false;
    if (compares)
        compare_nodes(campaign, fleet, verdict);
    return fleet_verdict_save(arena_printf(arena, "%s/verdict.json", campaign->path), verdict,
                              error) &&
           page_write(arena_printf(arena, "%s/report.html", campaign->path), verdict, fleet, error);
}

int cluster_conclude(struct call *call, struct campaign *campaign, bool compares) {
    struct fleet_verdict verdict = {
        NEW_ARRAY(call->arena, struct node_verdict, campaign->outposts.count),
        campaign->outposts.count};
    text_list chatty = {0};
    bool failed = false;
    FOR_EACH (outpost, campaign->outposts) {
        verdict.nodes[outpost->rank] = own_verdict(campaign, outpost);
        failed |= outpost->status == EXIT_DEFECT && !outpost->why;
        if (outpost->chatter)
            LIST_ADD(call->arena, chatty, outpost->node);
    }
    if (chatty.count)
        LIST_ADD(call->arena, verdict.notes,
                 arena_printf(call->arena, "The login prints text on %.200s",
                              text_join(call->arena, &chatty, ", ")));
    if (campaign->path && !judge_and_save(campaign, compares, &verdict))
        console_error(&call->console, "%s", campaign->first_error.message);
    if (campaign->path)
        console_note(&call->console, COLOUR_NONE, "The files are in %s", campaign->path);
    if (call->global.output)
        print_value(call, fleet_verdict_to_json(&verdict), NULL);
    else
        print_fleet_verdict(call->arena, stdout, &verdict);
    int status =
        failed ? EXIT_DEFECT : exit_status_of(verdict_status(verdict.nodes, verdict.count));
    return status_at_end(
        &(struct runner){.supervisor = campaign->supervisor, .first_error = campaign->first_error},
        status);
}
