#include "run/config.h"

#include "base/text.h"
#include "run/interpolation.h"
#include "run/modes.h"
#include "run/overrides.h"

struct reader {
    struct arena *arena;
    struct error *error;
    struct interpolator interpolator;
    struct config *config;
    bool uses_modes;
};

// Sets `value` to the key's, or NULL. Only with `deep` are the references inside it resolved.
static bool fetch(struct reader *reader, const struct node *map, const char *key, bool deep,
                  const struct node **value) {
    *value = node_get(map, key);
    if (!*value)
        return true;
    *value = (deep ? interpolate : interpolate_outer)(&reader->interpolator, *value);
    if (!*value)
        return false;
    if ((*value)->kind == NODE_NULL)
        *value = NULL;
    return true;
}

static bool objects_of(struct arena *arena, const struct node *value, text_list *words,
                       struct error *error) {
    if (value->kind == NODE_LIST) {
        FOR_EACH (item, value->entries)
            if (!objects_of(arena, item->value, words, error))
                return false;
    } else if (value->kind == NODE_MAP || *value->text == '{') {
        LIST_ADD(arena, *words,
                 value->kind == NODE_MAP ? document_to_yaml(arena, value) : value->text);
    } else if (!text_split_words(arena, value->text, words, error)) {
        return FAIL_AT(value, error);
    }
    return true;
}

// A value is split as a shell would split it, so "a b" is two values.
static bool words_of(struct arena *arena, const struct option_spec *spec, const struct node *value,
                     text_list *words, struct error *error) {
    if (spec->holds_objects)
        return objects_of(arena, value, words, error);
    struct node scalars = {0};
    if (!node_scalars(arena, value, spec->name, &scalars, error))
        return false;
    bool textual = spec->type == OPTION_TEXT || spec->type == OPTION_TEXTS;
    FOR_EACH (item, scalars.entries) {
        if (item->value->kind == NODE_INTEGER && !textual)
            LIST_ADD(arena, *words, arena_printf(arena, "%.0f", item->value->number));
        else if (!text_split_words(arena, item->value->text, words, error))
            return FAIL_AT(item->value, error);
    }
    return true;
}

static bool read_parameter(struct arena *arena, const struct option_set *options,
                           const struct node_entry *parameter, struct error *error) {
    const struct node *value = parameter->value;
    void *values = NULL;
    const struct option_spec *spec = options_find(options, parameter->key->text, &values, error);
    if (!spec)
        return FAIL_AT(parameter->key, error);
    if (value->kind == NODE_NULL || (value->kind == NODE_BOOLEAN && value->number == 0))
        return true;
    text_list words = {0};
    if (!(spec->type == OPTION_FLAG ? node_expect(value, NODE_BOOLEAN, spec->name, error)
                                    : words_of(arena, spec, value, &words, error)))
        return false;
    return option_assign(arena, spec, values, &words, error) || FAIL_AT(value, error);
}

static bool read_invocation(struct reader *reader, const struct node *key, const struct node *body,
                            struct entry *entry) {
    struct error *error = reader->error;
    const struct node *parameters = node_get(body, "parameters"),
                      *models = node_get(body, "models");
    struct node frameworks = {0};
    if (!node_scalars(reader->arena, node_get(body, "frameworks"), "frameworks", &frameworks,
                      error) ||
        !node_expect(parameters, NODE_MAP, "parameters", error))
        return false;
    if (frameworks.entries.count > 1 || (models && models->entries.count))
        return REFUSE_AT(key, error, "%s: this version has no model benchmarks", key->text);
    const char *name = arena_printf(reader->arena, "%.*s", (int)strcspn(key->text, ":"), key->text);
    FOR_EACH (framework, frameworks.entries)
        if (!text_equal(framework->value->text, "none"))
            name = arena_printf(reader->arena, "%s-%s", framework->value->text, name);
    const struct benchmark *benchmark = benchmark_find(name, error);
    if (!benchmark)
        return FAIL_AT(key, error);
    entry->invocation = invocation_new(reader->arena, benchmark);
    struct option_set options = invocation_options(entry->invocation);
    if (parameters)
        FOR_EACH (parameter, parameters->entries)
            if (!read_parameter(reader->arena, &options, parameter, error))
                return false;
    return invocation_validate(reader->arena, entry->invocation, error) ||
           FAIL_AT(parameters ? parameters : key, error);
}

static bool read_entry(struct reader *reader, const struct node *key, const struct node *body) {
    enum { LONGEST_KEY = 200 };
    struct error *error = reader->error;
    struct entry entry = {.key = key->text};
    if (strchr(key->text, '/') || strlen(key->text) > LONGEST_KEY)
        return REFUSE_AT(key, error, "a benchmark's key names a folder: no '/', at most %d bytes",
                         LONGEST_KEY);
    body = interpolate(&reader->interpolator, body);
    if (!body || !read_invocation(reader, key, body, &entry) ||
        !read_number(node_get(body, "timeout"), "timeout", NODE_FLOAT, 0, 1e9, &entry.timeout,
                     error))
        return false;
    const struct node *modes = reader->uses_modes ? node_get(body, "modes") : NULL;
    if (!node_expect(modes, NODE_LIST, "modes", error))
        return false;
    for (size_t i = 0; modes && i < modes->entries.count; i++) {
        struct mode mode;
        if (!read_mode(modes->entries.items[i].value, &mode, error))
            return false;
        LIST_ADD(reader->arena, entry.modes, mode);
    }
    if (!entry.modes.count)
        LIST_ADD(reader->arena, entry.modes, (struct mode){.proc_num = 1});
    LIST_ADD(reader->arena, reader->config->entries, entry);
    return true;
}

// The names under `superbench.enable`, each of which must be a key of `benchmarks`.
static bool read_selection(struct reader *reader, const struct node *enable,
                           const struct node *entries, text_list *selected) {
    struct node names = {0};
    text_list keys = {0};
    if (!node_scalars(reader->arena, enable, "enable", &names, reader->error))
        return false;
    FOR_EACH (entry, entries->entries)
        LIST_ADD(reader->arena, keys, entry->key->text);
    FOR_EACH (name, names.entries) {
        const char *text = name->value->text;
        if (!*text)
            continue;
        if (!text_equal(text, "none") && !text_list_has(&keys, text))
            return REFUSE_UNKNOWN(reader->error, "entry of benchmarks", text, &keys) ||
                   FAIL_AT(name->value, reader->error);
        if (!text_list_has(selected, text))
            LIST_ADD(reader->arena, *selected, text);
    }
    return true;
}

// An entry that only an override makes, and nothing enables, is a slip of the finger.
static bool refuse_stray_override(struct reader *reader, const struct node *entries,
                                  const struct node *key) {
    text_list known = {0};
    FOR_EACH (entry, entries->entries)
        if (entry->key->line)
            LIST_ADD(reader->arena, known, entry->key->text);
    return REFUSE_UNKNOWN(reader->error, "entry of benchmarks", key->text, &known) ||
           FAIL_AT(key, reader->error);
}

static bool read_entries(struct reader *reader, const struct node *section) {
    enum { MOST_ENTRIES = 2000 };
    static const char *const keys[] = {"enable", "timeout",    "modes", "frameworks",
                                       "models", "parameters", NULL};
    const struct node *entries = NULL, *enable = NULL;
    text_list selected = {0};
    if (!fetch(reader, section, "benchmarks", false, &entries) ||
        !node_expect(entries, NODE_MAP, "benchmarks", reader->error))
        return false;
    if (!entries || entries->entries.count > MOST_ENTRIES)
        return REFUSE_AT(section, reader->error, "superbench.benchmarks must hold 1 to %d entries",
                         MOST_ENTRIES);
    if (!fetch(reader, section, "enable", true, &enable) ||
        !read_selection(reader, enable, entries, &selected))
        return false;
    FOR_EACH (entry, entries->entries) {
        const char *key = entry->key->text;
        const struct node *body = interpolate_outer(&reader->interpolator, entry->value),
                          *on = NULL;
        if (!body ||
            (body->kind != NODE_NULL && !node_expect_keys(body, key, keys, reader->error)) ||
            !fetch(reader, body, "enable", true, &on) ||
            !node_expect(on, NODE_BOOLEAN, "enable", reader->error))
            return false;
        if (!on && !entry->key->line && !text_list_has(&selected, key))
            return refuse_stray_override(reader, entries, entry->key);
        if (!selected.count && !on)
            LIST_ADD(reader->arena, reader->config->notes,
                     arena_printf(reader->arena, "%s has no `enable: true`, so it is off", key));
        bool enabled = selected.count ? text_list_has(&selected, key) : on && on->number != 0;
        if (enabled && !read_entry(reader, entry->key, body))
            return false;
    }
    return reader->config->entries.count || selected.count ||
           REFUSE_AT(entries, reader->error, "no benchmark is enabled; give one `enable: true`");
}

static bool read_stall_timeout(const struct node *node, double *seconds, struct error *error) {
    return read_number(node, "stall_timeout", NODE_FLOAT, 0.1, 1e6, seconds, error);
}

static bool read_settings(struct reader *reader, const struct node *section) {
    struct error *error = reader->error;
    struct config *config = reader->config;
    const struct node *monitor = NULL, *stall = NULL;
    if (!fetch(reader, section, "env", true, &config->env) ||
        !check_environment(config->env, error) ||
        !fetch(reader, section, "monitor", true, &monitor) ||
        !node_expect_keys(monitor, "monitor",
                          CHOICES("enable", "sample_duration", "sample_interval"), error) ||
        !node_expect(node_get(monitor, "enable"), NODE_BOOLEAN, "enable", error) ||
        !fetch(reader, section, "stall_timeout", true, &stall))
        return false;
    double interval = 0, unused = 0;
    if (!read_number(node_get(monitor, "sample_interval"), "sample_interval", NODE_FLOAT, 0, 1e6,
                     &interval, error) ||
        !read_number(node_get(monitor, "sample_duration"), "sample_duration", NODE_FLOAT, 0, 1e6,
                     &unused, error))
        return false;
    if (node_get(monitor, "enable") && node_get(monitor, "enable")->number != 0)
        config->monitor_interval = interval > 0 ? interval : 1;
    config->stall_timeout = DEFAULT_STALL_SECONDS;
    return read_stall_timeout(stall, &config->stall_timeout, error);
}

bool config_read(struct arena *arena, const struct node *document, const text_list *overrides,
                 bool uses_modes, struct config *config, struct error *error) {
    FOR_EACH (assignment, *overrides) {
        document = override_apply(arena, document, *assignment, error);
        if (!document)
            return false;
    }
    *config = (struct config){.document = document};
    struct reader reader = {arena, error, {arena, document, error}, config, uses_modes};
    const struct node *section = node_get(document, "superbench");
    if (!node_expect_keys(document, "the config", CHOICES("version", "superbench"), error))
        return false;
    if (!section)
        return REFUSE_AT(document, error, "the config has no `superbench` section");
    return node_expect_keys(
               section, "superbench",
               CHOICES("enable", "env", "monitor", "var", "benchmarks", "stall_timeout"), error) &&
           read_settings(&reader, section) && read_entries(&reader, section);
}

double config_stall_timeout_in(struct arena *arena, const text_list *overrides) {
    struct error ignored; // config_read refuses a bad override
    const struct node *document = NULL;
    double seconds = DEFAULT_STALL_SECONDS;
    FOR_EACH (assignment, *overrides)
        document = override_apply(arena, document, *assignment, &ignored);
    return read_stall_timeout(node_get(node_get(document, "superbench"), "stall_timeout"), &seconds,
                              &ignored)
               ? seconds
               : DEFAULT_STALL_SECONDS;
}
