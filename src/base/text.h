#pragma once

#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/error.h"

// NULL equals only NULL.
static inline bool text_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline bool text_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_list_has(const text_list *list, const char *text);
// Bytewise, and without repeats.
void text_list_sort_distinct(text_list *list);
text_list text_list_of(const char *const *null_terminated);
// Empty pieces are left out.
text_list text_split(struct arena *arena, const char *text, const char *separators);
// Adds the words of `line` as a shell would split it, without expanding anything.
bool text_split_words(struct arena *arena, const char *line, text_list *words, struct error *error);
// Adds words, up to a NULL.
void text_list_extend(struct arena *arena, text_list *list, const char *const *words);
#define ADD_WORDS(arena, list, ...)                                                                \
    text_list_extend(arena, list, (const char *const[]){__VA_ARGS__, NULL})
const char *text_lower(struct arena *arena, const char *text);
// Sixteen random hexadecimal digits.
const char *text_random(struct arena *arena);
char *text_join(struct arena *arena, const text_list *list, const char *separator);

// The value of the first line "<name>: <value>" or "<name>=<value>", or NULL. `lines` may be NULL.
const char *text_field(struct arena *arena, const char *lines, const char *name);

// The whole text must be the number.
bool text_to_integer(const char *text, long *value);
bool text_to_number(const char *text, double *value);

// "90", "90s", "1.5m" or "2h".
bool text_to_seconds(const char *text, double *seconds);

struct short_text {
    char text[40];
};

// The shortest text that reads back as `value`, spelt as Python spells a float.
struct short_text text_of_number(double value);
// Three or four digits, for people.
struct short_text text_of_figure(double value);
struct short_text text_of_bytes(double bytes);

// Refuses `name` as an unknown `what`, and offers the nearest of `known`.
void text_refuse_unknown(struct error *error, const char *what, const char *name,
                         const text_list *known);
#define REFUSE_UNKNOWN(...) (text_refuse_unknown(__VA_ARGS__), error_result())

// Builds a text with stdio.
struct text_stream {
    FILE *file;
    char *text;
    size_t size;
};

FILE *text_stream_open(struct text_stream *stream);
char *text_stream_close(struct text_stream *stream, struct arena *arena);
