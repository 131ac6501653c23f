#include "base/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 256 << 10 };

static void close_file(void *file) {
    fclose(file);
}

bool lines_open(struct arena *scope, const char *path, struct lines *lines, struct error *error) {
    *lines = (struct lines){path, .file = fopen(path, "re")};
    if (!lines->file)
        return REFUSE(error, "cannot read %s: %s", path, strerror(errno));
    arena_defer(scope, close_file, lines->file);
    lines->buffer =
        NEW_ARRAY(scope, char, LINES_MAX_BYTES + CHUNK_BYTES + 1); // touched only as needed
    return true;
}

bool lines_next(struct lines *lines, char **line, size_t *length, struct error *error) {
    char *end = memchr(lines->buffer + lines->start, '\n', lines->end - lines->start);
    if (!end) {
        memmove(lines->buffer, lines->buffer + lines->start, lines->end - lines->start);
        lines->end -= lines->start;
        lines->start = 0;
    }
    while (!end && !feof(lines->file)) {
        if (lines->end > LINES_MAX_BYTES)
            return REFUSE(error, "%s:%ld: the line is longer than the limit of %d MiB", lines->path,
                          lines->number + 1, LINES_MAX_BYTES >> 20);
        size_t count = fread(lines->buffer + lines->end, 1, CHUNK_BYTES, lines->file);
        if (ferror(lines->file))
            return REFUSE(error, "cannot read %s: %s", lines->path, strerror(errno));
        end = memchr(lines->buffer + lines->end, '\n', count);
        lines->end += count;
    }
    *line = end || lines->start < lines->end ? lines->buffer + lines->start : NULL;
    if (!*line)
        return true;
    *length = end ? (size_t)(end - *line) : lines->end - lines->start;
    (*line)[*length] = 0;
    lines->start += *length + (end != NULL);
    lines->number++;
    return strlen(*line) == *length ||
           REFUSE(error,
                  "%s:%ld: the line holds a NUL; the file must be whole, uncompressed UTF-8 text",
                  lines->path, lines->number);
}

bool line_buffer_add(struct line_buffer *buffer, const char *piece, size_t length) {
    if (buffer->length + length >= buffer->capacity) {
        buffer->capacity = 2 * buffer->length + length + 1;
        char *larger = realloc(buffer->text, buffer->capacity);
        if (!larger)
            abort();
        buffer->text = larger;
    }
    memcpy(buffer->text + buffer->length, piece, length);
    buffer->length += length;
    buffer->text[buffer->length] = 0;
    return buffer->length < 16 << 20;
}

void line_buffer_clear(struct line_buffer *buffer) {
    free(buffer->text);
    *buffer = (struct line_buffer){0};
}
