#include "run/node_files.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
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

// rank0.bak1, rank0.bak2, rank0
static int by_age(const void *one, const void *other) {
    const char *first = *(const char *const *)one, *second = *(const char *const *)other;
    int order = !strchr(first, '.') - !strchr(second, '.');
    return order ? order : strverscmp(first, second);
}

void node_files_visit(const char *node_path, const char *run,
                      void (*take)(void *context, json_object *result), void *context) {
    struct arena scope = {0};
    text_list keys = file_names(&scope, arena_printf(&scope, "%s/benchmarks", node_path));
    FOR_EACH (key, keys) {
        const char *folder = arena_printf(&scope, "%s/benchmarks/%s", node_path, *key);
        text_list ranks = file_names(&scope, folder);
        if (ranks.count)
            qsort(ranks.items, ranks.count, sizeof *ranks.items, by_age);
        FOR_EACH (rank, ranks) {
            json_object *file =
                json_object_from_file(arena_printf(&scope, "%s/%s/results.json", folder, *rank));
            const char *launch = json_text_at(&scope, json_item(file, 0), "launch");
            if (launch && text_starts_with(launch, run))
                take(context, json_item(file, 0));
            json_object_put(file);
        }
    }
    arena_release(&scope);
}

static void keep_if_whole(void *results, json_object *result) {
    json_object_object_del(result, "raw_data");
    if (result_file_is_whole(result))
        json_put(results, json_object_get_string(json_object_object_get(result, "launch")),
                 json_object_get(result));
}

json_object *node_files_of_run(struct arena *arena, const char *node_path, const char *run) {
    json_object *results = json_owned(arena, json_object_new_object());
    node_files_visit(node_path, run, keep_if_whole, results);
    return results;
}
