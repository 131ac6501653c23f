#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    const char *expression, *subject;
};

static void release(void *resource) {
    struct pattern *pattern = resource;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
    pcre2_match_context_free(pattern->limits);
}

struct pattern *pattern_compile(struct arena *arena, const char *expression, struct error *error) {
    // PCRE2 would read these otherwise than Python, in whose dialect users' files are written.
    static const char *const foreign[] = {"{,", "[:alpha:]", "[:digit:]", "[:alnum:]", "(*"};
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        const char *found = strstr(expression, foreign[i]);
        if (found && (found == expression || found[-1] != '\\')) {
            REFUSE(error, "bad regular expression '%.200s': %s is not supported", expression,
                   foreign[i]);
            return NULL;
        }
    }
    int problem = 0;
    size_t offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)expression, PCRE2_ZERO_TERMINATED, 0, &problem, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(problem, message, sizeof message);
        REFUSE(error, "bad regular expression '%.200s': %s", expression, message);
        return NULL;
    }
    struct pattern *pattern = NEW(arena, struct pattern);
    *pattern = (struct pattern){code, pcre2_match_data_create_from_pattern(code, NULL),
                                pcre2_match_context_create(NULL), expression};
    pcre2_set_match_limit(pattern->limits, PATTERN_MAX_STEPS);
    arena_defer(arena, release, pattern);
    return pattern;
}

static int match(struct pattern *pattern, const char *text, uint32_t options) {
    pattern->subject = text;
    return pcre2_match(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, options,
                       pattern->match, pattern->limits);
}

bool pattern_matches_start(struct pattern *pattern, const char *text) {
    return match(pattern, text, PCRE2_ANCHORED) > 0;
}

bool pattern_search(struct pattern *pattern, const char *text, bool *found, struct error *error) {
    int result = match(pattern, text, 0);
    *found = result > 0;
    return *found || result == PCRE2_ERROR_NOMATCH ||
           REFUSE(error, "the regular expression '%.200s' takes over %d steps on '%.200s'",
                  pattern->expression, PATTERN_MAX_STEPS, text);
}

size_t pattern_group_count(const struct pattern *pattern) {
    return pcre2_get_ovector_count(pattern->match) - 1;
}

struct span pattern_group(const struct pattern *pattern, size_t number) {
    const size_t *ends = pcre2_get_ovector_pointer(pattern->match) + 2 * number;
    return ends[0] == PCRE2_UNSET ? (struct span){0}
                                  : (struct span){pattern->subject + ends[0], ends[1] - ends[0]};
}

struct span pattern_named_group(const struct pattern *pattern, const char *name) {
    int number = pcre2_substring_number_from_name(pattern->code, (PCRE2_SPTR)name);
    return number > 0 ? pattern_group(pattern, (size_t)number) : (struct span){0};
}
