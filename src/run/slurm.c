#include "run/slurm.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/names.h"
#include "base/text.h"
#include "node/inventory.h"

static const char prefix[] = "assay: ";
static const double command_seconds = 8; // Slurm kills a health check after 60

struct session {
    struct arena *arena;
    struct supervisor *supervisor;
    const char *node;
    text_list lines;
    struct error error;
};

static bool command(struct session *session, const char *const *words) {
    return supervisor_ask(session->supervisor, session->arena, text_list_of(words), "",
                          command_seconds, &session->lines, &session->error);
}

struct roll {
    size_t nodes;
    text_list ours;         // drained by assay
    const char *own_reason; // "" for none; NULL when Slurm does not know the node
};

static bool call_roll(struct session *session, struct roll *roll) {
    if (!command(session, (const char *[]){"sinfo", "--all", "--noheader", "--Node",
                                           "--format=%N %E", NULL}))
        return false;
    struct names nodes = {session->arena}; // a node has a line for each of its partitions
    *roll = (struct roll){0};
    FOR_EACH (line, session->lines) {
        int length = (int)strcspn(*line, " ");
        const char *node = arena_printf(session->arena, "%.*s", length, *line);
        const char *reason = *line + length + strspn(*line + length, " ");
        if (names_add(&nodes, node) < roll->nodes)
            continue;
        roll->nodes++;
        if (text_starts_with(reason, prefix))
            LIST_ADD(session->arena, roll->ours, node);
        if (text_equal(node, session->node))
            roll->own_reason = text_equal(reason, "none") ? "" : reason;
    }
    return roll->own_reason ||
           FAIL(&session->error, "Slurm has no node %s; set SLURMD_NODENAME", session->node);
}

static bool set_state(struct session *session, const char *state, const char *reason) {
    return command(session,
                   (const char *[]){"scontrol", "update",
                                    arena_printf(session->arena, "NodeName=%s", session->node),
                                    state, reason, NULL});
}

bool slurm_check_cap(const char *cap, struct error *error) {
    char *end = NULL;
    return (strtod(cap, &end) > 0 && (!*end || text_equal(end, "%"))) ||
           REFUSE(error, "'%.200s' is neither a number of nodes nor a share such as 10%%", cap);
}

// Nodes run their checks at the same moment, and each may have seen room under the cap. Once all
// have acted, the room goes to the first of them by name.
static bool keeps_its_place(struct session *session, const text_list *before, size_t most) {
    struct roll now;
    clock_sleep(1);
    if (!call_roll(session, &now) || !text_starts_with(now.own_reason, prefix))
        return true;
    size_t ahead = 0;
    FOR_EACH (node, now.ours)
        ahead += text_list_has(before, *node) || strcmp(*node, session->node) < 0;
    return ahead < most;
}

static enum drain_outcome drain(struct session *session, const char *reason, const char *cap,
                                struct roll *roll) {
    if (!call_roll(session, roll))
        return DRAIN_FAILED;
    bool was_ours = text_starts_with(roll->own_reason, prefix);
    if (*roll->own_reason && !was_ours)
        return DRAINED_BY_ANOTHER;
    size_t most = (size_t)fmin(
        fmax(strtod(cap, NULL) * (strchr(cap, '%') ? (double)roll->nodes / 100 : 1), 1), 1e9);
    if (!was_ours && roll->ours.count >= most)
        return DRAIN_CAPPED;
    if (!set_state(session, "State=DRAIN",
                   arena_printf(session->arena, "Reason=%s%s", prefix, reason)))
        return DRAIN_FAILED;
    if (was_ours || keeps_its_place(session, &roll->ours, most))
        return DRAINED;
    return set_state(session, "State=UNDRAIN", NULL) ? DRAIN_CAPPED : DRAINED;
}

enum drain_outcome slurm_drain(struct arena *arena, struct supervisor *supervisor,
                               const char *reason, const char *cap, const char **account) {
    const char *named = getenv("SLURMD_NODENAME");
    struct session session = {arena, supervisor, named ? named : node_own_name(arena)};
    struct roll roll = {0};
    enum drain_outcome outcome = drain(&session, reason, cap, &roll);
    *account =
        outcome == DRAINED ? arena_printf(arena, "Drained %s", session.node)
        : outcome == DRAINED_BY_ANOTHER
            ? arena_printf(arena, "Left %s alone: it is out of service for \"%s\"", session.node,
                           roll.own_reason)
        : outcome == DRAIN_CAPPED
            ? arena_printf(
                  arena,
                  "Did not drain %s: assay has drained as many nodes as --drain-cap %s allows",
                  session.node, cap)
            : arena_printf(arena, "Cannot drain %s: %s", session.node, session.error.message);
    return outcome;
}
