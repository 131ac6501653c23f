#include "fleet/hosts.h"

#include "base/document.h"
#include "base/file.h"
#include "base/options.h"
#include "base/text.h"
#include "fleet/roster.h"

bool hosts_from_text(struct arena *arena, const char *text, struct login usual, host_list *hosts,
                     struct error *error) {
    struct roster roster = {arena, {arena}, {arena}};
    return roster_add_hosts(&roster, roster_group(&roster, "all"), text, NULL, error) &&
           roster_resolve(&roster, usual, hosts, error);
}

struct section {
    size_t group;
    enum section_kind { OF_HOSTS, OF_VARIABLES, OF_CHILDREN } kind;
};

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end && strchr(" \t", text[end - 1]); end--)
        text[end - 1] = 0;
    return text;
}

// From one of `marks` that starts a word and is in no quotes.
static void cut_comment(char *line, const char *marks) {
    char quote = 0;
    for (char *c = line; *c; c++) {
        if (!quote && strchr(marks, *c) && (c == line || strchr(" \t", c[-1]))) {
            *c = 0;
            return;
        }
        if (quote ? *c == quote : *c == '"' || *c == '\'')
            quote = (char)(quote ? 0 : *c);
    }
}

static bool read_heading(struct roster *roster, char *line, struct section *section,
                         struct error *error) {
    line[strlen(line) - 1] = 0;
    char *kind = strchr(line, ':');
    int choice =
        kind ? option_choice(CHOICES("hosts", "vars", "children"), trimmed(kind + 1)) : OF_HOSTS;
    if (choice < 0)
        return REFUSE(error, "a section is [group], [group:vars] or [group:children]");
    if (kind)
        *kind = 0;
    const char *name = trimmed(line + 1);
    *section = (struct section){roster_group(roster, strcasecmp(name, "all") == 0 ? "all" : name),
                                (enum section_kind)choice};
    roster->groups.items[section->group].is_declared |= choice != OF_VARIABLES;
    return true;
}

static bool read_variable(struct roster *roster, char *line, size_t group, struct error *error) {
    char *equals = strchr(line, '=');
    if (!equals)
        return REFUSE(error, "expected name=value");
    *equals = 0;
    char *value = trimmed(equals + 1);
    size_t length = strlen(value);
    if (length > 1 && strchr("\"'", *value) && value[length - 1] == *value)
        value++ [length - 1] = 0;
    json_put_text(roster->groups.items[group].variables, trimmed(line), value);
    return true;
}

// Ansible has one host on a line; a plain list may have several.
static bool read_hosts(struct roster *roster, const char *line, size_t group, struct error *error) {
    struct arena *arena = roster->arena;
    text_list words = {0}, patterns = {0};
    json_object *variables = strchr(line, '=') ? json_owned(arena, json_object_new_object()) : NULL;
    if (!text_split_words(arena, line, &words, error))
        return REFUSE(error, "a quote is never closed"); // the line may hold a password
    FOR_EACH (word, words) {
        const char *equals = strchr(*word, '=');
        if (equals == *word || (equals && !patterns.count) ||
            (!equals && json_first_member(variables)))
            return REFUSE(error,
                          "expected a host, and then name=value with no spaces around the =");
        if (equals)
            json_put_text(variables, arena_printf(arena, "%.*s", (int)(equals - *word), *word),
                          equals + 1);
        else
            LIST_ADD(arena, patterns, *word);
    }
    return roster_add_hosts(roster, group, text_join(arena, &patterns, " "), variables, error);
}

static bool read_line(struct roster *roster, char *line, struct section *section,
                      struct error *error) {
    cut_comment(line,
                section->kind == OF_VARIABLES && line[strspn(line, " \t")] != '[' ? "#" : "#;");
    line = trimmed(line);
    if (!*line || *line == ';')
        return true;
    if (*line == '[' && strchr(line, ']') == line + strlen(line) - 1 && !strstr(line, "::"))
        return read_heading(roster, line, section, error);
    if (section->kind == OF_VARIABLES)
        return read_variable(roster, line, section->group, error);
    if (section->kind == OF_HOSTS)
        return read_hosts(roster, line, section->group, error);
    roster_add_child(roster, section->group, line);
    return true;
}

static bool read_lines(struct roster *roster, char *text, const char *path, struct error *error) {
    struct section section = {roster_group(roster, "all")};
    for (long number = 1; *text; number++) {
        char *line = text;
        text += strcspn(text, "\r\n");
        size_t break_length = text_starts_with(text, "\r\n") ? 2 : *text != 0;
        *text = 0;
        text += break_length;
        if (!read_line(roster, line, &section, error))
            return FAIL_WITHIN(error, "%s:%ld", path, number);
    }
    FOR_EACH (group, roster->groups) {
        const char *name = roster->group_names.list.items[group - roster->groups.items];
        if (!group->is_declared && !text_equal(name, "all") && !text_equal(name, "ungrouped"))
            return REFUSE(error, "%s: the group '%.100s' is used, but has no section [%.100s]",
                          path, name, name);
    }
    return true;
}

static json_object *variables_of(struct arena *arena, const struct node *map) {
    json_object *variables = json_owned(arena, json_object_new_object());
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->entries.count; i++)
        if (node_is_scalar(map->entries.items[i].value) &&
            map->entries.items[i].value->kind != NODE_NULL)
            json_put_text(variables, map->entries.items[i].key->text,
                          map->entries.items[i].value->text);
    return variables;
}

static bool read_yaml_hosts(struct roster *roster, size_t group, const struct node *hosts,
                            struct error *error) {
    if (node_is_scalar(hosts))
        return roster_add_hosts(roster, group, hosts->text, NULL, error) || FAIL_AT(hosts, error);
    FOR_EACH (entry, hosts->entries) {
        const struct node *name = entry->key ? entry->key : entry->value;
        if (!node_is_scalar(name) ||
            (entry->key && entry->value->kind != NODE_NULL && entry->value->kind != NODE_MAP))
            return REFUSE_AT(name, error,
                             "expected a host's name, with nothing or its variables under it");
        if (!roster_add_hosts(roster, group, name->text,
                              entry->key ? variables_of(roster->arena, entry->value) : NULL, error))
            return FAIL_AT(name, error);
    }
    return true;
}

static bool read_yaml_groups(struct roster *roster, size_t parent, const struct node *groups,
                             struct error *error) {
    if (!node_expect(groups, NODE_MAP, "a set of groups", error))
        return false;
    for (size_t i = 0; groups && i < groups->entries.count; i++) {
        const char *name = groups->entries.items[i].key->text;
        const struct node *body = groups->entries.items[i].value, *hosts = node_get(body, "hosts");
        size_t group = roster_group(roster, name);
        if (group != parent)
            roster_add_child(roster, parent, name);
        if ((body->kind != NODE_NULL &&
             !node_expect_keys(body, name, (const char *[]){"hosts", "vars", "children", NULL},
                               error)) ||
            !node_expect(node_get(body, "vars"), NODE_MAP, "vars", error) ||
            (hosts && !read_yaml_hosts(roster, group, hosts, error)) ||
            !read_yaml_groups(roster, group, node_get(body, "children"), error))
            return false;
        FOR_EACH_MEMBER (variable, value, variables_of(roster->arena, node_get(body, "vars")))
            json_put(roster->groups.items[group].variables, variable, json_object_get(value));
    }
    return true;
}

// By its first line that says anything.
static bool is_yaml(const char *text) {
    while (*(text += strspn(text, " \t\r\n")) == '#')
        text += strcspn(text, "\r\n");
    size_t word = strcspn(text, " \t\r\n");
    return *text == '{' || text_starts_with(text, "---") || text_starts_with(text, "- ") ||
           (word > 1 && text[word - 1] == ':' && text[word - 2] != ':');
}

static bool read_yaml(struct roster *roster, const char *text, const char *path,
                      struct error *error) {
    const struct node *root = document_parse(roster->arena, text, strlen(text), path, error);
    size_t all = roster_group(roster, "all");
    return root && (root->kind == NODE_LIST ? read_yaml_hosts(roster, all, root, error)
                                            : read_yaml_groups(roster, all, root, error));
}

bool hosts_from_file(struct arena *arena, const char *path, struct login usual, host_list *hosts,
                     struct error *error) {
    struct roster roster = {arena, {arena}, {arena}};
    char *text = file_read_text(arena, path, HOST_FILE_MAX_BYTES, error);
    if (text && text_starts_with(text, "#!"))
        return REFUSE(error, "%s is a program; give what `ansible-inventory --list --yaml` prints",
                      path);
    return text &&
           (is_yaml(text) ? read_yaml(&roster, text, path, error)
                          : read_lines(&roster, text, path, error)) &&
           (roster_resolve(&roster, usual, hosts, error) || FAIL_WITHIN(error, "%s", path));
}
