#include "run/health_state.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static const double rotation_seconds = 3600;

static const char *usual_path(struct arena *arena) {
    const char *own = getenv("XDG_RUNTIME_DIR");
    return geteuid() == 0 ? system_path(arena, "/run/assay/health.json")
           : own          ? arena_printf(arena, "%s/assay/health.json", own)
                          : NULL;
}

void health_state_read(struct arena *arena, const char *path, struct health_state *state) {
    *state = (struct health_state){path ? path : usual_path(arena), .acknowledged_sequence = -1};
    size_t size = 0;
    struct error ignored;
    if (!state->path || access(state->path, F_OK) != 0)
        return;
    const char *text = file_read(arena, state->path, 16 << 20, &size, &ignored);
    json_object *json = text ? json_owned(arena, json_tokener_parse(text)) : NULL;
    if (!json_has(json, "acknowledged_sequence") ||
        json_integer_at(json, "format") != HEALTH_STATE_FORMAT) {
        state->is_foreign = path && (!text || size);
        return;
    }
    json_object *newer = json_object_object_get(json, "newer");
    if (text_equal(json_text_at(arena, newer, "boot"), health_boot(arena)))
        *state = (struct health_state){state->path, json_object_object_get(json, "older"), newer,
                                       json_integer_at(json, "acknowledged_sequence")};
}

static bool is_due(const struct health_state *state, const json_object *now) {
    return !state->newer ||
           json_number_at(now, "seconds") - json_number_at(state->newer, "seconds") >
               rotation_seconds;
}

const json_object *health_state_earlier(const struct health_state *state, const json_object *now) {
    return state->older && !is_due(state, now) ? state->older : state->newer;
}

// A counter that could not be read at first, as early in a boot, counts from its first reading.
static bool fill_gaps(json_object *stored, const json_object *now) {
    bool filled = false;
    json_object *parts = json_object_object_get(stored, "parts");
    FOR_EACH_MEMBER (name, facts, parts ? json_object_object_get(now, "parts") : NULL) {
        json_object *known = json_member(parts, name, json_object_new_object);
        FOR_EACH_MEMBER (fact, value, facts)
            if (json_object_is_type(known, json_type_object) && !json_has(known, fact))
                filled |= json_put(known, fact, json_object_get(value)) != NULL;
    }
    return filled;
}

bool health_state_write(struct arena *arena, const struct health_state *state, json_object *now,
                        bool acknowledge, struct error *error) {
    if (!state->path)
        return FAIL(error, "there is no place for the state; give one with --state");
    if (state->is_foreign)
        return FAIL(error, "%s is no health state of format %d, and is left as it is", state->path,
                    HEALTH_STATE_FORMAT);
    bool rotates = acknowledge || is_due(state, now), filled = fill_gaps(state->older, now);
    if (!fill_gaps(state->newer, now) && !filled && !rotates)
        return true;
    json_object *json = json_owned(arena, json_object_new_object());
    json_put_integer(json, "format", HEALTH_STATE_FORMAT);
    json_put_integer(json, "acknowledged_sequence",
                     acknowledge && json_has(now, "log_sequence")
                         ? json_integer_at(now, "log_sequence")
                         : state->acknowledged_sequence);
    json_put(json, "older",
             acknowledge ? NULL : json_object_get(rotates ? state->newer : state->older));
    json_put(json, "newer", json_object_get(rotates ? now : state->newer));
    return file_make_directories(dirname(arena_text(arena, state->path)), error) &&
           json_write_file(state->path, json, error);
}
