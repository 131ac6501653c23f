#include "base/json.h"

#include <math.h>

#include "base/file.h"
#include "base/text.h"

static void release(void *value) {
    json_object_put(value);
}

json_object *json_owned(struct arena *arena, json_object *value) {
    arena_defer(arena, release, value);
    return value;
}

json_object *json_number(double value) {
    return isfinite(value) ? json_object_new_double_s(value, text_of_number(value).text) : NULL;
}

json_object *json_texts(const text_list *texts) {
    json_object *array = json_object_new_array();
    FOR_EACH (text, *texts)
        json_append(array, json_object_new_string(*text));
    return array;
}

json_object *json_integers(const integer_list *integers) {
    json_object *array = json_object_new_array();
    FOR_EACH (integer, *integers)
        json_append(array, json_object_new_int64(*integer));
    return array;
}

json_object *json_put(json_object *object, const char *key, json_object *value) {
    json_object_object_add(object, key, value);
    return value;
}

json_object *json_append(json_object *array, json_object *value) {
    json_object_array_add(array, value);
    return value;
}

json_object *json_member(json_object *object, const char *key, json_object *(*make)(void)) {
    json_object *member = json_object_object_get(object, key);
    return member ? member : json_put(object, key, make());
}

void json_put_text(json_object *object, const char *key, const char *text) {
    if (text)
        json_put(object, key, json_object_new_string(text));
}

void json_put_integer(json_object *object, const char *key, long value) {
    json_put(object, key, json_object_new_int64(value));
}

void json_put_number(json_object *object, const char *key, double value) {
    json_put(object, key, json_number(value));
}

void json_put_known(json_object *object, const char *key, double value) {
    if (value != 0)
        json_put_number(object, key, value);
}

void json_put_flag(json_object *object, const char *key, bool value) {
    json_put(object, key, json_object_new_boolean(value));
}

const char *json_text_at(struct arena *arena, const json_object *object, const char *key) {
    return arena_text(arena, json_object_get_string(json_object_object_get(object, key)));
}

long json_integer_at(const json_object *object, const char *key) {
    return json_object_get_int64(json_object_object_get(object, key));
}

double json_number_at(const json_object *object, const char *key) {
    return json_object_get_double(json_object_object_get(object, key));
}

bool json_flag_at(const json_object *object, const char *key) {
    return json_object_get_boolean(json_object_object_get(object, key));
}

text_list json_texts_at(struct arena *arena, const json_object *object, const char *key) {
    text_list texts = {0};
    FOR_EACH_ITEM (item, json_object_object_get(object, key))
        LIST_ADD(arena, texts, arena_text(arena, json_object_get_string(item)));
    return texts;
}

unsigned json_choice_at(const json_object *object, const char *key, const char *const *names,
                        size_t count) {
    const char *text = json_object_get_string(json_object_object_get(object, key));
    unsigned choice = 0;
    while (choice + 1 < count && !text_equal(names[choice], text))
        choice++;
    return choice;
}

json_object *json_item(const json_object *array, size_t index) {
    return json_object_is_type(array, json_type_array) ? json_object_array_get_idx(array, index)
                                                       : NULL;
}

const char *json_line(json_object *value) {
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

const char *json_indented(json_object *value) {
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                     JSON_C_TO_STRING_NOSLASHESCAPE);
}

bool json_write_file(const char *path, json_object *value, struct error *error) {
    struct arena scope = {0};
    bool written = file_write(path, arena_printf(&scope, "%s\n", json_indented(value)), error);
    arena_release(&scope);
    return written;
}
