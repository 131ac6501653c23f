#include "base/options.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

#define FOR_EACH_OPTION(group, spec, set)                                                          \
    for (const struct option_group *group = (set)->groups;                                         \
         group < (set)->groups + COUNT_OF((set)->groups); group++)                                 \
        for (const struct option_spec *spec = group->specs; spec && spec->name; spec++)

int option_choice(const char *const *choices, const char *word) {
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(choices[i], word) == 0)
            return i;
    return -1;
}

static bool read_number(const struct option_spec *spec, const char *word, double *value,
                        struct error *error) {
    long whole = 0;
    if (spec->type == OPTION_NUMBER) {
        if (!text_to_number(word, value))
            return REFUSE(error, "'%.200s' is not a number", word);
    } else if (text_to_integer(word, &whole)) {
        *value = (double)whole;
    } else {
        return REFUSE(error, "'%.200s' is not a whole number", word);
    }
    double most = spec->most != 0 ? spec->most : 0x1p53;
    if (*value < spec->least)
        return REFUSE(error, "%s is too small; the least is %.16g", word, spec->least);
    if (*value > most)
        return REFUSE(error, "%s is too large; the most is %.16g", word, most);
    return true;
}

static bool read_word(struct arena *arena, const struct option_spec *spec, void *field,
                      const char *word, struct error *error) {
    if (spec->choices) {
        int choice = option_choice(spec->choices, word);
        text_list known = text_list_of(spec->choices);
        if (choice < 0)
            return REFUSE_UNKNOWN(error, "value", word, &known);
        word = spec->choices[choice];
    }
    double number = 0;
    bool textual = spec->type == OPTION_TEXT || spec->type == OPTION_TEXTS;
    if ((!textual && !read_number(spec, word, &number, error)) ||
        (spec->check && !spec->check(word, error)))
        return false;
    if (spec->type == OPTION_INTEGER)
        *(long *)field = (long)number;
    else if (spec->type == OPTION_NUMBER)
        *(double *)field = number;
    else if (spec->type == OPTION_TEXT)
        *(const char **)field = word;
    else if (spec->type == OPTION_INTEGERS)
        LIST_ADD(arena, *(integer_list *)field, (long)number);
    else if (!spec->choices || !text_list_has(field, word))
        LIST_ADD(arena, *(text_list *)field, word);
    return true;
}

bool option_assign(struct arena *arena, const struct option_spec *spec, void *values,
                   const text_list *words, struct error *error) {
    void *field = (char *)values + spec->offset;
    if (spec->type == OPTION_FLAG) {
        *(bool *)field = true;
        return !words->count || REFUSE(error, "%s is a switch and takes no value, but got '%.200s'",
                                       spec->name, words->items[0]);
    }
    if (spec->type == OPTION_TEXTS && !spec->accumulates)
        *(text_list *)field = (text_list){0};
    else if (spec->type == OPTION_INTEGERS)
        *(integer_list *)field = (integer_list){0};
    else if (spec->type != OPTION_TEXTS && words->count > 1)
        return REFUSE(error, "%s takes one value, but got %zu", spec->name, words->count);
    bool may_be_empty = spec->type >= OPTION_INTEGERS && !spec->initial;
    if (!words->count && !may_be_empty)
        return REFUSE(error, "%s needs a value", spec->name);
    FOR_EACH (word, *words)
        if (!read_word(arena, spec, field, *word, error))
            return FAIL_WITHIN(error, "%s", spec->name);
    return true;
}

void options_reset(struct arena *arena, const struct option_set *set) {
    FOR_EACH_OPTION (group, spec, set) {
        void *field = (char *)group->values + spec->offset;
        if (spec->initial) {
            struct error error;
            text_list words = text_split(arena, spec->initial, " ");
            if (!option_assign(arena, spec, group->values, &words, &error))
                abort(); // a table's own default is wrong
        } else if (spec->type == OPTION_INTEGER) {
            *(long *)field = OPTION_UNSET;
        } else if (spec->type == OPTION_NUMBER) {
            *(double *)field = OPTION_UNSET;
        }
    }
}

const struct option_spec *options_find(const struct option_set *set, const char *name,
                                       void **values, struct error *error) {
    const struct option_spec *lengthened = NULL;
    size_t lengthenings = 0;
    FOR_EACH_OPTION (group, spec, set) {
        if (text_equal(spec->name, name) || text_equal(spec->alias, name)) {
            *values = group->values;
            return spec;
        }
        if (set->takes_prefixes && text_starts_with(spec->name, name)) {
            *values = group->values;
            lengthened = spec;
            lengthenings++;
        }
    }
    if (lengthenings == 1)
        return lengthened;
    struct arena scope = {0};
    text_list known = {0};
    FOR_EACH_OPTION (group, spec, set) {
        LIST_ADD(&scope, known, spec->name);
    }
    text_refuse_unknown(error, set->noun, name, &known);
    arena_release(&scope);
    return NULL;
}

static bool is_flag(const char *word) {
    return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1]));
}

bool options_parse(struct arena *arena, const struct option_set *set, const text_list *words,
                   struct error *error) {
    for (size_t i = 0; i < words->count;) {
        char *name = arena_text(arena, words->items[i++]);
        if (!is_flag(name))
            return REFUSE(error, "'%.200s' follows no %s", name, set->noun);
        text_list given = {0};
        char *equals = strchr(name, '=');
        if (equals) {
            *equals = 0;
            LIST_ADD(arena, given, equals + 1);
        }
        for (; i < words->count && !is_flag(words->items[i]); i++)
            LIST_ADD(arena, given, words->items[i]);
        void *values = NULL;
        const struct option_spec *spec =
            options_find(set, name[1] == '-' ? name + 2 : name, &values, error);
        if (!spec || !option_assign(arena, spec, values, &given, error))
            return false;
    }
    return true;
}

static json_object *value_to_json(enum option_type type, const void *field) {
    switch (type) {
    case OPTION_FLAG:
        return json_object_new_boolean(*(const bool *)field);
    case OPTION_INTEGER:
        return *(const long *)field == OPTION_UNSET ? NULL
                                                    : json_object_new_int64(*(const long *)field);
    case OPTION_NUMBER:
        return *(const double *)field == OPTION_UNSET ? NULL : json_number(*(const double *)field);
    case OPTION_TEXT:
        return *(const char *const *)field ? json_object_new_string(*(const char *const *)field)
                                           : NULL;
    case OPTION_TEXTS:
        return json_texts(field);
    default:
        return json_integers(field);
    }
}

json_object *options_to_json(const struct option_set *set) {
    json_object *json = json_object_new_object();
    FOR_EACH_OPTION (group, spec, set)
        json_put(json, spec->name, value_to_json(spec->type, (char *)group->values + spec->offset));
    return json;
}

bool options_from_json(struct arena *arena, const struct option_set *set, const json_object *json,
                       struct error *error) {
    FOR_EACH_OPTION (group, spec, set) {
        text_list words = json_texts_at(arena, json, spec->name);
        const char *single = json_text_at(arena, json, spec->name);
        if (!single || (spec->type == OPTION_FLAG && !json_flag_at(json, spec->name)))
            continue;
        if (spec->type != OPTION_FLAG && spec->type < OPTION_INTEGERS)
            LIST_ADD(arena, words, single);
        if (!option_assign(arena, spec, group->values, &words, error))
            return false;
    }
    return true;
}
