#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/random.h>

bool text_list_has(const text_list *list, const char *text) {
    FOR_EACH (item, *list)
        if (text_equal(*item, text))
            return true;
    return false;
}

static int bytewise(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void text_list_sort_distinct(text_list *list) {
    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof *list->items, bytewise);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (!text_equal(list->items[i], list->items[kept - 1]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

text_list text_list_of(const char *const *null_terminated) {
    text_list list = {.items = (const char **)null_terminated};
    while (null_terminated[list.count])
        list.count++;
    return list;
}

text_list text_split(struct arena *arena, const char *text, const char *separators) {
    text_list pieces = {0};
    char *rest = arena_text(arena, text);
    for (char *piece; (piece = strsep(&rest, separators));)
        if (*piece)
            LIST_ADD(arena, pieces, piece);
    return pieces;
}

bool text_split_words(struct arena *arena, const char *line, text_list *words,
                      struct error *error) {
    char *out = NEW_ARRAY(arena, char, strlen(line) + 1);
    for (const char *in = line; *in;) {
        if (isspace((unsigned char)*in)) {
            in++;
            continue;
        }
        LIST_ADD(arena, *words, out);
        char quote = 0;
        for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
            if (*in == '\\' && in[1] && (!quote || (quote == '"' && strchr("\"\\", in[1]))))
                *out++ = *++in;
            else if (*in == quote)
                quote = 0;
            else if (!quote && (*in == '"' || *in == '\''))
                quote = *in;
            else
                *out++ = *in;
        }
        if (quote)
            return REFUSE(error, "the quote %c is never closed in: %s", quote, line);
        out++;
    }
    return true;
}

void text_list_extend(struct arena *arena, text_list *list, const char *const *words) {
    for (; *words; words++)
        LIST_ADD(arena, *list, *words);
}

const char *text_lower(struct arena *arena, const char *text) {
    char *lower = arena_text(arena, text);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

const char *text_random(struct arena *arena) {
    unsigned long long bits = 0;
    if (getrandom(&bits, sizeof bits, 0) != sizeof bits)
        abort();
    return arena_printf(arena, "%016llx", bits);
}

char *text_join(struct arena *arena, const text_list *list, const char *separator) {
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    FOR_EACH (item, *list)
        fprintf(out, "%s%s", item == list->items ? "" : separator, *item);
    return text_stream_close(&stream, arena);
}

const char *text_field(struct arena *arena, const char *lines, const char *name) {
    for (const char *line = lines; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (!text_starts_with(line, name))
            continue;
        const char *value = line + strlen(name) + strspn(line + strlen(name), " \t");
        if (*value == ':' || *value == '=') {
            value += 1 + strspn(value + 1, " \t\"");
            return arena_printf(arena, "%.*s", (int)strcspn(value, "\"\n"), value);
        }
    }
    return NULL;
}

bool text_to_integer(const char *text, long *value) {
    char *end = NULL;
    errno = 0;
    *value = strtol(text, &end, 10);
    return end != text && !*end && !errno;
}

bool text_to_number(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && !*end && isfinite(*value);
}

bool text_to_seconds(const char *text, double *seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *end = NULL;
    double count = strtod(text, &end);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        *seconds = count * units[i].seconds;
        if (strcasecmp(end + (*end == ' '), units[i].name) == 0)
            return *seconds > 0 && isfinite(*seconds);
    }
    return false;
}

struct short_text text_of_number(double value) {
    struct short_text number;
    if (value == rint(value) && fabs(value) < 1e16) {
        snprintf(number.text, sizeof number.text, "%.1f", value);
        return number;
    }
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value)
            break;
    }
    return number;
}

struct short_text text_of_figure(double value) {
    struct short_text figure;
    snprintf(figure.text, sizeof figure.text, fabs(value) >= 99.95 ? "%.0f" : "%#.3g", value);
    return figure;
}

struct short_text text_of_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    struct short_text size;
    snprintf(size.text, sizeof size.text, "%.4g %s", bytes, units[unit]);
    return size;
}

static int folded(char c) {
    return c == '-' ? '_' : tolower((unsigned char)c);
}

static size_t edit_distance(const char *a, const char *b) {
    enum { LONGEST = 96 };
    size_t row[LONGEST + 1];
    size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t diagonal = row[0];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced = diagonal + (folded(a[i - 1]) != folded(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b_length];
}

void text_refuse_unknown(struct error *error, const char *what, const char *name,
                         const text_list *known) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    FOR_EACH (candidate, *known) {
        // A shortened name is as near as one slip of the finger.
        size_t distance = edit_distance(name, *candidate) * 2;
        if (strlen(name) > 2 && strcasestr(*candidate, name))
            distance = MIN(distance, 3);
        if (distance < least) {
            least = distance;
            nearest = *candidate;
        }
    }
    if (nearest)
        error_set(error, ERROR_REFUSED, "unknown %s '%.200s'; the nearest is '%s'", what, name,
                  nearest);
    else
        error_set(error, ERROR_REFUSED, "unknown %s '%.200s'", what, name);
}

FILE *text_stream_open(struct text_stream *stream) {
    stream->file = open_memstream(&stream->text, &stream->size);
    if (!stream->file)
        abort();
    return stream->file;
}

char *text_stream_close(struct text_stream *stream, struct arena *arena) {
    if (fclose(stream->file) != 0)
        abort();
    arena_defer(arena, free, stream->text);
    return stream->text;
}
