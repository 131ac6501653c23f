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

bool health_state_read(struct arena *arena, const char *path, struct health_state *state,
                       struct error *error) {
    *state = (struct health_state){path ? path : usual_path(arena), .acknowledged_sequence = -1};
    size_t size = 0;
    if (!state->path || access(state->path, F_OK) != 0)
        return true;
    const char *text = file_read(arena, state->path, 16 << 20, &size, error);
    if (!text || !size)
        return text != NULL;
    json_object *json = json_owned(arena, json_tokener_parse(text));
    if (!json_has(json, "acknowledged_sequence") ||
        json_integer_at(json, "format") != HEALTH_STATE_FORMAT)
        return REFUSE(error,
                      "%s is no health state of format %d; remove it, or name another with --state",
                      state->path, HEALTH_STATE_FORMAT);
    json_object *newer = json_object_object_get(json, "newer");
    if (text_equal(json_text_at(arena, newer, "boot"), health_boot(arena)))
        *state = (struct health_state){state->path, json_object_object_get(json, "older"), newer,
                                       json_integer_at(json, "acknowledged_sequence")};
    return true;
}

static bool is_due(const struct health_state *state, const json_object *now) {
    return !state->newer ||
           json_number_at(now, "seconds") - json_number_at(state->newer, "seconds") >
               rotation_seconds;
}

const json_object *health_state_earlier(const struct health_state *state, const json_object *now) {
    return state->older && !is_due(state, now) ? state->older : state->newer;
}

bool health_state_write(struct arena *arena, const struct health_state *state, json_object *now,
                        bool acknowledge, struct error *error) {
    if (!state->path)
        return FAIL(error, "there is no place for the state; give one with --state");
    if (!acknowledge && !is_due(state, now))
        return true;
    json_object *json = json_owned(arena, json_object_new_object());
    json_put_integer(json, "format", HEALTH_STATE_FORMAT);
    json_put_integer(json, "acknowledged_sequence",
                     acknowledge && json_has(now, "log_sequence")
                         ? json_integer_at(now, "log_sequence")
                         : state->acknowledged_sequence);
    json_put(json, "older", acknowledge ? NULL : json_object_get(state->newer));
    json_put(json, "newer", json_object_get(now));
    return file_make_directories(dirname(arena_text(arena, state->path)), error) &&
           json_write_file(state->path, json, error);
}
