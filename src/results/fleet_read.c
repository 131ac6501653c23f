// Threads parse the lines side by side, and add them to the fleet in the file's order.
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/json.h"
#include "base/lines.h"
#include "base/text.h"
#include "results/fleet.h"

enum { MOST_THREADS = 8 };

struct loader {
    struct fleet *fleet;
    struct names nodes;
    index_list layout; // the metrics of the line before, which most lines repeat

    pthread_mutex_t reading, adding;
    pthread_cond_t turn_changed;
    struct lines lines;
    long taken, added;
    _Atomic bool failed;
    struct error *error;
};

struct parsed_line {
    long turn, number;
    json_object *object;
    struct error error;
};

static bool add_value(struct fleet *fleet, size_t metric, json_object *value, struct error *error) {
    const char *text = NULL;
    enum json_type type = json_object_get_type(value);
    if (type == json_type_array || type == json_type_object)
        return REFUSE(error, "'%.300s' must be a single value", fleet->metrics.list.items[metric]);
    if (type == json_type_string)
        text = arena_text(fleet->arena, json_object_get_string(value));
    else if (type == json_type_boolean)
        text = json_object_get_boolean(value) ? fleet_true : fleet_false;
    fleet_add_entry(fleet, metric, fleet->nodes.count - 1,
                    text || !value ? (double)NAN : json_object_get_double(value), text);
    return true;
}

static bool add_line(struct loader *loader, struct parsed_line *line) {
    struct fleet *fleet = loader->fleet;
    json_object *name = json_object_object_get(line->object, "node");
    if (!(json_object_is_type(name, json_type_string) ||
          json_object_is_type(name, json_type_int)) ||
        !*json_object_get_string(name))
        return REFUSE(&line->error, "the line has no \"node\" with a name");
    const char *node = arena_text(fleet->arena, json_object_get_string(name));
    if (names_find(&loader->nodes, node) != NO_NAME && !fleet->repeated_node)
        fleet->repeated_node = arena_printf(fleet->arena, "%s:%ld: the node %s is there twice",
                                            loader->lines.path, line->number, node);
    names_add(&loader->nodes, node);
    LIST_ADD(fleet->arena, fleet->nodes, node);
    size_t position = 0;
    json_object_object_foreach (line->object, key, value) {
        if (value == name)
            continue;
        if (position == loader->layout.count)
            LIST_ADD(fleet->arena, loader->layout, fleet_add_metric(fleet, key));
        size_t *metric = &loader->layout.items[position++];
        if (strcmp(fleet->metrics.list.items[*metric], key) != 0)
            *metric = fleet_add_metric(fleet, key);
        if (!add_value(fleet, *metric, value, &line->error))
            return false;
    }
    return true;
}

// False at the end of the file. A line that cannot be read has no object.
static bool parse_next(struct loader *loader, struct parsed_line *line) {
    char *text = NULL;
    size_t length = 0;
    bool read = false;
    pthread_mutex_lock(&loader->reading);
    while ((read = lines_next(&loader->lines, &text, &length, &line->error)) && text &&
           !text[strspn(text, " \t\r\xef\xbb\xbf")])
        continue;
    bool ended = read && !text;
    char *copy = read && text ? strdup(text) : NULL;
    line->turn = ended ? 0 : loader->taken++;
    line->number = read ? loader->lines.number : 0;
    pthread_mutex_unlock(&loader->reading);
    line->object = copy ? json_parse_flat(copy, length, &line->error) : NULL;
    if (copy && !line->object && strchr("{[", *copy) && !copy[1 + strspn(copy + 1, " \r")])
        REFUSE(&line->error, "the JSON is spread over lines; give results-summary.jsonl, which has "
                             "one line for each node");
    free(copy);
    return !ended;
}

static void *load_lines(void *argument) {
    struct loader *loader = argument;
    struct parsed_line line;
    while (!loader->failed && parse_next(loader, &line)) {
        pthread_mutex_lock(&loader->adding);
        while (loader->added != line.turn)
            pthread_cond_wait(&loader->turn_changed, &loader->adding);
        if (!loader->failed && !(line.object && add_line(loader, &line))) {
            *loader->error = line.error;
            if (line.number)
                error_add_context(loader->error, "%s:%ld", loader->lines.path, line.number);
            loader->failed = true;
        }
        loader->added++;
        pthread_cond_broadcast(&loader->turn_changed);
        pthread_mutex_unlock(&loader->adding);
        json_object_put(line.object);
    }
    return NULL;
}

static void load_on_threads(struct loader *loader) {
    pthread_t helpers[MOST_THREADS];
    size_t started = 0,
           wanted = (size_t)MIN(MAX(sysconf(_SC_NPROCESSORS_ONLN), 1), MOST_THREADS) - 1;
    while (started < wanted && pthread_create(&helpers[started], NULL, load_lines, loader) == 0)
        started++;
    load_lines(loader);
    while (started)
        pthread_join(helpers[--started], NULL);
}

bool fleet_read(struct fleet *fleet, const char *path, struct error *error) {
    struct arena scope = {0};
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        path = arena_printf(&scope, "%s/results-summary.jsonl", path);
    struct loader loader = {fleet,
                            {&scope},
                            .reading = PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_MUTEX_INITIALIZER,
                            PTHREAD_COND_INITIALIZER,
                            .error = error};
    FOR_EACH (node, fleet->nodes)
        names_add(&loader.nodes, *node);
    bool read = lines_open(&scope, path, &loader.lines, error);
    if (read)
        load_on_threads(&loader);
    read = read && !loader.failed && (loader.added || REFUSE(error, "%s is empty", path));
    arena_release(&scope);
    return read;
}
