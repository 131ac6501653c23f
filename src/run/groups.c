#include "run/groups.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "run/mpirun.h"

const char *group_signature(struct arena *arena, const text_list *names) {
    uint64_t hash = 0;
    FOR_EACH (name, *names)
        for (size_t i = 0; i <= strlen(*name); i++)
            hash = random_word(hash, (unsigned char)(*name)[i]);
    return arena_printf(arena, "%016llx", (unsigned long long)hash);
}

json_object *group_to_json(const struct group *group, const integer_list *ranks) {
    json_object *json = json_object_new_object();
    json_put(json, "ranks", json_integers(ranks));
    json_put(json, "hosts", json_texts(&group->hosts));
    json_put_integer(json, "round", group->round);
    json_put_integer(json, "index", group->index);
    json_put_text(json, "signature", group->signature);
    json_put_text(json, "token", group->token);
    json_put_flag(json, "by_mpirun", group->by_mpirun);
    json_put_flag(json, "is_held", group->is_held);
    json_put_text(json, "trouble", group->trouble);
    return json;
}

// NULL if the order is for other nodes.
static struct group *group_from_json(struct runner *runner, const json_object *json) {
    struct arena *arena = runner->arena;
    FOR_EACH_ITEM (rank, json_object_object_get(json, "ranks"))
        if (json_object_get_int64(rank) == runner->place.rank)
            return arena_copy(
                arena,
                &(struct group){json_integer_at(json, "round"), json_integer_at(json, "index"),
                                (long)rank_index, json_texts_at(arena, json, "hosts"),
                                json_text_at(arena, json, "signature"),
                                json_text_at(arena, json, "token"), json_flag_at(json, "by_mpirun"),
                                json_flag_at(json, "is_held"),
                                json_text_at(arena, json, "trouble")},
                sizeof(struct group));
    return NULL;
}

// The signatures of the groups of which this node has every rank's result.
static json_object *held_groups(const struct runner *runner, const struct step *step) {
    struct arena scope = {0};
    json_object *counts = json_owned(&scope, json_object_new_object()),
                *held = json_object_new_array();
    const char *start =
        arena_printf(&scope, "%s/%s/", runner->run, step_name(&scope, step->entry, step->mode));
    FOR_EACH_MEMBER (identity, result, runner->earlier) {
        if (!text_starts_with(identity, start))
            continue;
        const char *signature = strrchr(identity, '/') + 1;
        json_put_integer(counts, signature, json_integer_at(counts, signature) + 1);
        if (json_integer_at(counts, signature) == step->mode->proc_num)
            json_append(held, json_object_new_string(signature));
    }
    arena_release(&scope);
    return held;
}

static const struct group *await_group(struct runner *runner, const struct step *step, long taken) {
    const char *name = step_name(runner->arena, step->entry, step->mode);
    json_object *arrival = json_object_new_object();
    json_put_text(arrival, "step", name);
    json_put_flag(arrival, "has_mpirun",
                  !runner->place.contained && file_find_program(runner->arena, "mpirun"));
    if (!taken)
        json_put(arrival, "held", held_groups(runner, step));
    uplink_send(runner->place.uplink, "arrival", arrival);
    const struct group *group = NULL;
    for (bool over = false; !group && !over && !supervisor_interruption(runner->supervisor);) {
        struct arena scope = {0};
        const json_object *order = uplink_receive(runner->place.uplink, &scope, 0.05);
        over = text_equal(json_text_at(&scope, order, "over"), name);
        group = group_from_json(runner, json_object_object_get(order, "group"));
        arena_release(&scope);
    }
    return group;
}

const struct group *group_next(struct runner *runner, const struct step *step, long taken) {
    const struct mode *mode = step->mode;
    if (mode->spans_nodes && runner->place.uplink)
        return await_group(runner, step, taken);
    if (taken || !(mode->pattern.kind == PATTERN_ALL_NODES ||
                   (mode->pattern.kind == PATTERN_K_BATCH && mode->pattern.batch == 1)))
        return NULL;
    struct group *alone = NEW(runner->arena, struct group);
    *alone = (struct group){.signature = "alone",
                            text_random(runner->arena),
                            file_find_program(runner->arena, "mpirun") != NULL,
                            true};
    LIST_ADD(runner->arena, alone->hosts, "localhost");
    return alone;
}

static void set(struct arena *arena, text_list *environment, const char *name, long value) {
    LIST_ADD(arena, *environment, arena_printf(arena, "%s=%ld", name, value));
}

static void add_rank_variables(struct arena *arena, const struct launch *launch,
                               text_list *environment) {
    static const char *const names[][4] = {{"RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"},
                                           {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                                            "OMPI_COMM_WORLD_LOCAL_RANK",
                                            "OMPI_COMM_WORLD_LOCAL_SIZE"}};
    const struct group *group = launch->group;
    const struct mode *mode = launch->step->mode;
    const long values[] = {group->place * mode->proc_num + launch->rank,
                           (long)group->hosts.count * mode->proc_num, launch->rank, mode->proc_num};
    for (size_t kind = 0; kind < (mode->kind == MODE_MPI && !group->by_mpirun ? 2U : 1U); kind++)
        for (size_t i = 0; i < COUNT_OF(values); i++)
            set(arena, environment, names[kind][i], values[i]);
    set(arena, environment, "GROUP_RANK", group->place);
    set(arena, environment, "SB_MODE_SERIAL_INDEX", group->round);
    set(arena, environment, "SB_MODE_PARALLEL_INDEX", group->index);
}

void launch_add_variables(const struct runner *runner, const struct launch *launch,
                          text_list *environment) {
    struct arena *arena = runner->arena;
    const struct group *group = launch->group;
    const struct place *place = &runner->place;
    char workspace[PATH_MAX];
    ADD_WORDS(arena, environment, "OMP_NUM_THREADS=1",
              arena_printf(arena, "SB_WORKSPACE=%s",
                           getcwd(workspace, sizeof workspace) ? workspace : "."),
              arena_printf(arena, "MASTER_ADDR=%s",
                           group               ? group->hosts.items[0]
                           : place->first_host ? place->first_host
                                               : "localhost"));
    set(arena, environment, "NNODES",
        group          ? (long)group->hosts.count
        : place->nodes ? place->nodes
                       : 1);
    set(arena, environment, "NODE_RANK", group ? group->place : place->rank);
    // A group's own port lets two runs share a node. It lies under those that the kernel gives out.
    set(arena, environment, "MASTER_PORT",
        group ? 20000 + (long)(strtoull(group->token, NULL, 16) % 9000) : 29500);
    if (group)
        add_rank_variables(arena, launch, environment);
    else
        set(arena, environment, "PROC_RANK", launch->rank);
}

void group_tend(void *context) {
    struct runner *runner = context;
    const struct step *step = runner->current;
    const struct group *group = step->launches.items[step->launches.count - 1].group;
    struct arena scope = {0};
    for (const json_object *order; group && runner->place.uplink &&
                                   (order = uplink_receive(runner->place.uplink, &scope, 0));)
        if (text_equal(json_text_at(&scope, order, "mpirun_ended"), group->token))
            runner->abandoned = group;
    for (long rank = 0; group && runner->abandoned == group && rank < step->mode->proc_num; rank++)
        seat_vacate(group->token, rank);
    arena_release(&scope);
}

void launch_seat(const struct runner *runner, const struct launch *launch, struct child *child) {
    const struct group *group = launch->group;
    if (!group || !group->by_mpirun || launch->step->mode->kind != MODE_MPI)
        return;
    struct arena *arena = runner->arena;
    json_object *seat = json_owned(arena, json_object_new_object());
    json_put_text(seat, "token", group->token);
    json_put_integer(seat, "rank", launch->rank);
    json_put_number(seat, "patience", 0.9 * runner->stall_timeout);
    json_put(seat, "arguments", json_texts(&child->arguments));
    json_put(seat, "environment", json_texts(&child->environment));
    if (group->place == 0 && launch->rank == 0) {
        text_list mpirun = mpirun_command(arena, launch->step->mode, &group->hosts, group->token,
                                          runner->place.finder);
        json_put(seat, "mpirun", json_texts(&mpirun));
    }
    child->arguments = (text_list){0};
    ADD_WORDS(arena, &child->arguments, file_own_executable(arena), "seat");
    LIST_ADD(arena, child->environment, arena_printf(arena, SEAT_VARIABLE "=%s", json_line(seat)));
}
