#pragma once

#include "base/arena.h"
#include "base/error.h"
#include <limits.h>
#include <stdio.h>

// Reads a file or pipe of at most `limit` bytes. The text is followed by a NUL.
char *file_read(struct arena *arena, const char *path, size_t limit, size_t *size,
                struct error *error);
// The same for a file that people write: without a BOM, and refused if it is no text.
char *file_read_text(struct arena *arena, const char *path, size_t limit, struct error *error);
// Writes the file whole under another name and renames it into place.
bool file_write(const char *path, const char *text, struct error *error);
// The same for a text too long to hold: write to `file`, then publish it.
struct draft {
    FILE *file;
    const char *path;
    char draft_path[PATH_MAX + 32];
    char buffer[1 << 16];
};

bool draft_open(struct draft *draft, const char *path, struct error *error);
bool draft_publish(struct draft *draft, struct error *error);

bool file_make_directories(const char *path, struct error *error);

// A path under /sys, /proc or /dev. ASSAY_SYSTEM_ROOT replaces the root, to replay a machine.
char *system_path(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// The text of a system file without its last line break, or NULL.
char *system_text(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
// The number at the start of a system file; NaN when there is none.
double system_number(const char *format, ...) __attribute__((format(printf, 1, 2)));
// The names in a folder, with their numbers in order.
text_list file_names(struct arena *arena, const char *folder);
text_list system_names(struct arena *arena, const char *folder);
// The last part of the path that a link leads to, or NULL.
const char *system_link_name(struct arena *arena, const char *link);
bool system_has(const char *path);
// The paths that match a shell pattern, sorted.
text_list file_glob(struct arena *arena, const char *pattern);
// The real path of a program on PATH, or NULL.
const char *file_find_program(struct arena *arena, const char *name);
const char *file_own_executable(struct arena *arena);
