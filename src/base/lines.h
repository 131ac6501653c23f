// Reads a file or pipe of any size, line by line.
#pragma once

#include <stdio.h>

#include "base/arena.h"
#include "base/error.h"

enum { LINES_MAX_BYTES = 64 << 20 };

struct lines {
    const char *path;
    long number; // of the last line given
    FILE *file;
    char *buffer;
    size_t start, end;
};

bool lines_open(struct arena *scope, const char *path, struct lines *lines, struct error *error);
// Sets `line` to NULL at the end. A line has no line break and no NUL, and lasts until the next
// call.
bool lines_next(struct lines *lines, char **line, size_t *length, struct error *error);

// One line that arrives in pieces. Starts as {0}.
struct line_buffer {
    char *text;
    size_t length, capacity;
};

// False once the line has reached 16 MiB.
bool line_buffer_add(struct line_buffer *buffer, const char *piece, size_t length);
void line_buffer_clear(struct line_buffer *buffer);
