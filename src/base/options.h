// One table describes each option. It drives flags, config parameters, defaults and help.
#pragma once

#include "base/json.h"

enum option_type {
    OPTION_FLAG,     // bool
    OPTION_INTEGER,  // long
    OPTION_NUMBER,   // double
    OPTION_TEXT,     // const char *
    OPTION_INTEGERS, // integer_list
    OPTION_TEXTS,    // text_list
};

// What a number without a default holds until it is given.
enum { OPTION_UNSET = -1 };

struct option_spec {
    const char *name; // NULL ends a table
    enum option_type type;
    size_t offset;
    const char *help;
    const char *initial;        // the default, as words; NULL for none
    const char *alias;          // such as "-c"
    const char *const *choices; // NULL-terminated; matched in any letter case
    double least, most;         // `most` 0 means 2^53
    bool accumulates;           // a list that grows when the flag is given again
    bool holds_objects; // in a config, a value may be a mapping, or JSON without quotes around it
    bool (*check)(const char *value, struct error *error);
};

// The start of a table row for a field of `owner`. The field's type gives the option's.
// clang-format off
#define OPTION_NAMED(option_name, owner, field) \
    .name = option_name, \
    .type = _Generic(((owner *)0)->field, bool: OPTION_FLAG, long: OPTION_INTEGER, \
                     double: OPTION_NUMBER, const char *: OPTION_TEXT, \
                     integer_list: OPTION_INTEGERS, text_list: OPTION_TEXTS), \
    .offset = offsetof(owner, field)
// clang-format on
#define OPTION(owner, field) OPTION_NAMED(#field, owner, field)
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

// A table, and the structure that it fills.
struct option_group {
    const struct option_spec *specs;
    void *values;
};

struct option_set {
    struct option_group groups[4];
    const char *noun;    // "parameter" or "flag", for messages
    bool takes_prefixes; // whether an unambiguous start of a name will do
};

void options_reset(struct arena *arena, const struct option_set *set);
// Finds `name`, which has no leading dashes, and the structure that holds its value.
const struct option_spec *options_find(const struct option_set *set, const char *name,
                                       void **values, struct error *error);
bool option_assign(struct arena *arena, const struct option_spec *spec, void *values,
                   const text_list *words, struct error *error);
// Reads `--name value...` and `--name=value`.
bool options_parse(struct arena *arena, const struct option_set *set, const text_list *words,
                   struct error *error);
// {name: value}, with null for what is unset.
json_object *options_to_json(const struct option_set *set);
bool options_from_json(struct arena *arena, const struct option_set *set, const json_object *json,
                       struct error *error);
// The position of a word among `choices`, or -1.
int option_choice(const char *const *choices, const char *word);
