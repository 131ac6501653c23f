#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

char *file_read(struct arena *arena, const char *path, size_t limit, size_t *size,
                struct error *error) {
    FILE *file = fopen(path, "re");
    if (!file) {
        REFUSE(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    char chunk[16384];
    size_t total = 0;
    for (size_t count; total <= limit && (count = fread(chunk, 1, sizeof chunk, file)) > 0;)
        total += fwrite(chunk, 1, count, out);
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    char *text = text_stream_close(&stream, arena);
    *size = total;
    if (problem)
        REFUSE(error, "cannot read %s: %s", path, strerror(problem));
    else if (total > limit)
        REFUSE(error, "%s is larger than the limit of %s", path, text_of_bytes((double)limit).text);
    return problem || total > limit ? NULL : text;
}

char *file_read_text(struct arena *arena, const char *path, size_t limit, struct error *error) {
    size_t size = 0;
    char *text = file_read(arena, path, limit, &size, error);
    if (text && strlen(text) != size) {
        REFUSE(error, "%s is binary or UTF-16; save it as UTF-8", path);
        return NULL;
    }
    return text && text_starts_with(text, "\xef\xbb\xbf") ? text + 3 : text;
}

bool draft_open(struct draft *draft, const char *path, struct error *error) {
    snprintf(draft->draft_path, sizeof draft->draft_path, "%s.%d.part", path, getpid());
    draft->path = path;
    draft->file = fopen(draft->draft_path, "wxe");
    if (draft->file)
        setvbuf(draft->file, draft->buffer, _IOFBF, sizeof draft->buffer);
    return draft->file || FAIL(error, "cannot write %s: %s", path, strerror(errno));
}

bool draft_publish(struct draft *draft, struct error *error) {
    bool written = !ferror(draft->file);
    if (fclose(draft->file) == 0 && written && rename(draft->draft_path, draft->path) == 0)
        return true;
    FAIL(error, "cannot write %s: %s", draft->path, strerror(errno));
    unlink(draft->draft_path);
    return false;
}

bool file_write(const char *path, const char *text, struct error *error) {
    struct draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    fputs(text, draft.file);
    return draft_publish(&draft, error);
}

bool file_make_directories(const char *path, struct error *error) {
    char partial[PATH_MAX];
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof partial)
        return FAIL(error, "'%.200s' cannot name a directory", path);
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    for (size_t end = 1; end <= length; end++) {
        if (path[end] && path[end] != '/')
            continue;
        snprintf(partial, end + 1, "%s", path);
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            return FAIL(error, "cannot create %s: %s", partial, strerror(errno));
    }
    return true;
}

__attribute__((format(printf, 2, 0))) static char *
rooted_path(struct arena *arena, const char *format, va_list arguments) {
    const char *root = getenv("ASSAY_SYSTEM_ROOT");
    return arena_printf(arena, "%s%s", root ? root : "", arena_vprintf(arena, format, arguments));
}

char *system_path(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *path = rooted_path(arena, format, arguments);
    va_end(arguments);
    return path;
}

char *system_text(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *path = rooted_path(arena, format, arguments);
    va_end(arguments);
    struct error ignored;
    size_t size = 0;
    char *text = file_read(arena, path, 16 << 20, &size, &ignored);
    if (text && size && text[size - 1] == '\n')
        text[size - 1] = 0;
    return text;
}

double system_number(const char *format, ...) {
    struct arena scope = {0};
    va_list arguments;
    va_start(arguments, format);
    char *text = system_text(&scope, "%s", arena_vprintf(&scope, format, arguments)), *end = NULL;
    va_end(arguments);
    double number = text ? strtod(text, &end) : 0;
    arena_release(&scope);
    return end == text ? (double)NAN : number;
}

text_list system_names(struct arena *arena, const char *folder) {
    return file_names(arena, system_path(arena, "%s", folder));
}

text_list file_names(struct arena *arena, const char *folder) {
    text_list names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (*entries[i]->d_name != '.')
            LIST_ADD(arena, names, arena_text(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

const char *system_link_name(struct arena *arena, const char *link) {
    char target[PATH_MAX] = "";
    return readlink(system_path(arena, "%s", link), target, sizeof target - 1) > 0
               ? arena_text(arena, basename(target))
               : NULL;
}

bool system_has(const char *path) {
    struct arena scope = {0};
    bool found = access(system_path(&scope, "%s", path), F_OK) == 0;
    arena_release(&scope);
    return found;
}

text_list file_glob(struct arena *arena, const char *pattern) {
    text_list paths = {0};
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            LIST_ADD(arena, paths, arena_text(arena, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

const char *file_find_program(struct arena *arena, const char *name) {
    const char *path = getenv("PATH");
    text_list folders = text_split(arena, path ? path : "/usr/bin", ":");
    char real[PATH_MAX];
    FOR_EACH (folder, folders)
        if (realpath(arena_printf(arena, "%s/%s", *folder, name), real) && access(real, X_OK) == 0)
            return arena_text(arena, real);
    return NULL;
}

const char *file_own_executable(struct arena *arena) {
    char path[PATH_MAX] = "";
    bool known = readlink("/proc/self/exe", path, sizeof path - 1) > 0;
    if (known && access(path, F_OK) != 0) // it has been replaced while we run
        return arena_printf(arena, "/proc/%d/exe", getpid());
    return arena_text(arena, known ? path : program_invocation_name);
}
