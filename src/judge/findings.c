#include "judge/findings.h"

#include <ctype.h>
#include <math.h>
#include <sys/param.h>

#include "base/text.h"
#include "node/health.h"

const char *part_title(const struct docket *docket, const char *part) {
    const struct node_gpu *gpu = inventory_find_gpu(docket->inventory, part);
    if (gpu && gpu->address)
        return arena_printf(docket->arena, "GPU %ld (%s)", gpu->index, gpu->address);
    const char *title =
        json_text_at(docket->arena, health_facts_of(docket->snapshot, part), "title");
    if (title)
        return title;
    if (part && (text_starts_with(part, "gpu") || text_starts_with(part, "nic")))
        return arena_printf(docket->arena, "%s %s", *part == 'g' ? "GPU" : "NIC", part + 3);
    if (part && text_starts_with(part, "numa"))
        return arena_printf(docket->arena, "NUMA node %s", part + strlen("numa"));
    return !part || text_equal(part, "node") ? "the node" : part;
}

void docket_omit(struct docket *docket, const char *what, const char *why, bool planned) {
    FOR_EACH (omission, docket->verdict->not_checked)
        if (text_equal(omission->what, what) && text_equal(omission->why, why))
            return;
    LIST_ADD(docket->arena, docket->verdict->not_checked, (struct omission){what, why, planned});
}

void docket_rank(struct docket *docket, struct standing standing) {
    standing.part = standing.part ? standing.part : "node";
    FOR_EACH (known, docket->verdict->standings) {
        if (known->aspect[0] == standing.aspect[0] && text_equal(known->part, standing.part) &&
            text_equal(known->aspect, standing.aspect)) {
            known->change = fminf(known->change, standing.change);
            known->severity = MAX(known->severity, standing.severity);
            return;
        }
    }
    LIST_ADD(docket->arena, docket->verdict->standings, standing);
}

// Whether most of the paths from this GPU to the others share the complaint.
static bool is_common_end(const struct docket *docket, const char *topic, const char *part) {
    size_t troubled = 0, others = 0;
    FOR_EACH (other, docket->inventory->gpus) {
        bool found = false;
        FOR_EACH (charge, docket->charges) {
            const struct subject *pair = &charge->subject;
            found |= text_equal(charge->topic, topic) &&
                     ((text_equal(pair->part, part) && text_equal(pair->peer, other->part)) ||
                      (text_equal(pair->peer, part) && text_equal(pair->part, other->part)));
        }
        troubled += found;
        others += text_list_has(&docket->paired, other->part) && !text_equal(other->part, part);
    }
    return troubled >= 2 && troubled * 2 > others;
}

struct blame {
    const char *part, *title;
};

static struct blame place_blame(const struct docket *docket, const struct charge *charge) {
    const char *part = charge->subject.part, *peer = charge->subject.peer;
    if (!peer)
        return (struct blame){part ? part : "node", part_title(docket, part)};
    bool first = is_common_end(docket, charge->topic, part);
    bool second = is_common_end(docket, charge->topic, peer);
    if (!first && !second) {
        bool in_order = strverscmp(part, peer) < 0;
        const char *low = in_order ? part : peer, *high = in_order ? peer : part;
        return (struct blame){arena_printf(docket->arena, "%s-%s", low, high),
                              arena_printf(docket->arena, "the link between %s and %s",
                                           part_title(docket, low), part_title(docket, high))};
    }
    bool everywhere = first && second;
    FOR_EACH (gpu, docket->inventory->gpus)
        everywhere = everywhere && (!text_list_has(&docket->paired, gpu->part) ||
                                    is_common_end(docket, charge->topic, gpu->part));
    if (everywhere)
        return (struct blame){"node", "the fabric between the GPUs"};
    return (struct blame){first ? part : peer, part_title(docket, first ? part : peer)};
}

struct group {
    struct blame blame;
    const struct charge *heaviest;
    struct finding finding;
    size_t count;
};

static const char *capitalised(struct arena *arena, const char *text) {
    char *copy = arena_text(arena, text);
    *copy = (char)toupper((unsigned char)*copy);
    return copy;
}

static const char *sentence_of(struct arena *arena, const char *title,
                               const struct charge *charge) {
    return capitalised(arena,
                       arena_printf(arena, "%s %s: %s", title, charge->topic, charge->detail));
}

void docket_note(struct docket *docket, const struct charge *charge) {
    LIST_ADD(docket->arena, docket->verdict->notes,
             sentence_of(docket->arena, part_title(docket, charge->subject.part), charge));
}

static struct finding write_up(struct arena *arena, const struct group *group) {
    const struct charge *charge = group->heaviest;
    struct finding finding = group->finding;
    finding.part = group->blame.part;
    finding.summary = sentence_of(arena, group->blame.title, charge);
    if (group->count > 1)
        finding.summary =
            arena_printf(arena, "%s (and %zu more like it)", finding.summary, group->count - 1);
    const char *slot = strstr(charge->remedy, "%s");
    finding.action = arena_printf(
        arena, "%s %.*s%s%s",
        finding.severity == SEVERITY_DEFECT ? "Drain the node and"
                                            : "Keep the node in service; if this returns,",
        (int)(slot - charge->remedy), charge->remedy, group->blame.title, slot + 2);
    return finding;
}

void docket_close(struct docket *docket) {
    LIST(struct group) groups = {0};
    FOR_EACH (charge, docket->charges) {
        struct blame blame = place_blame(docket, charge);
        struct group *group = NULL;
        FOR_EACH (other, groups)
            if (text_equal(other->blame.part, blame.part) &&
                text_equal(other->heaviest->topic, charge->topic))
                group = other;
        if (!group) {
            LIST_ADD(docket->arena, groups, (struct group){blame, charge});
            group = &groups.items[groups.count - 1];
        }
        group->count++;
        if (charge->severity > group->heaviest->severity ||
            (charge->severity == group->heaviest->severity &&
             charge->weight > group->heaviest->weight))
            group->heaviest = charge;
        group->finding.severity = MAX(group->finding.severity, charge->severity);
        for (size_t i = 0; i < COUNT_OF(charge->evidence) && charge->evidence[i].metric; i++)
            LIST_ADD(docket->arena, group->finding.evidence, charge->evidence[i]);
    }
    for (enum severity severity = SEVERITY_DEFECT; severity > SEVERITY_NONE; severity--)
        FOR_EACH (group, groups)
            if (group->finding.severity == severity)
                LIST_ADD(docket->arena, docket->verdict->findings, write_up(docket->arena, group));
}
