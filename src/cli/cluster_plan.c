// What would run on the hosts, and the manifest that has Kubernetes run it.
#include "base/text.h"
#include "cli/cluster.h"
#include "fleet/kubernetes.h"
#include "report/table.h"
#include "report/terminal.h"

static json_object *rounds_of(struct arena *arena, const struct meeting *meeting,
                              const text_list *names) {
    enum { MOST_SHOWN = 100 };
    json_object *rounds = json_object_new_array();
    text_list *guids = NEW_ARRAY(arena, text_list, names->count);
    for (size_t i = 0; meeting->fabric && i < names->count; i++)
        guids[i] = fabric_guids_of(arena, meeting->fabric, names->items[i]);
    struct schedule schedule = {meeting->pattern, names->count, meeting->fabric, guids};
    for (size_t round = 0; round <= MOST_SHOWN; round++) {
        struct arena scope = {0};
        group_list groups = schedule_next(&scope, &schedule);
        if (groups.count)
            json_append(rounds, json_object_new_string(
                                    round < MOST_SHOWN ? round_text(&scope, &groups, names->items)
                                                       : "..."));
        round = groups.count ? round : MOST_SHOWN;
        arena_release(&scope);
    }
    return rounds;
}

static json_object *describe(struct arena *arena, const struct campaign *campaign) {
    json_object *json = json_owned(arena, json_object_new_object()),
                *hosts = json_put(json, "hosts", json_object_new_array());
    text_list names = {0};
    FOR_EACH (outpost, campaign->outposts) {
        const struct host *host = outpost->host;
        json_object *item = json_append(hosts, json_object_new_object());
        text_list words = launcher_words(arena, &campaign->launcher, host);
        json_put_text(item, "name", host->name);
        json_put_text(item, "address", host->address);
        if (host->port)
            json_put_integer(item, "port", host->port);
        json_put_text(item, "user", host->login.user);
        json_put_text(item, "key", host->login.key);
        json_put_text(item, "reached",
                      outpost->state == OUTPOST_DONE ? "no need: it has finished"
                      : words.count                  ? text_join(arena, &words, " ")
                                                     : "directly");
        LIST_ADD(arena, names, host->name);
    }
    text_list_sort_distinct(&names);
    json_object *rounds = json_put(json, "rounds", json_object_new_object());
    FOR_EACH (meeting, campaign->meetings)
        json_put(rounds, meeting->step, rounds_of(arena, meeting, &names));
    return json;
}

void cluster_print_plan(struct call *call, const struct campaign *campaign,
                        const struct config *config) {
    struct arena *arena = call->arena;
    json_object *json = describe(arena, campaign);
    if (call->global.output) {
        print_value(call, json_object_get(json), NULL);
        return;
    }
    struct table table = {.alignments = "ll"};
    struct plan plan;
    LIST_ADD(arena, table.rows, (struct table_row){{"Host", "Reached"}, COLOUR_BOLD});
    FOR_EACH_ITEM (host, json_object_object_get(json, "hosts"))
        LIST_ADD(arena, table.rows,
                 (struct table_row){
                     {json_text_at(arena, host, "name"), json_text_at(arena, host, "reached")}});
    table_print(stdout, &table);
    putchar('\n');
    if (config->document && plan_make(arena, config, &(struct inventory){0}, &plan, &call->error))
        print_plan(arena, stdout, &plan);
    else if (call->command != &deploy_command)
        puts("Each host makes its own plan, from the hardware that it finds.");
    FOR_EACH_MEMBER (step, rounds, json_object_object_get(json, "rounds")) {
        printf("\nThe groups of %.*s, round by round, if these are the hosts' own names:\n",
               (int)strcspn(step, "/"), step);
        FOR_EACH_ITEM (round, rounds)
            printf("  %s\n", json_object_get_string(round));
    }
}

// The flags that differ from their defaults.
static void add_flags(struct call *call, text_list *words) {
    struct arena *arena = call->arena;
    json_object *usual = json_owned(arena, command_defaults(call)),
                *given = json_owned(arena, command_flags(call));
    FOR_EACH_MEMBER (name, value, given) {
        if (json_object_equal(value, json_object_object_get(usual, name)) ||
            text_equal(name, "output-dir") || text_equal(name, "dry-run") ||
            (text_starts_with(name, "config-") && json_has(given, "config-file")))
            continue;
        text_list values = json_texts_at(arena, given, name);
        if (json_object_is_type(value, json_type_boolean))
            LIST_ADD(arena, *words, arena_printf(arena, "--%s", name));
        else if (!values.count)
            LIST_ADD(arena, values, json_object_get_string(value));
        FOR_EACH (each, values)
            LIST_ADD(arena, *words, arena_printf(arena, "--%s=%s", name, *each));
    }
}

int cluster_print_manifest(struct call *call, const host_list *hosts, const struct config *config) {
    struct arena *arena = call->arena;
    enum { DAY = 86400, HOUR = 3600 };
    if (!call->cluster->image || call->command == &deploy_command) {
        REFUSE(&call->error,
               "Kubernetes takes `check` or `run`, and --docker-image with assay on its PATH");
        return refuse(call);
    }
    struct pod_job job = {
        arena_printf(arena, "assay-%.8s", json_text_at(arena, call->record, "id")),
        call->cluster->image,
        hosts,
        .config = config->document ? document_to_yaml(arena, config->document) : NULL,
        call->cluster->pod_gpus,
        config->document
            ? DAY
            : HOUR + 2 * (long)seconds_of(((const struct run_flags *)call->flags)->duration)};
    ADD_WORDS(arena, &job.arguments, call->command->name, "--pod=" POD_NODES_PATH);
    if (job.config)
        ADD_WORDS(arena, &job.arguments, "--config-file=" POD_CONFIG_PATH);
    add_flags(call, &job.arguments);
    print_value(call, kubernetes_manifest(arena, &job), "yaml");
    console_note(&call->console, COLOUR_NONE, "Apply this with kubectl. When the Jobs have ended:");
    console_note(
        &call->console, COLOUR_NONE,
        "  kubectl logs --tail=-1 -l assay-run=%s >results.jsonl && assay result report -d "
        "results.jsonl",
        job.name);
    return EXIT_FIT;
}
