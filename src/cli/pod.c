// A Kubernetes pod's log is its result: one line of a summary, with the pod's own verdict and the
// names of all the run's nodes.
#include "base/file.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "fleet/kubernetes.h"

static void print_line(struct call *call, json_object *line, const struct node_verdict *verdict) {
    struct node_verdict brief = {verdict->node, verdict->hardware, verdict->findings,
                                 verdict->not_checked};
    json_put_text(line, "node", verdict->node);
    json_put_text(
        line, "pods",
        file_read_text(call->arena, call->cluster->pod, HOST_FILE_MAX_BYTES, &call->error));
    json_put_text(line, "verdict", json_line(json_owned(call->arena, verdict_to_json(&brief, 1))));
    puts(json_line(json_owned(call->arena, line)));
}

bool printed_for_pod(struct call *call, struct runner *runner, const struct node_verdict *verdict) {
    if (!call->cluster || !call->cluster->pod)
        return false;
    json_object *line = json_object_from_file(
        arena_printf(call->arena, "%s/results-summary.jsonl", runner->directory->path));
    if (line)
        print_line(call, line, verdict);
    else
        REFUSE(&call->error, "%.900s", runner->first_error.message);
    call->refused = !line;
    return true;
}

int pod_run(struct call *call, int (*run_here)(struct call *call)) {
    if (!call->cluster || !call->cluster->pod)
        return run_here(call);
    // The log has both streams in one.
    if (!file_read_text(call->arena, call->cluster->pod, HOST_FILE_MAX_BYTES, &call->error) ||
        !freopen(POD_ERRORS_FILE, "w", stderr))
        return refuse(call);
    call->console.quiet = true;
    int status = run_here(call);
    if (call->refused) {
        struct node_verdict verdict = {node_own_name(call->arena)};
        LIST_ADD(call->arena, verdict.not_checked,
                 (struct omission){"the host", arena_text(call->arena, call->error.message), true});
        print_line(call, json_object_new_object(), &verdict);
    }
    return status;
}

void pods_add_verdicts(struct arena *arena, const struct fleet *fleet,
                       struct fleet_verdict *verdict) {
    long own = names_find(&fleet->metrics, "verdict"), pods = names_find(&fleet->metrics, "pods");
    struct names nodes = {arena};
    const char *listed = NULL;
    FOR_EACH (node, fleet->nodes)
        names_add(&nodes, *node);
    for (size_t node = 0; own != NO_NAME && pods != NO_NAME && node < fleet->nodes.count; node++) {
        const char *text = fleet_text(fleet, (size_t)own, node),
                   *list = fleet_text(fleet, (size_t)pods, node);
        json_object *json = text ? json_tokener_parse(text) : NULL;
        FOR_EACH (omission, verdict->nodes[node].not_checked) // it has judged its own speeds
            omission->planned &= !json || !text_equal(omission->what, "speeds");
        node_verdict_add_json(arena, &verdict->nodes[node],
                              json_item(json_object_object_get(json, "nodes"), 0));
        json_object_put(json);
        text_list names =
            list && !text_equal(list, listed) ? text_split(arena, list, " \n") : (text_list){0};
        FOR_EACH (name, names)
            names_add(&nodes, *name);
        listed = list;
    }
    for (size_t capacity = verdict->count; verdict->count < nodes.list.count; verdict->count++) {
        struct node_verdict absent = {nodes.list.items[verdict->count]};
        LIST_ADD(arena, absent.not_checked,
                 (struct omission){"the host", "its pod gave no result", true});
        verdict->nodes =
            arena_grow_list(arena, verdict->nodes, verdict->count, &capacity, sizeof absent);
        verdict->nodes[verdict->count] = absent;
    }
}
