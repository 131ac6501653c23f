#include "run/plan.h"

#include "base/text.h"
#include "results/files.h"

bool config_needs_inventory(const struct config *config) {
    if (config->monitor_interval > 0)
        return true;
    FOR_EACH (entry, config->entries)
        FOR_EACH (mode, entry->modes)
            if (mode->for_each != FOR_EACH_RANK ||
                entry->invocation->benchmark->needs != NEEDS_HOST)
                return true;
    return false;
}

struct rank {
    long index, count;
};

static bool write_substituted(FILE *out, const struct node *node, struct rank rank,
                              struct error *error) {
    static const char index_name[] = "{proc_rank}", count_name[] = "{proc_num}";
    for (const char *text = node->text; *text;) {
        if (text_starts_with(text, "{{") || text_starts_with(text, "}}")) {
            putc(*text, out);
            text += 2;
        } else if (text_starts_with(text, index_name)) {
            fprintf(out, "%ld", rank.index);
            text += strlen(index_name);
        } else if (text_starts_with(text, count_name)) {
            fprintf(out, "%ld", rank.count);
            text += strlen(count_name);
        } else if (*text == '{') {
            return REFUSE_AT(node, error,
                             "in '%.200s', only %s and %s are replaced; write {{ and }} for braces",
                             node->text, index_name, count_name);
        } else {
            putc(*text++, out);
        }
    }
    return true;
}

// Values are shell text, as in SuperBench. One without quotes of its own is kept in one piece.
static bool write_exports(FILE *out, const struct node *env, const struct rank *rank,
                          struct error *error) {
    for (size_t i = 0; env && i < env->entries.count; i++) {
        const struct node *value = env->entries.items[i].value;
        if (value->kind == NODE_NULL)
            continue;
        const char *quote = strpbrk(value->text, "'\"\\") || *value->text == '~' ? "" : "\"";
        fprintf(out, "export %s=%s", env->entries.items[i].key->text, quote);
        if (!rank)
            fputs(value->text, out);
        else if (!write_substituted(out, value, *rank, error))
            return false;
        fprintf(out, "%s; ", quote);
    }
    return true;
}

static bool write_script(struct arena *arena, const struct config *config, struct launch *launch,
                         struct error *error) {
    const struct mode *mode = launch->step->mode;
    struct rank rank = {launch->rank, (long)launch->step->launches.count};
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    bool written =
        write_exports(out, config->env, NULL, error) && write_exports(out, mode->env, &rank, error);
    const char *exports = text_stream_close(&stream, arena);
    out = text_stream_open(&stream);
    written = written && (!mode->prefix || write_substituted(out, mode->prefix, rank, error));
    char *text = text_stream_close(&stream, arena);
    for (size_t end = strlen(text); end && strchr(" \n", text[end - 1]); end--)
        text[end - 1] = 0; // a block scalar ends in a line break
    launch->exports = *exports ? exports : NULL;
    launch->script = *text || *exports ? arena_printf(arena, "%s \"$0\" worker", text) : NULL;
    return written;
}

static void add_launch(struct arena *arena, struct step *step, long rank, const char *part,
                       long numa_node) {
    struct launch launch = {step, *step->entry->invocation, rank, .part = part};
    if (numa_node >= 0 && launch.invocation.common.numa == OPTION_UNSET)
        launch.invocation.common.numa = numa_node;
    launch.result = (struct result){step->entry->key, launch.invocation.common.run_count};
    LIST_ADD(arena, step->launches, launch);
}

static void add_launches(struct arena *arena, const struct inventory *inventory,
                         struct step *step) {
    if (step->mode->for_each == FOR_EACH_GPU)
        FOR_EACH (gpu, inventory->gpus)
            add_launch(arena, step, gpu->index, gpu->part, gpu->numa_node);
    if (step->mode->for_each == FOR_EACH_NUMA_NODE)
        FOR_EACH (node, inventory->numa_nodes)
            add_launch(arena, step, *node, arena_printf(arena, "numa%ld", *node), *node);
    // With no such hardware one launch remains, to record that nothing could be tested.
    if (!step->launches.count)
        for (long rank = 0; rank < step->mode->proc_num; rank++)
            add_launch(arena, step, rank, NULL, -1);
}

// SuperBench numbers an entry's results by rank, and within a rank by mode.
static void number_launches(struct step *steps, size_t count) {
    long next = 0;
    bool more = true;
    for (size_t position = 0; more; position++) {
        more = false;
        for (struct step *step = steps; step < steps + count; step++) {
            if (position >= step->launches.count)
                continue;
            struct launch *launch = &step->launches.items[position];
            launch->suffix = count == 1 && launch->part ? launch->rank : next;
            next++;
            more = true;
        }
    }
    if (next == 1 && !steps->launches.items->part)
        steps->launches.items->suffix = NO_SUFFIX;
}

bool plan_make(struct arena *arena, const struct config *config, const struct inventory *inventory,
               struct plan *plan, struct error *error) {
    enum { MOST_LAUNCHES = 100000 };
    size_t launches = 0;
    *plan = (struct plan){0};
    FOR_EACH (entry, config->entries)
        FOR_EACH (mode, entry->modes)
            LIST_ADD(arena, plan->steps, (struct step){entry, mode});
    FOR_EACH (step, plan->steps) {
        add_launches(arena, inventory, step);
        launches += step->launches.count;
        if (launches > MOST_LAUNCHES)
            return REFUSE(error, "the config makes more than %d launches", MOST_LAUNCHES);
        FOR_EACH (launch, step->launches)
            if (!write_script(arena, config, launch, error))
                return false;
        size_t modes = step->entry->modes.count;
        if (step->mode == &step->entry->modes.items[modes - 1])
            number_launches(step + 1 - modes, modes);
    }
    return true;
}

struct launch *plan_add_round(struct arena *arena, struct step *step) {
    size_t before = step->launches.count;
    for (long rank = 0; rank < step->mode->proc_num; rank++) {
        add_launch(arena, step, rank, NULL, -1);
        struct launch *launch = &step->launches.items[step->launches.count - 1];
        launch->script = step->launches.items[rank].script;
        launch->exports = step->launches.items[rank].exports;
    }
    number_launches(step - (step->mode - step->entry->modes.items), step->entry->modes.count);
    return &step->launches.items[before];
}

const char *step_name(struct arena *arena, const struct entry *entry, const struct mode *mode) {
    return arena_printf(arena, "%s/%td", entry->key, mode - entry->modes.items);
}

const char *launch_title(struct arena *arena, const struct launch *launch) {
    const char *key = launch->step->entry->key;
    if (launch->part)
        return arena_printf(arena, "%s on %s", key, launch->part);
    return launch->suffix == NO_SUFFIX ? key
                                       : arena_printf(arena, "%s rank %ld", key, launch->rank);
}
