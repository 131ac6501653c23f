#include "report/fleet.h"

#include "base/file.h"
#include "base/text.h"
#include "measure/statistics.h"
#include "report/table.h"
#include "report/terminal.h"

// What is no node's own trouble would be said of every one, and is left to the files.
static void print_troubles(struct arena *arena, FILE *out, struct node_verdict node) {
    omission_list all = node.not_checked;
    node.not_checked = (omission_list){0};
    FOR_EACH (omission, all)
        if (omission->planned)
            LIST_ADD(arena, node.not_checked, *omission);
    print_findings(arena, out, &node, "  ");
}

struct alike {
    struct node_verdict first;
    text_list names;
};

// Nodes of which the very same is to be said stand together.
static void print_nodes(struct arena *arena, FILE *out, const struct fleet_verdict *verdict,
                        enum status status) {
    struct names texts = {arena};
    LIST(struct alike) groups = {0};
    for (const struct node_verdict *node = verdict->nodes; node < verdict->nodes + verdict->count;
         node++) {
        if (node_verdict_status(node) != status)
            continue;
        struct arena scope = {0};
        struct text_stream stream;
        print_troubles(&scope, text_stream_open(&stream), *node);
        size_t group = names_add(&texts, text_stream_close(&stream, &scope));
        if (group >= groups.count)
            LIST_ADD(arena, groups, (struct alike){*node});
        LIST_ADD(arena, groups.items[group].names, node->node);
        arena_release(&scope);
    }
    FOR_EACH (group, groups) {
        group->first.node = text_join(arena, &group->names, ",");
        print_status(arena, out, &group->first);
        print_troubles(arena, out, group->first);
    }
}

void print_fleet_counts(FILE *out, const struct fleet_verdict *verdict) {
    size_t counts[STATUS_DEFECTIVE + 1] = {0};
    for (size_t i = 0; i < verdict->count; i++)
        counts[node_verdict_status(&verdict->nodes[i])]++;
    fprintf(out, "%zu node%s: %zu defective, %zu incomplete, %zu warn, %zu ok\n", verdict->count,
            verdict->count == 1 ? "" : "s", counts[STATUS_DEFECTIVE], counts[STATUS_INCOMPLETE],
            counts[STATUS_WARN], counts[STATUS_OK]);
}

void print_fleet_verdict(struct arena *arena, FILE *out, const struct fleet_verdict *verdict) {
    // The gravest come last, where a terminal leaves them in view.
    for (enum status status = STATUS_WARN; status <= STATUS_DEFECTIVE; status++)
        print_nodes(arena, out, verdict, status);
    FOR_EACH (note, verdict->notes)
        print_labelled(out, COLOUR_NONE, "Note: ", *note);
    if (verdict_status(verdict->nodes, verdict->count) != STATUS_OK)
        putc('\n', out);
    print_fleet_counts(out, verdict);
}

json_object *fleet_verdict_to_json(const struct fleet_verdict *verdict) {
    json_object *json = verdict_to_json(verdict->nodes, verdict->count);
    json_put(json, "notes", json_texts(&verdict->notes));
    return json;
}

void fleet_verdict_write(FILE *out, const struct fleet_verdict *verdict,
                         void (*write)(FILE *out, json_object *value)) {
    fprintf(out, "{\"format\": %d, \"status\": \"%s\", \"nodes\": [\n", VERDICT_FORMAT,
            status_name(verdict_status(verdict->nodes, verdict->count)));
    for (size_t i = 0; i < verdict->count; i++) {
        fputs(i ? ",\n" : "", out);
        write(out, node_verdict_to_json(&verdict->nodes[i]));
    }
    fputs("\n], \"notes\": ", out);
    write(out, json_texts(&verdict->notes));
    fputs("}\n", out);
}

static void write_indented(FILE *out, json_object *value) {
    fputs(json_indented(value), out);
    json_object_put(value);
}

bool fleet_verdict_save(const char *path, const struct fleet_verdict *verdict,
                        struct error *error) {
    struct draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    fleet_verdict_write(draft.file, verdict, write_indented);
    return draft_publish(&draft, error);
}

static void add_changes_row(struct arena *arena, struct table *table,
                            const struct entry_changes *entry, bool slower) {
    size_t losses = 0;
    FOR_EACH (change, entry->changes)
        losses += change->speed < 0;
    size_t count = slower ? losses : entry->changes.count - losses;
    if (!count)
        return;
    const struct change *first = entry->changes.items + (slower ? 0 : losses),
                        *largest = slower ? first : first + count - 1;
    LIST_ADD(arena, table->rows,
             (struct table_row){{entry->name, slower ? "slower" : "faster",
                                 arena_printf(arena, "%zu of %zu", count, entry->compared),
                                 arena_printf(arena, "%+.1f%%", 100 * first[count / 2].speed),
                                 arena_printf(arena, "%+.1f%%", 100 * largest->speed),
                                 largest->metric + strlen(entry->name) + 1},
                                slower ? COLOUR_RED : COLOUR_GREEN});
}

static void print_losses(struct arena *arena, FILE *out, const struct entry_changes *entry) {
    const struct {
        size_t count;
        const char *what;
    } facts[] = {{entry->now_failing, "nodes where it now fails or lacks results"},
                 {entry->no_longer_failing, "nodes where it no longer fails"},
                 {entry->gone, "metrics only before"},
                 {entry->new, "metrics only after"}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (facts[i].count)
            print_labelled(out, i ? COLOUR_NONE : COLOUR_RED, entry->name,
                           arena_printf(arena, ": %s: %zu", facts[i].what, facts[i].count));
}

void print_comparison(struct arena *arena, FILE *out, const struct comparison *comparison) {
    struct table table = {.alignments = "llrrrl"};
    size_t compared = 0, changed = 0;
    LIST_ADD(arena, table.rows,
             (struct table_row){{"Benchmark", "Now", "Metrics", "Median", "Largest", "In"},
                                COLOUR_BOLD});
    FOR_EACH (entry, comparison->entries) {
        compared += entry->compared;
        changed += entry->changes.count;
        add_changes_row(arena, &table, entry, true);
        add_changes_row(arena, &table, entry, false);
    }
    if (changed)
        table_print(out, &table);
    FOR_EACH (entry, comparison->entries)
        print_losses(arena, out, entry);
    for (size_t i = 0; i < comparison->odd_nodes.count; i++)
        FOR_EACH (finding, comparison->odd_nodes.nodes[i].findings)
            if (finding->severity == SEVERITY_DEFECT)
                print_labelled(out, COLOUR_RED, comparison->odd_nodes.nodes[i].node,
                               arena_printf(arena, " changed for the worse: %s", finding->summary));
    if (comparison->lost_nodes.count)
        print_labelled(out, COLOUR_YELLOW,
                       "Nodes only before: ", text_join(arena, &comparison->lost_nodes, " "));
    if (comparison->new_nodes.count)
        print_labelled(out, COLOUR_YELLOW, "Nodes only after, not compared: ",
                       text_join(arena, &comparison->new_nodes, " "));
    fprintf(out, "%zu of %zu speeds changed beyond noise, over %zu node%s, %s\n", changed, compared,
            comparison->nodes, comparison->nodes == 1 ? "" : "s",
            comparison->paired ? "each against itself"
                               : "against the median of the other nodes before");
}

static json_object *entry_to_json(const struct entry_changes *entry) {
    json_object *json = json_object_new_object();
    json_put_text(json, "benchmark", entry->name);
    json_put_integer(json, "compared", (long)entry->compared);
    json_put_integer(json, "only_before", (long)entry->gone);
    json_put_integer(json, "only_after", (long)entry->new);
    json_put_integer(json, "nodes_now_failing", (long)entry->now_failing);
    json_put_integer(json, "nodes_no_longer_failing", (long)entry->no_longer_failing);
    json_object *changes = json_put(json, "changes", json_object_new_object());
    FOR_EACH (change, entry->changes)
        json_put_number(changes, change->metric, round_figure(change->speed));
    return json;
}

json_object *comparison_to_json(const struct comparison *comparison) {
    json_object *json = json_object_new_object();
    json_put_integer(json, "format", 1);
    json_put_flag(json, "worse", comparison_is_worse(comparison));
    json_put_flag(json, "paired", comparison->paired);
    json_put_integer(json, "nodes", (long)comparison->nodes);
    json_put(json, "nodes_only_before", json_texts(&comparison->lost_nodes));
    json_put(json, "nodes_only_after", json_texts(&comparison->new_nodes));
    json_object *entries = json_put(json, "benchmarks", json_object_new_array());
    FOR_EACH (entry, comparison->entries)
        json_append(entries, entry_to_json(entry));
    json_object *odd = json_put(json, "nodes_worse_than_the_rest", json_object_new_object());
    for (size_t i = 0; i < comparison->odd_nodes.count; i++)
        FOR_EACH (finding, comparison->odd_nodes.nodes[i].findings)
            if (finding->severity == SEVERITY_DEFECT)
                json_append(
                    json_member(odd, comparison->odd_nodes.nodes[i].node, json_object_new_array),
                    json_object_new_string(finding->summary));
    return json;
}
