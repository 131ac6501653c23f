#include "run/directory.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "results/files.h"

static const char *const log_names[] = {"sb-run.log", "sb-exec.log", "sb-bench.log"};

static void close_log(void *file) {
    fclose(file);
}

// Two runs in one second each get a directory of their own.
static const char *make_dated_directory(struct arena *arena, struct error *error) {
    char dated[64];
    time_t now = time(NULL);
    struct tm parts;
    strftime(dated, sizeof dated, "outputs/%F_%H-%M-%S", localtime_r(&now, &parts));
    if (!file_make_directories("outputs", error))
        return NULL;
    const char *path = arena_text(arena, dated);
    for (int twin = 2; mkdir(path, 0777) != 0 && errno == EEXIST; twin++)
        path = arena_printf(arena, "%s.%d", dated, twin);
    return path;
}

const char *directory_make(struct arena *arena, const char *path, struct error *error) {
    path = path ? path : make_dated_directory(arena, error);
    return path && file_make_directories(path, error) ? path : NULL;
}

static bool open_logs(struct arena *arena, struct directory *directory, struct error *error) {
    for (enum log log = directory->flat ? LOG_LAUNCHES : LOG_RUN; log < LOG_COUNT; log++) {
        const char *path =
            arena_printf(arena, "%s/%s", log == LOG_RUN ? directory->path : directory->node_path,
                         log_names[log]);
        directory->logs[log] = fopen(path, "ae");
        if (!directory->logs[log])
            return FAIL(error, "cannot write %s: %s", path, strerror(errno));
        arena_defer(arena, close_log, directory->logs[log]);
    }
    return true;
}

// An earlier run's verdict must not pass for this one's, and none of its files may be lost.
bool directory_begin_run(struct arena *arena, const char *path, const struct node *config,
                         struct error *error) {
    static const char *const earlier[] = {"verdict.json", "report.html", "results-summary.jsonl",
                                          "mpi_pattern.txt"};
    for (size_t i = 0; i < COUNT_OF(earlier); i++)
        if (!directory_move_aside(arena, arena_printf(arena, "%s/%s", path, earlier[i]), error))
            return false;
    const char *config_path = arena_printf(arena, "%s/sb.config.yaml", path);
    return directory_move_aside(arena, config_path, error) &&
           (!config || file_write(config_path, document_to_yaml(arena, config), error));
}

struct directory *directory_open(struct arena *arena, const char *path, const struct config *config,
                                 bool flat, struct error *error) {
    struct directory *directory = NEW(arena, struct directory);
    directory->path = directory_make(arena, path, error);
    if (!directory->path)
        return NULL;
    directory->node = node_own_name(arena);
    directory->flat = flat;
    directory->node_path =
        flat ? directory->path
             : arena_printf(arena, "%s/nodes/%s", directory->path, directory->node);
    return file_make_directories(directory->node_path, error) &&
                   open_logs(arena, directory, error) &&
                   (flat || (directory_begin_run(arena, directory->path, config->document, error) &&
                             file_write(arena_printf(arena, "%s/hostfile", directory->path),
                                        arena_printf(arena, "%s\n", directory->node), error)))
               ? directory
               : NULL;
}

bool directory_put(const struct directory *directory, const char *path, const char *text,
                   enum placing placing, struct error *error) {
    if (!directory->uplink)
        return node_file_store(directory->node_path, path, text, placing, error);
    json_object *file = json_object_new_object();
    json_put_text(file, "path", path);
    json_put_integer(file, "placing", placing);
    uplink_send_file(directory->uplink, file, text);
    return true;
}

static bool put_json(const struct directory *directory, const char *path, json_object *json,
                     enum placing placing, struct error *error) {
    struct arena scope = {0};
    bool put = directory_put(
        directory, path,
        arena_printf(&scope, "%s\n", directory->uplink ? json_line(json) : json_indented(json)),
        placing, error);
    arena_release(&scope);
    return put;
}

void directory_send_logs(struct directory *directory) {
    for (enum log log = LOG_LAUNCHES; directory && directory->uplink && log < LOG_COUNT; log++) {
        struct arena scope = {0};
        const char *text = text_stream_close(&directory->unsent[log], &scope);
        directory->logs[log] = text_stream_open(&directory->unsent[log]);
        if (*text)
            directory_put(directory, log_names[log], text, PLACE_AFTER, NULL);
        arena_release(&scope);
    }
}

static void drop_unsent(void *resource) {
    struct arena scope = {0};
    text_stream_close(resource, &scope);
    arena_release(&scope);
}

struct directory *directory_open_uplink(struct arena *arena, struct uplink *uplink) {
    struct directory *directory = NEW(arena, struct directory);
    *directory = (struct directory){"the controller's directory", .node = node_own_name(arena),
                                    .uplink = uplink};
    for (enum log log = LOG_LAUNCHES; log < LOG_COUNT; log++) {
        directory->logs[log] = text_stream_open(&directory->unsent[log]);
        arena_defer(arena, drop_unsent, &directory->unsent[log]);
    }
    return directory;
}

void directory_log(const struct directory *directory, enum log log, const char *file, int line,
                   const char *level, const char *format, ...) {
    FILE *out = directory ? directory->logs[log] : NULL;
    if (!out)
        return;
    struct timespec now;
    struct tm parts;
    char date[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%F %T", localtime_r(&now.tv_sec, &parts));
    fprintf(out, "[%s,%03ld %s:%d][%s:%d][%s] ", date, now.tv_nsec / 1000000, directory->node,
            getpid(), file, line, level);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    putc('\n', out);
    fflush(out);
}

static const char *rank_file(struct arena *arena, const struct launch *launch, const char *name) {
    return arena_printf(arena, "benchmarks/%s/rank%ld/%s", launch->step->entry->key, launch->rank,
                        name);
}

bool directory_save_result(const struct directory *directory, const struct launch *launch,
                           struct error *error) {
    struct arena scope = {0};
    json_object *raw = launch->invocation.common.log_raw_data
                           ? json_owned(&scope, json_object_new_object())
                           : NULL;
    json_object *results = json_owned(&scope, result_file_json(&launch->result, raw));
    json_put_text(json_item(results, 0), "launch", launch->identity);
    bool saved = put_json(directory, rank_file(&scope, launch, "results.json"), results,
                          PLACE_AFRESH, error) &&
                 (!raw || put_json(directory, rank_file(&scope, launch, "rawdata.log"), raw,
                                   PLACE_OVER, error));
    arena_release(&scope);
    return saved;
}

bool directory_save_second_result(const struct directory *directory, const struct launch *launch,
                                  struct error *error) {
    struct arena scope = {0};
    bool saved = put_json(directory, rank_file(&scope, launch, "second-results.json"),
                          json_owned(&scope, result_file_json(launch->second_result, NULL)),
                          PLACE_OVER, error);
    arena_release(&scope);
    return saved;
}

bool directory_save_observation(const struct directory *directory, const struct step *step,
                                struct error *error) {
    struct arena scope = {0};
    bool saved = !step->seen.lines.count ||
                 directory_put(directory, rank_file(&scope, step->launches.items, "monitor.jsonl"),
                               text_join(&scope, &step->seen.lines, ""), PLACE_OVER, error);
    arena_release(&scope);
    return saved;
}

bool directory_save_summary(const struct directory *directory, const struct plan *plan,
                            struct error *error) {
    if (directory->flat)
        return true;
    struct arena scope = {0};
    json_object *summary = json_owned(&scope, json_object_new_object());
    FOR_EACH_LAUNCH (launch, plan)
        if (launch->ended)
            summary_add(summary, launch->result.name, &launch->result, launch->suffix);
    FOR_EACH (step, plan->steps)
        observation_summarise(&step->seen, summary);
    bool saved = directory->uplink ||
                 put_json(directory, "results-summary.json", summary, PLACE_OVER, error);
    json_put_text(summary, "system/gpu_name", directory->gpu_name);
    FOR_EACH_MEMBER (name, value, directory->settings)
        json_put(summary, arena_printf(&scope, "system/%s", name), json_object_get(value));
    if (directory->uplink) {
        put_json(directory, "results-summary.json", summary, PLACE_OVER, error);
    } else {
        json_put_text(summary, "node", directory->node);
        saved =
            saved && file_write(arena_printf(&scope, "%s/results-summary.jsonl", directory->path),
                                arena_printf(&scope, "%s\n", json_line(summary)), error);
    }
    arena_release(&scope);
    return saved;
}
