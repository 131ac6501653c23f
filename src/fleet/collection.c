#include "fleet/collection.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"
#include "node/inventory.h"
#include "run/node_files.h"

static const size_t most_bytes_of_node = (size_t)4 << 30, most_summary_bytes = 16 << 20;

static void keep_error(struct campaign *campaign, const struct error *error) {
    if (!*campaign->first_error.message) {
        campaign->first_error = *error;
        console_error(campaign->console, "%s", error->message);
    }
}

const char *collection_folder(struct arena *arena, const struct campaign *campaign,
                              const struct outpost *outpost) {
    return arena_printf(arena, "%s/nodes/%s%s", campaign->path, outpost->node, campaign->subfolder);
}

static bool is_fit_name(const char *name) {
    const char *c = name;
    while (isalnum((unsigned char)*c) || (c > name && *c && strchr("._-", *c)))
        c++;
    return c > name && !*c && c - name < 128;
}

// NULL while nobody has the name.
static struct outpost **owner_of(struct campaign *campaign, const char *name) {
    size_t index = names_add(&campaign->node_names, text_lower(campaign->arena, name));
    if (index == campaign->name_owners.count)
        LIST_ADD(campaign->arena, campaign->name_owners, NULL);
    return &campaign->name_owners.items[index];
}

static const char *route_to(struct arena *arena, const struct host *host) {
    return host->is_local ? node_own_name(arena)
                          : arena_printf(arena, "%s:%ld", host->address, host->port);
}

void campaign_enlist(struct campaign *campaign, const host_list *hosts) {
    campaign->machines.arena = campaign->node_names.arena = campaign->arena;
    FOR_EACH (host, *hosts)
        LIST_ADD(campaign->arena, campaign->outposts,
                 (struct outpost){host, host - hosts->items, host->name, host->address});
    FOR_EACH (outpost, campaign->outposts)
        *owner_of(campaign, outpost->node) = outpost;
    FOR_EACH (outpost, campaign->outposts) {
        const json_object *known = json_object_object_get(
            json_object_object_get(campaign->record, "hosts"), outpost->host->name);
        const char *node = json_text_at(campaign->arena, known, "node");
        if (node && is_fit_name(node) && !*owner_of(campaign, node)) {
            *owner_of(campaign, node) = outpost;
            outpost->node = outpost->reach = node;
        }
        outpost->reported = json_text_at(campaign->arena, known, "reported");
        outpost->has_moved = known && !text_equal(json_text_at(campaign->arena, known, "route"),
                                                  route_to(campaign->arena, outpost->host));
        if (outpost->has_moved)
            continue;
        outpost->has_summary = json_flag_at(known, "has_summary");
        outpost->has_verdict = json_flag_at(known, "finished");
        outpost->state = outpost->has_verdict ? OUTPOST_DONE : OUTPOST_WAITING;
        outpost->status = (int)json_integer_at(known, "status");
    }
}

static void take_inventory_name(struct campaign *campaign, struct outpost *outpost) {
    struct arena *arena = campaign->arena;
    const char *old = collection_folder(arena, campaign, outpost);
    struct error error;
    outpost->reach = outpost->host->address;
    outpost->shares_name = true;
    if (text_equal(outpost->node, outpost->host->name))
        return;
    outpost->node = outpost->host->name;
    if (!directory_move_aside(arena, collection_folder(arena, campaign, outpost), &error))
        keep_error(campaign, &error);
    rename(old, collection_folder(arena, campaign, outpost)); // it may have sent nothing yet
}

void collection_forget(struct campaign *campaign, struct outpost *outpost) {
    struct error error;
    if (campaign->path &&
        !directory_move_aside(campaign->arena,
                              collection_folder(campaign->arena, campaign, outpost), &error))
        keep_error(campaign, &error);
    outpost->node = outpost->host->name;
    outpost->reach = outpost->host->address;
    outpost->reported = NULL;
    outpost->has_moved = outpost->has_summary = false;
}

const char *collection_twin(struct campaign *campaign, const struct outpost *outpost,
                            const char *boot) {
    if (*campaign->subfolder || !boot || !outpost->reported)
        return NULL;
    size_t index = names_add(&campaign->machines,
                             arena_printf(campaign->arena, "%.64s %s", boot, outpost->reported));
    if (index == campaign->machine_owners.count)
        LIST_ADD(campaign->arena, campaign->machine_owners, outpost->host);
    const struct host *first = campaign->machine_owners.items[index];
    return first == outpost->host ? NULL : first->name;
}

void collection_name(struct campaign *campaign, struct outpost *outpost, const char *reported) {
    if (*campaign->subfolder || !reported || !is_fit_name(reported))
        return;
    if (outpost->reported && !text_equal(outpost->reported, reported))
        collection_forget(campaign, outpost);
    outpost->reported = arena_text(campaign->arena, reported);
    if (!text_equal(outpost->node, outpost->host->name) || outpost->has_summary)
        return;
    struct outpost **owner = owner_of(campaign, reported);
    campaign->changed = true;
    if (!*owner || *owner == outpost) {
        *owner = outpost;
        outpost->node = outpost->reach = arena_text(campaign->arena, reported);
        return;
    }
    outpost->shares_name = true;
    if (strcasecmp((*owner)->node, reported) == 0 && (*owner)->state > OUTPOST_CONNECTING)
        take_inventory_name(campaign, *owner);
}

bool collection_store(struct campaign *campaign, struct outpost *outpost, const json_object *file,
                      struct error *error) {
    json_object *text = json_object_object_get(file, "text");
    const char *path = json_object_get_string(json_object_object_get(file, "path"));
    long placing = json_integer_at(file, "placing");
    outpost->bytes_stored += (size_t)json_object_get_string_len(text) + 16384; // and its folder
    if (!path || !json_object_is_type(text, json_type_string) || placing < 0 ||
        placing > PLACE_AFRESH)
        return REFUSE(error, "it sent a file that makes no sense");
    if (outpost->bytes_stored > most_bytes_of_node)
        return REFUSE(error, "it sent more than %s",
                      text_of_bytes((double)most_bytes_of_node).text);
    struct arena scope = {0};
    bool stored = node_file_store(collection_folder(&scope, campaign, outpost), path,
                                  json_object_get_string(text), (enum placing)placing, error);
    arena_release(&scope);
    if (!stored && error->kind != ERROR_REFUSED)
        keep_error(campaign, error);
    if (stored && !*campaign->subfolder && text_equal(path, "results-summary.json")) {
        campaign->changed = outpost->has_summary = true;
        outpost->summary_is_checked = false;
    }
    outpost->has_verdict |= stored && text_equal(path, "verdict.json");
    return stored;
}

// A node's summary is one flat object, to which its name is added as the last member.
static void write_summary_line(struct campaign *campaign, struct outpost *outpost, FILE *out) {
    struct arena scope = {0};
    struct error error;
    size_t size = 0;
    char *text = outpost->has_summary
                     ? file_read(&scope,
                                 arena_printf(&scope, "%s/results-summary.json",
                                              collection_folder(&scope, campaign, outpost)),
                                 most_summary_bytes, &size, &error)
                     : NULL;
    if (text && !outpost->summary_is_checked) {
        json_object *summary = json_owned(&scope, json_parse_flat(text, size, &error));
        outpost->summary_is_checked = summary && *text == '{' &&
                                      !json_object_object_get_ex(summary, "node", NULL) &&
                                      strcspn(text, "\r\n") + 1 >= size;
        if (!outpost->summary_is_checked)
            outpost_lose(campaign, outpost, "it sent a summary that makes no sense");
    }
    int length = text && outpost->summary_is_checked ? (int)(strrchr(text, '}') - text) : 0;
    fprintf(out, "%.*s%s\"node\":\"%s\"}\n", length, length ? text : "",
            !length             ? "{"
            : strchr(text, '"') ? ","
                                : "",
            outpost->node);
    arena_release(&scope);
}

static bool write_record(struct arena *scope, struct campaign *campaign, struct error *error) {
    json_object *hosts = json_put(campaign->record, "hosts", json_object_new_object());
    text_list names = {0};
    FOR_EACH (outpost, campaign->outposts) {
        json_object *known = json_put(hosts, outpost->host->name, json_object_new_object());
        json_put_text(known, "node", outpost->node);
        json_put_text(known, "route", route_to(scope, outpost->host));
        json_put_text(known, "reported", outpost->reported);
        json_put_flag(known, "has_summary", outpost->has_summary);
        json_put_flag(known, "finished",
                      outpost->state == OUTPOST_DONE && outpost->has_verdict &&
                          !outpost->is_incomplete);
        json_put_integer(known, "status", outpost->status);
        LIST_ADD(scope, names, outpost->node);
    }
    text_list_sort_distinct(&names);
    return file_write(arena_printf(scope, "%s/hostfile", campaign->path),
                      arena_printf(scope, "%s\n", text_join(scope, &names, "\n")), error) &&
           json_write_file(arena_printf(scope, "%s/run.json", campaign->path), campaign->record,
                           error);
}

void collection_write(struct campaign *campaign) {
    struct arena scope = {0};
    struct error error;
    struct draft draft;
    bool written = !campaign->path || *campaign->subfolder;
    if (!written &&
        draft_open(&draft, arena_printf(&scope, "%s/results-summary.jsonl", campaign->path),
                   &error)) {
        FOR_EACH (outpost, campaign->outposts)
            write_summary_line(campaign, outpost, draft.file);
        written = draft_publish(&draft, &error) && write_record(&scope, campaign, &error);
    }
    if (!written)
        keep_error(campaign, &error);
    campaign->changed = false;
    arena_release(&scope);
}

void collection_append(struct campaign *campaign, const char *name, const char *text) {
    struct error error;
    if (campaign->path && !node_file_store(campaign->path, name, text, PLACE_AFTER, &error))
        keep_error(campaign, &error);
}
