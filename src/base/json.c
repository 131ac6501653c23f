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

json_object *json_numbers(const number_list *numbers) {
    json_object *array = json_object_new_array();
    FOR_EACH (number, *numbers)
        json_append(array, json_number(*number));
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

void json_put_time(json_object *object, const char *key, time_t when) {
    char text[32];
    struct tm parts;
    strftime(text, sizeof text, "%F %T", gmtime_r(&when, &parts));
    json_put_text(object, key, text);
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

number_list json_numbers_at(struct arena *arena, const json_object *object, const char *key) {
    number_list numbers = {0};
    const json_object *array = json_object_object_get(object, key);
    size_t count =
        json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
    for (size_t i = 0; i < count; i++)
        LIST_ADD(arena, numbers,
                 json_item(array, i) ? json_object_get_double(json_item(array, i)) : (double)NAN);
    return numbers;
}

unsigned json_choice_at(const json_object *object, const char *key, const char *const *names,
                        size_t count) {
    const char *text = json_object_get_string(json_object_object_get(object, key));
    unsigned choice = 0;
    while (choice + 1 < count && !text_equal(names[choice], text))
        choice++;
    return choice;
}

const struct lh_entry *json_first_member(const json_object *object) {
    return json_object_is_type(object, json_type_object)
               ? lh_table_head(json_object_get_object(object))
               : NULL;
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

// Returns what follows the next key of a valid flat object, or NULL.
static const char *next_key(const char *text, const char **key) {
    while ((*key = strchr(text, '"'))) {
        for (text = *key + 1; *(text += strcspn(text, "\"\\")) == '\\';)
            text += 2;
        if (!*text++)
            break;
        const char *after = *text == ':' ? text : text + strspn(text, " \t\r\n");
        if (*after == ':')
            return text;
    }
    return NULL;
}

// json-c keeps the last of two equal keys without a word. Its keys stay in order of first sight.
static bool require_distinct_keys(const char *text, json_object *object, struct error *error) {
    const char *key = NULL;
    int count = 0;
    for (const char *rest = text; (rest = next_key(rest, &key));)
        count++;
    if (count == json_object_object_length(object))
        return true;
    json_object_object_foreach (object, name, value) {
        (void)value;
        text = next_key(text, &key);
        if (!text || ((size_t)(text - key) != strlen(name) + 2 || !text_starts_with(key + 1, name)))
            return REFUSE(error, "the key %.*s is given twice", text ? (int)(text - key) : 0, key);
    }
    text = next_key(text, &key);
    return REFUSE(error, "the key %.*s is given twice", text ? (int)(text - key) : 0, key);
}

json_object *json_parse_flat(const char *text, size_t length, struct error *error) {
    size_t bom = text_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    json_tokener *tokener = json_tokener_new_ex(2);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *object = json_tokener_parse_ex(tokener, text + bom, (int)(length - bom));
    enum json_tokener_error problem = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (problem == json_tokener_continue)
        REFUSE(error, "the JSON is cut short");
    else if (problem == json_tokener_error_depth ||
             (problem == json_tokener_success && !json_object_is_type(object, json_type_object)))
        REFUSE(error, "expected one JSON object of names and single values");
    else if (problem != json_tokener_success)
        REFUSE(error, "broken JSON at byte %zu: %s", end + 1, json_tokener_error_desc(problem));
    else if (require_distinct_keys(text + bom, object, error))
        return object;
    json_object_put(object);
    return NULL;
}
