#include "results/message.h"

#include "base/text.h"

enum { PROTOCOL_VERSION = 1 };

const char *message_line(struct arena *arena, const char *kind, json_object *body) {
    json_object *message = json_owned(arena, json_object_new_object());
    json_put_integer(message, "assay", PROTOCOL_VERSION);
    json_put(message, kind, body);
    return arena_printf(arena, "%s\n", json_line(message));
}

void message_send(FILE *channel, const char *kind, json_object *body) {
    struct arena scope = {0};
    fputs(message_line(&scope, kind, body), channel);
    fflush(channel);
    arena_release(&scope);
}

json_object *message_parse(struct arena *arena, const char *line) {
    // A program named in a mode's prefix may leave an unfinished line in front.
    const char *start = strstr(line, "{\"assay\":");
    json_object *message = start ? json_owned(arena, json_tokener_parse(start)) : NULL;
    return message && json_integer_at(message, "assay") == PROTOCOL_VERSION ? message : NULL;
}
