#include "base/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
};

static void release(void *resource) {
    struct pattern *pattern = resource;
    pcre2_match_data_free(pattern->match);
    pcre2_code_free(pattern->code);
}

struct pattern *pattern_compile(struct arena *arena, const char *expression, struct error *error) {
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
    *pattern = (struct pattern){code, pcre2_match_data_create_from_pattern(code, NULL)};
    arena_defer(arena, release, pattern);
    return pattern;
}

bool pattern_matches_start(struct pattern *pattern, const char *text) {
    return pcre2_match(pattern->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, PCRE2_ANCHORED,
                       pattern->match, NULL) > 0;
}
