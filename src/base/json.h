// Short forms of the json-c calls that assay makes.
#pragma once

#include <json-c/json.h>
#include <time.h>

#include "base/arena.h"
#include "base/error.h"

// Releases `value` with the arena.
json_object *json_owned(struct arena *arena, json_object *value);
json_object *json_number(double value);
json_object *json_texts(const text_list *texts);
json_object *json_integers(const integer_list *integers);
// NaN is null.
json_object *json_numbers(const number_list *numbers);

// Adds `value` under `key` and returns it.
json_object *json_put(json_object *object, const char *key, json_object *value);
json_object *json_append(json_object *array, json_object *value);
// The container under `key`, made with `make` on first use.
json_object *json_member(json_object *object, const char *key, json_object *(*make)(void));
// Leaves out a NULL text.
void json_put_text(json_object *object, const char *key, const char *text);
void json_put_integer(json_object *object, const char *key, long value);
void json_put_number(json_object *object, const char *key, double value);
// Leaves out 0, which stands for "unknown".
void json_put_known(json_object *object, const char *key, double value);
// As SuperBench writes a time: in UTC, to the second.
void json_put_time(json_object *object, const char *key, time_t when);
void json_put_flag(json_object *object, const char *key, bool value);

// An absent key gives NULL, 0 or false.
const char *json_text_at(struct arena *arena, const json_object *object, const char *key);
long json_integer_at(const json_object *object, const char *key);
double json_number_at(const json_object *object, const char *key);
bool json_flag_at(const json_object *object, const char *key);
text_list json_texts_at(struct arena *arena, const json_object *object, const char *key);
number_list json_numbers_at(struct arena *arena, const json_object *object, const char *key);
// The position of the text among `names`; the last when it is none of them.
unsigned json_choice_at(const json_object *object, const char *key, const char *const *names,
                        size_t count);

static inline bool json_has(const json_object *object, const char *key) {
    return json_object_object_get(object, key) != NULL;
}

// `object` may be NULL. Null members are left out, and `break` acts as `continue`.
#define FOR_EACH_MEMBER(key, value, object)                                                        \
    for (const struct lh_entry *key##_entry = json_first_member(object); key##_entry;              \
         key##_entry = lh_entry_next(key##_entry))                                                 \
        for (const char *key = lh_entry_k(key##_entry); key; key = NULL)                           \
            for (json_object *value = lh_entry_v(key##_entry); value; value = NULL)
const struct lh_entry *json_first_member(const json_object *object);

// The item of an array, or NULL past its end or if `array` is none.
json_object *json_item(const json_object *array, size_t index);
#define FOR_EACH_ITEM(item, array)                                                                 \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                   \
        for (json_object * item; (item = json_item(array, item##_index)); item##_index++)

// These texts last as long as `value`.
const char *json_line(json_object *value);
const char *json_indented(json_object *value);
bool json_write_file(const char *path, json_object *value, struct error *error);

// Parses one object whose values are not nested and whose keys do not repeat. It may have a BOM,
// NaN and Infinity. The caller releases it.
json_object *json_parse_flat(const char *text, size_t length, struct error *error);
