#include "run/node_files.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "results/files.h"

bool directory_move_aside(struct arena *arena, const char *path, struct error *error) {
    if (access(path, F_OK) != 0 || rmdir(path) == 0)
        return true;
    const char *backup = path;
    for (int number = 1; access(backup, F_OK) == 0; number++)
        backup = arena_printf(arena, "%s.bak%d", path, number);
    return rename(path, backup) == 0 ||
           FAIL(error, "cannot move %s aside: %s", path, strerror(errno));
}

// No link is ever made in a run directory, so names alone decide where a path leads.
static bool stays_inside(const char *path) {
    enum { MOST_DEPTH = 5 };
    for (int depth = 0; depth < MOST_DEPTH && *path && *path != '.' && *path != '/'; depth++) {
        path += strcspn(path, "/");
        if (!*path++)
            return true;
    }
    return false;
}

static bool append(const char *path, const char *text, struct error *error) {
    FILE *file = fopen(path, "ae");
    bool written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool node_file_store(const char *node_path, const char *path, const char *text,
                     enum placing placing, struct error *error) {
    if (!stays_inside(path) || (placing == PLACE_AFRESH && !strchr(path, '/')))
        return REFUSE(error, "'%.200s' cannot name one of a node's files", path);
    struct arena scope = {0};
    const char *whole = arena_printf(&scope, "%s/%s", node_path, path),
               *folder = dirname(arena_text(&scope, whole));
    bool stored = (placing != PLACE_AFRESH || directory_move_aside(&scope, folder, error)) &&
                  file_make_directories(folder, error) &&
                  (placing == PLACE_AFTER ? append : file_write)(whole, text, error);
    arena_release(&scope);
    return stored;
}

json_object *node_files_of_run(struct arena *arena, const char *node_path, const char *run) {
    struct arena scope = {0};
    json_object *results = json_owned(arena, json_object_new_object());
    text_list keys = file_names(&scope, arena_printf(&scope, "%s/benchmarks", node_path));
    FOR_EACH (key, keys) {
        const char *folder = arena_printf(&scope, "%s/benchmarks/%s", node_path, *key);
        text_list ranks = file_names(&scope, folder);
        FOR_EACH (rank, ranks) {
            json_object *file =
                json_object_from_file(arena_printf(&scope, "%s/%s/results.json", folder, *rank));
            json_object *result = json_item(file, 0);
            const char *launch = json_text_at(&scope, result, "launch");
            if (launch && text_starts_with(launch, run) && result_file_is_whole(result)) {
                json_object_object_del(result, "raw_data");
                json_put(results, launch, json_object_get(result));
            }
            json_object_put(file);
        }
    }
    arena_release(&scope);
    return results;
}
