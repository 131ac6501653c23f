#include "fleet/campaign.h"

#include <math.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/text.h"
#include "fleet/collection.h"
#include "fleet/progress.h"
#include "fleet/rounds.h"
#include "results/message.h"

#include "judge/folder.h"
#include "run/uplink.h"

static const double copying_patience = 5, parting_seconds = 5, pipe_progress_seconds = 10;

// What one campaign_run keeps.
struct drive {
    struct campaign *campaign;
    size_t counts[OUTPOST_LOST + 1], links;
    size_t next; // no outpost before it is waiting
    LIST(struct link *) open_links;
    double started, last_tick, next_ping, next_writing, next_line;
};

// A launcher's process, with the outposts behind it.
struct link {
    struct child child;
    struct drive *drive;
    struct outpost *only; // NULL when it is shared
    struct names hosts;
    LIST(struct outpost *) members;
    bool ended;
    double idle_since;
    char last_words[200];
};

void outpost_send(struct outpost *outpost, const char *line) {
    child_send(&outpost->link->child, line, strlen(line), false);
}

void outpost_lose(struct campaign *campaign, struct outpost *outpost, const char *why) {
    if (outpost->state == OUTPOST_LOST)
        return;
    outpost->why = *outpost->doing && outpost->state != OUTPOST_DONE
                       ? arena_printf(campaign->arena, "%s (during %s)", why, outpost->doing)
                       : arena_text(campaign->arena, why);
    outpost->state = OUTPOST_LOST;
    campaign->changed = true;
    line_buffer_clear(&outpost->pending);
    if (outpost->link && outpost->link->only)
        child_stop(&outpost->link->child);
    collection_append(campaign, "sb-run.log",
                      arena_printf(campaign->arena, "%s: %s\n", outpost->node, outpost->why));
    if (!supervisor_was_interrupted(campaign->supervisor))
        console_note(campaign->console, COLOUR_RED, "%s: %s", outpost->node, outpost->why);
}

static void ping(struct link *link) {
    struct arena scope = {0};
    const char *line =
        message_line(&scope, "ping", json_number(link->drive->campaign->launcher.timeout));
    child_send(&link->child, line, strlen(line), false);
    arena_release(&scope);
}

// Only to those that have greeted: one that was given up on a shared link must not start late.
static void send_request(struct link *link) {
    struct campaign *campaign = link->drive->campaign;
    struct arena scope = {0};
    json_object *ranks = json_put(campaign->request, "ranks", json_object_new_object());
    FOR_EACH (member, link->members) {
        struct outpost *outpost = *member;
        if (outpost->link != link || outpost->state != OUTPOST_RUNNING || outpost->has_request)
            continue;
        json_put_integer(ranks, link->only ? "" : outpost->host->address, outpost->rank);
        outpost->has_request = true;
    }
    if (!json_first_member(ranks))
        return;
    json_put(campaign->request, "earlier",
             link->only && campaign->resumes
                 ? json_object_get(folder_for_resuming(
                       &scope, collection_folder(&scope, campaign, link->only), campaign->run))
                 : NULL);
    const char *line = message_line(&scope, "request", json_object_get(campaign->request));
    child_send(&link->child, line, strlen(line), false);
    ping(link);
    arena_release(&scope);
}

static void greet(struct campaign *campaign, struct outpost *outpost, const json_object *hello) {
    collection_name(campaign, outpost,
                    json_object_get_string(json_object_object_get(hello, "node")));
    outpost->guids = json_texts_at(campaign->arena, hello, "guids");
    outpost->state = OUTPOST_RUNNING;
    const char *twin =
        collection_twin(campaign, outpost, json_text_at(campaign->arena, hello, "boot"));
    if (twin)
        outpost_lose(campaign, outpost,
                     arena_printf(campaign->arena, "it leads to the same machine as %s: %s", twin,
                                  outpost->reported));
    else if (outpost->link->only)
        send_request(outpost->link);
}

static void arrive(struct campaign *campaign, struct outpost *outpost, const json_object *arrival) {
    outpost->step = NULL;
    FOR_EACH (meeting, campaign->meetings)
        if (text_equal(meeting->step,
                       json_object_get_string(json_object_object_get(arrival, "step"))))
            outpost->step = meeting->step;
    outpost->state = OUTPOST_ARRIVED;
    outpost->has_mpirun = json_flag_at(arrival, "has_mpirun");
    if (json_has(arrival, "held"))
        outpost->held = json_owned(campaign->arena, json_object_new_object());
    FOR_EACH_ITEM (signature, json_object_object_get(arrival, "held"))
        json_put_flag(outpost->held, json_object_get_string(signature), true);
    if (!outpost->step)
        outpost_lose(campaign, outpost, "it waits for the others at a step that spans no nodes");
}

static void end(struct campaign *campaign, struct outpost *outpost, const json_object *ending) {
    const char *refusal = json_object_get_string(json_object_object_get(ending, "refusal"));
    if (refusal) {
        const char *said = outpost->link->only && !strstr(outpost->link->last_words, "assay: ")
                               ? outpost->link->last_words
                               : "";
        outpost_lose(
            campaign, outpost,
            arena_printf(campaign->arena, "%.1000s%s%s", refusal, *said ? ": " : "", said));
        return;
    }
    outpost->status = (int)json_integer_at(ending, "status");
    outpost->is_incomplete = json_flag_at(ending, "incomplete");
    outpost->state = OUTPOST_DONE;
    campaign->changed = true;
}

static void hear_while_connecting(struct campaign *campaign, struct outpost *outpost,
                                  const json_object *message) {
    if (json_has(message, "hello")) {
        greet(campaign, outpost, json_object_object_get(message, "hello"));
    } else if (json_has(message, "wants") && outpost->link->only) {
        child_send(&outpost->link->child, campaign->launcher.executable, campaign->launcher.size,
                   true);
        outpost->deadline = clock_seconds() + copying_patience * campaign->launcher.timeout;
    } else if (json_has(message, "unfit")) {
        outpost_lose(campaign, outpost,
                     arena_printf(campaign->arena, "%.300s",
                                  json_text_at(campaign->arena, message, "unfit")));
    }
}

static void hear(struct campaign *campaign, struct outpost *outpost, const json_object *message) {
    json_object *body = NULL;
    struct error error;
    outpost->deadline = clock_seconds() + campaign->launcher.timeout;
    if (outpost->state == OUTPOST_CONNECTING) {
        hear_while_connecting(campaign, outpost, message);
    } else if (json_object_object_get_ex(message, "file", &body)) {
        if (!campaign->path || !collection_store(campaign, outpost, body, &error))
            outpost_lose(campaign, outpost,
                         campaign->path ? error.message : "it sent a file unasked");
    } else if (json_object_object_get_ex(message, "progress", &body) && json_has(body, "doing")) {
        snprintf(outpost->doing, sizeof outpost->doing, "%s",
                 json_object_get_string(json_object_object_get(body, "doing")));
        outpost->share = fmin(fmax(json_number_at(body, "share"), 0), 1);
    } else if (json_object_object_get_ex(message, "arrival", &body)) {
        arrive(campaign, outpost, body);
    } else if (json_object_object_get_ex(message, "end", &body)) {
        end(campaign, outpost, body);
    }
}

static void advance(struct drive *drive);

static void hear_line(struct link *link, struct outpost *outpost, const char *line) {
    struct campaign *campaign = link->drive->campaign;
    struct arena scope = {0};
    enum outpost_state before = outpost->state;
    const json_object *message = before < OUTPOST_DONE ? message_parse(&scope, line) : NULL;
    if (before == OUTPOST_CONNECTING && !outpost->chatter && line[strspn(line, " \r")] &&
        (!message || *line != '{'))
        outpost->chatter =
            arena_printf(campaign->arena, "%.*s", (int)MIN(strcspn(line, "{\r"), 100), line);
    json_object *file = json_object_object_get(message, "file");
    const char *text = json_object_is_type(file, json_type_object) ? strstr(line, "}\t") : NULL;
    if (text)
        json_put_text(file, "text", arena_printf(&scope, "%s\n", text + 2));
    if (message)
        hear(campaign, outpost, message);
    else if (before != OUTPOST_CONNECTING && before < OUTPOST_DONE &&
             text_starts_with(line, "{\"assay\":"))
        outpost_lose(campaign, outpost, "it sent a message that is broken, or over 16 MiB");
    arena_release(&scope);
    if (outpost->state != before)
        advance(link->drive);
}

static void hear_piece(struct link *link, const char *piece) {
    char name[256];
    int length = (int)strcspn(piece, " ");
    snprintf(name, sizeof name, "%.*s", length, piece);
    long index = names_find(&link->hosts, name);
    struct outpost *outpost = index == NO_NAME ? NULL : link->members.items[index];
    if (!outpost || outpost->link != link || outpost->state >= OUTPOST_DONE || !piece[length] ||
        !piece[length + 1])
        return;
    if (line_buffer_add(&outpost->pending, piece + length + 2, strlen(piece + length + 2)) &&
        piece[length + 1] == '+')
        return;
    struct line_buffer whole = outpost->pending;
    outpost->pending = (struct line_buffer){0};
    hear_line(link, outpost, whole.text);
    line_buffer_clear(&whole);
}

static void on_line(struct child *child, const char *line, bool from_stderr) {
    struct link *link = child->context;
    if (!from_stderr && link->only) {
        hear_line(link, link->only, line);
    } else if (!from_stderr && text_starts_with(line, UPLINK_MARK)) {
        hear_piece(link, line + strlen(UPLINK_MARK));
    } else if (line[strspn(line, "- \r")]) {
        // mpirun says what matters first, and then gives a page of advice.
        if (!*link->last_words || link->drive->campaign->launcher.kind != LAUNCHER_MPI)
            snprintf(link->last_words, sizeof link->last_words, "%.*s", (int)strcspn(line, "\r"),
                     line);
        if (link->drive->campaign->console->verbose)
            console_note(link->drive->campaign->console, COLOUR_NONE, "%s: %s",
                         link->only ? link->only->node : "srun", line);
    }
}

// One bad node fails a launch of many, so a host that a shared link never reached gets its own.
static void part_with(struct link *link, struct outpost *outpost, const char *how) {
    struct campaign *campaign = link->drive->campaign;
    if (outpost->link != link || outpost->state >= OUTPOST_DONE)
        return;
    if (supervisor_was_interrupted(campaign->supervisor)) {
        outpost_lose(campaign, outpost, "interrupted");
    } else if (outpost->state == OUTPOST_CONNECTING && !link->only) {
        line_buffer_clear(&outpost->pending);
        *outpost = (struct outpost){outpost->host, outpost->rank, outpost->node, outpost->reach};
        link->drive->next = 0;
    } else {
        outpost_lose(campaign, outpost,
                     arena_printf(campaign->arena, "%s%s%s",
                                  how                                    ? how
                                  : outpost->state == OUTPOST_CONNECTING ? "it cannot be reached"
                                                                         : "it dropped out",
                                  *link->last_words ? ": " : "", link->last_words));
    }
}

static void on_end(struct child *child) {
    struct link *link = child->context;
    link->ended = true;
    link->drive->links--;
    if (child->ending == CHILD_NOT_STARTED)
        snprintf(link->last_words, sizeof link->last_words, "cannot start %s: %s",
                 child->arguments.items[0], strerror(child->status));
    FOR_EACH (member, link->members)
        part_with(link, *member, NULL);
    if (child->ending != CHILD_NOT_STARTED) // else we are within it already
        advance(link->drive);
}

// For one outpost, or with NULL for all that are waiting.
static void open_link(struct drive *drive, struct outpost *only) {
    struct campaign *campaign = drive->campaign;
    struct arena *arena = campaign->arena;
    struct link *link = NEW(arena, struct link);
    *link = (struct link){
        {.input = "", .stall_timeout = HUGE_VAL, on_line, on_end, link, .ends_with_input = !only},
        drive,
        only,
        {arena}};
    for (size_t i = 0; i < (only ? 1 : campaign->outposts.count); i++) {
        struct outpost *outpost = only ? only : &campaign->outposts.items[i];
        if (!only && (outpost->state != OUTPOST_WAITING || outpost->host->is_local ||
                      names_add(&link->hosts, outpost->host->address) < link->members.count))
            continue;
        outpost->link = link;
        outpost->is_on_shared_link = !only;
        outpost->state = OUTPOST_CONNECTING;
        outpost->deadline = clock_seconds() + campaign->launcher.timeout;
        LIST_ADD(arena, link->members, outpost);
    }
    if (only)
        launcher_prepare(arena, &campaign->launcher, only->host, &link->child);
    else
        launcher_prepare_shared(arena, &campaign->launcher, &link->hosts.list, &link->child);
    drive->links++;
    LIST_ADD(arena, drive->open_links, link);
    supervisor_start(campaign->supervisor, arena, &link->child);
}

static void count_states(struct drive *drive) {
    memset(drive->counts, 0, sizeof drive->counts);
    FOR_EACH (outpost, drive->campaign->outposts)
        drive->counts[outpost->state]++;
}

static bool every_link_waits_for_others(const struct drive *drive) {
    size_t waiting = 0;
    FOR_EACH (link, drive->open_links) {
        bool has_arrived = false;
        FOR_EACH (member, (*link)->members)
            has_arrived |= (*member)->link == *link && (*member)->state == OUTPOST_ARRIVED;
        waiting += has_arrived;
    }
    return waiting >= drive->campaign->at_once;
}

static void advance(struct drive *drive) {
    struct campaign *campaign = drive->campaign;
    size_t *counts = drive->counts;
    count_states(drive);
    for (; drive->next < campaign->outposts.count; drive->next++) {
        struct outpost *outpost = &campaign->outposts.items[drive->next];
        if (outpost->state != OUTPOST_WAITING)
            continue;
        if (supervisor_was_interrupted(campaign->supervisor)) {
            outpost_lose(campaign, outpost, "interrupted");
            continue;
        }
        if (counts[OUTPOST_ARRIVED] && drive->links >= campaign->at_once &&
            every_link_waits_for_others(drive)) {
            outpost_lose(campaign, outpost,
                         "the limit on open files leaves no room for it beside the others");
            continue;
        }
        if (counts[OUTPOST_CONNECTING] >= campaign->fan_out || drive->links >= campaign->at_once)
            return;
        open_link(drive, outpost);
        counts[OUTPOST_WAITING]--;
        counts[outpost->state]++;
    }
    rounds_watch(campaign);
    if (counts[OUTPOST_ARRIVED] && !counts[OUTPOST_CONNECTING] && !counts[OUTPOST_RUNNING])
        rounds_advance(campaign);
}

// Keeps the link's agents alive and to their deadlines, and ends it when they have all ended.
static void tend(struct link *link, double now, double pause, bool pings) {
    const struct campaign *campaign = link->drive->campaign;
    bool active = false, greeted = false;
    FOR_EACH (member, link->members) {
        struct outpost *outpost = *member;
        outpost->deadline += outpost->link == link ? pause : 0;
        if (now > outpost->deadline)
            part_with(link, outpost,
                      outpost->state == OUTPOST_CONNECTING ? "it did not answer in time"
                                                           : "it hangs, or its network has failed");
        active |= outpost->link == link && outpost->state < OUTPOST_DONE;
        greeted |= outpost->state > OUTPOST_CONNECTING;
    }
    if (!link->only)
        send_request(link);
    if (pings && (greeted || !link->only))
        ping(link);
    link->idle_since = active || link->idle_since == 0 ? now : link->idle_since;
    if (now > link->idle_since + fmin(parting_seconds, campaign->launcher.timeout))
        child_stop(&link->child);
}

static void show_progress(struct drive *drive, double now) {
    struct arena scope = {0};
    struct console *console = drive->campaign->console;
    const char *text = progress_text(&scope, drive->campaign, now - drive->started);
    console_status(console, "%s", text);
    if (!console->status_shown && now > drive->next_line) {
        console_note(console, COLOUR_NONE, "%s", text);
        drive->next_line = now + fmax(pipe_progress_seconds, (now - drive->started) / 10);
    }
    arena_release(&scope);
}

static void tick(void *context) {
    struct drive *drive = context;
    struct campaign *campaign = drive->campaign;
    double now = clock_seconds(), gap = now - drive->last_tick;
    bool pings = now >= drive->next_ping;
    drive->last_tick = now;
    drive->next_ping = pings ? now + campaign->launcher.timeout / 6 : drive->next_ping;
    FOR_EACH (link, drive->open_links)
        if (!(*link)->ended)
            tend(*link, now, gap > 1 ? gap : 0, pings); // we may have been suspended, or busy
    advance(drive);
    show_progress(drive, now);
    if (campaign->changed && now >= drive->next_writing) {
        collection_write(campaign);
        drive->next_writing = clock_seconds() + fmax(1, 50 * (clock_seconds() - now));
    }
}

void campaign_run(struct campaign *campaign) {
    double now = clock_seconds();
    struct drive drive = {campaign, .started = now, now, .next_line = now + pipe_progress_seconds};
    size_t remote = 0;
    FOR_EACH (outpost, campaign->outposts) {
        if (outpost->has_moved)
            collection_forget(campaign, outpost);
        remote += outpost->state == OUTPOST_WAITING && !outpost->host->is_local;
    }
    // A resumed node needs its own earlier results, which a shared link would bring to all.
    if (campaign->launcher.kind == LAUNCHER_SLURM && remote > 1 && remote <= campaign->at_once &&
        !campaign->resumes && !*campaign->subfolder)
        open_link(&drive, NULL);
    campaign->at_once = MIN(campaign->at_once, campaign_most_links());
    collection_write(campaign);
    advance(&drive);
    supervisor_wait(campaign->supervisor, tick, &drive);
    console_clear_status(campaign->console);
    collection_write(campaign);
}

size_t campaign_most_links(void) {
    enum { FILES_OF_LINK = 3, OTHER_FILES = 64 };
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_max > OTHER_FILES + FILES_OF_LINK
               ? (limit.rlim_max - OTHER_FILES) / FILES_OF_LINK
               : 1;
}
