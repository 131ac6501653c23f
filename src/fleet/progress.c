#include "fleet/progress.h"

#include "base/text.h"

const char *progress_text(struct arena *arena, const struct campaign *campaign, double elapsed) {
    static const char *const words[] = {"waiting", "connecting", "running", "waiting for others",
                                        "done",    "failed"};
    static const enum outpost_state order[] = {OUTPOST_DONE,       OUTPOST_RUNNING, OUTPOST_ARRIVED,
                                               OUTPOST_CONNECTING, OUTPOST_WAITING, OUTPOST_LOST};
    size_t counts[COUNT_OF(words)] = {0};
    double done = 0, left = 0;
    FOR_EACH (outpost, campaign->outposts) {
        counts[outpost->state]++;
        double share = outpost->state >= OUTPOST_DONE ? 1 : outpost->share;
        done += outpost->link && outpost->state != OUTPOST_LOST ? share : 0;
        left += 1 - share;
    }
    text_list pieces = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (counts[order[i]] || order[i] == OUTPOST_DONE)
            LIST_ADD(arena, pieces,
                     arena_printf(arena, "%zu %s", counts[order[i]], words[order[i]]));
    const char *text = text_join(arena, &pieces, ", ");
    if (left == 0 || done < 0.1 * left)
        return text;
    double seconds = elapsed * left / done;
    return arena_printf(arena, "%s; about %.0f %s left", text,
                        seconds < 120 ? seconds + 0.5 : seconds / 60, seconds < 120 ? "s" : "min");
}
