#include "fleet/ranges.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "fleet/hosts.h"

enum { LONGEST_NAME = 253, MOST_DIGITS = 9 };

struct range {
    long first, last, step;
    int width;
    bool of_letters;
};

static bool is_number(const char *text) {
    return *text && strlen(text) <= MOST_DIGITS && !text[strspn(text, "0123456789")];
}

static bool read_range(struct arena *scope, const char *text, struct range *range) {
    text = *text == ':' ? arena_printf(scope, "0%s", text) : text;
    text_list ends = text_split(scope, text, ":-");
    size_t separators = 0;
    for (const char *c = text; *c; c++)
        separators += *c == ':' || *c == '-';
    if (ends.count != separators + 1 || ends.count > (strchr(text, '-') ? 2U : 3U) ||
        (ends.count == 3 && !is_number(ends.items[2])))
        return false;
    const char *first = ends.items[0], *last = ends.items[ends.count > 1];
    *range = (struct range){*first, *last, ends.count == 3 ? strtol(ends.items[2], NULL, 10) : 1,
                            *first == '0' ? (int)strlen(first) : 0, true};
    if (is_number(first) && is_number(last))
        *range = (struct range){strtol(first, NULL, 10), strtol(last, NULL, 10), range->step,
                                range->width};
    else if (first[1] || last[1] || !isalpha((unsigned char)*first) ||
             !isalpha((unsigned char)*last))
        return false;
    return range->first <= range->last && range->step > 0;
}

struct expansion {
    struct arena *arena;
    text_list *names;
    struct error *error;
    char name[LONGEST_NAME + MOST_DIGITS + 2];
};

// An IPv6 address before a port stands in brackets too.
static const char *next_range(const char *text, size_t length) {
    const char *open = strchr(text, '[');
    bool starts_host = open && (open == text ? length == 0 : open[-1] == '@');
    const char *close = open ? strchr(open, ']') : NULL;
    return starts_host && close &&
                   (memmem(open, (size_t)(close - open), "::", 2) || close - open > 16)
               ? NULL
               : open;
}

static bool expand(struct expansion *expansion, size_t length, const char *rest) {
    const char *open = next_range(rest, length), *close = open ? strchr(open, ']') : NULL;
    size_t plain = open ? (size_t)(open - rest) : strlen(rest);
    if (length + plain > LONGEST_NAME)
        return REFUSE(expansion->error, "a name is longer than %d bytes", LONGEST_NAME);
    memcpy(expansion->name + length, rest, plain);
    length += plain;
    if (!open) {
        LIST_ADD(expansion->arena, *expansion->names,
                 arena_printf(expansion->arena, "%.*s", (int)length, expansion->name));
        return expansion->names->count <= MOST_HOSTS ||
               REFUSE(expansion->error, "there are more than %d hosts", MOST_HOSTS);
    }
    struct arena scope = {0};
    text_list pieces =
        close ? text_split(&scope, arena_printf(&scope, "%.*s", (int)(close - open - 1), open + 1),
                           ", ")
              : (text_list){0};
    bool fine = pieces.count || REFUSE(expansion->error, "a range is empty or never closed");
    FOR_EACH (piece, pieces) {
        struct range range = {0};
        fine = fine &&
               (read_range(&scope, *piece, &range) ||
                REFUSE(expansion->error, "'%.100s' is no range such as 01-16 or 01:16", *piece));
        for (long at = range.first; fine && at <= range.last; at += range.step) {
            char *end = expansion->name + length;
            int added = range.of_letters ? sprintf(end, "%c", (int)at)
                                         : sprintf(end, "%0*ld", range.width, at);
            fine = expand(expansion, length + (size_t)added, close + 1);
        }
    }
    arena_release(&scope);
    return fine;
}

bool ranges_expand(struct arena *arena, const char *patterns, text_list *names,
                   struct error *error) {
    static const char separators[] = ",; \t\r\n";
    struct expansion expansion = {arena, names, error};
    while (*(patterns += strspn(patterns, separators))) {
        size_t length = 0;
        for (bool inside = false;
             patterns[length] && (inside || !strchr(separators, patterns[length])); length++)
            inside = patterns[length] == '[' || (inside && patterns[length] != ']');
        const char *pattern = arena_printf(arena, "%.*s", (int)length, patterns);
        if (!expand(&expansion, 0, pattern))
            return FAIL_WITHIN(error, "%.100s", pattern);
        patterns += length;
    }
    return true;
}
