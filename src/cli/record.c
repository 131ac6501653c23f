// run.json: what a resumption needs to know of a run.
#include <stdlib.h>

#include "base/text.h"
#include "cli/cluster.h"

static struct option_set own_options(struct call *call) {
    return (struct option_set){{{call->command->options, call->flags}}};
}

json_object *command_flags(struct call *call) {
    struct option_set own = own_options(call);
    return options_to_json(&own);
}

static json_object *defaults_of(struct arena *arena, const struct option_spec *specs, size_t size) {
    struct option_set fresh = {{{specs, arena_allocate(arena, 1, size)}}};
    options_reset(arena, &fresh);
    return options_to_json(&fresh);
}

json_object *command_defaults(struct call *call) {
    return defaults_of(call->arena, call->command->options, call->command->flags_size);
}

static json_object *reach_flags(struct call *call) {
    return options_to_json(&(struct option_set){{{cluster_options, call->cluster}}});
}

static void make_absolute(json_object *flags, const char *name) {
    const char *path = json_object_get_string(json_object_object_get(flags, name));
    char *real = path ? realpath(path, NULL) : NULL;
    json_put_text(flags, name, real);
    free(real);
}

static void describe(struct call *call, const char *id, json_object *hosts) {
    json_object *record = call->record = json_owned(call->arena, json_object_new_object());
    json_put_integer(record, "format", RUN_RECORD_FORMAT);
    json_put_text(record, "id", id);
    json_put_text(record, "command", call->command->name);
    json_put_text(record, "started_on", node_own_name(call->arena));
    json_put(record, "flags", command_flags(call));
    json_object *reach = json_put(record, "reach", reach_flags(call));
    json_object_object_del(reach, "host-password");
    json_object_object_del(reach, "docker-password");
    json_object_object_del(reach, "docker-username");
    make_absolute(reach, "host-file");
    make_absolute(reach, "private-key");
    json_put(record, "hosts", json_object_get(hosts));
}

// The flags that reach hosts, as given now, replace the earlier ones.
static json_object *reach_of(struct call *call, const json_object *earlier) {
    struct arena *arena = call->arena;
    json_object *usual =
                    json_owned(arena, defaults_of(arena, cluster_options, sizeof *call->cluster)),
                *given = json_owned(arena, reach_flags(call)),
                *reach = json_object_object_get(earlier, "reach");
    if (!json_object_is_type(reach, json_type_object))
        return given;
    if (call->cluster->host_file || call->cluster->host_list.count) {
        json_object_object_del(reach, "host-file");
        json_object_object_del(reach, "host-list");
    }
    FOR_EACH_MEMBER (name, value, given)
        if (!json_object_equal(value, json_object_object_get(usual, name)))
            json_put(reach, name, json_object_get(value));
    return reach;
}

static bool take_up(struct call *call, const json_object *earlier) {
    struct arena *arena = call->arena;
    struct run_flags *flags = call->flags;
    struct cluster_flags *cluster = call->cluster;
    const char *folder = cluster->resume;
    struct option_set own = own_options(call), reach = {{{cluster_options, cluster}}};
    json_object *now = json_owned(arena, command_flags(call)),
                *usual = json_owned(arena, command_defaults(call));
    FOR_EACH_MEMBER (name, value, now)
        if (!json_object_equal(value, json_object_object_get(usual, name)) &&
            !json_object_equal(
                value, json_object_object_get(json_object_object_get(earlier, "flags"), name)) &&
            !text_equal(name, "dry-run"))
            return REFUSE(&call->error,
                          "--resume goes on with the run as it was, so --%s cannot change", name);
    bool dry_run = flags->dry_run;
    const json_object *reaching = reach_of(call, earlier);
    flags->overrides = flags->treatments = cluster->host_list = (text_list){0};
    if (!options_from_json(arena, &own, json_object_object_get(earlier, "flags"), &call->error) ||
        !options_from_json(arena, &reach, reaching, &call->error))
        return false;
    const char *origin = json_text_at(arena, earlier, "started_on");
    if (!cluster->host_file && !cluster->host_list.count &&
        !text_equal(origin, node_own_name(arena)))
        return REFUSE(&call->error,
                      "%s is a run of another machine; resume it there, or give -l %.200s", folder,
                      origin ? origin : "NAME");
    cluster->resume = flags->output_dir = folder;
    flags->dry_run = dry_run;
    if (flags->config_file) { // the saved one has the overrides in it
        flags->config_file = arena_printf(arena, "%s/sb.config.yaml", folder);
        flags->overrides = (text_list){0};
    }
    return true;
}

bool record_begin(struct call *call) {
    const char *folder = call->cluster->resume;
    if (!folder) {
        describe(call, text_random(call->arena), NULL);
        return true;
    }
    json_object *earlier = json_owned(
        call->arena, json_object_from_file(arena_printf(call->arena, "%s/run.json", folder)));
    const char *command = json_text_at(call->arena, earlier, "command");
    if (json_integer_at(earlier, "format") != RUN_RECORD_FORMAT || !json_has(earlier, "id") ||
        !command)
        return REFUSE(&call->error,
                      "%s has no run.json of format %d, so there is nothing to resume", folder,
                      RUN_RECORD_FORMAT);
    if (!text_equal(command, call->command->name))
        return REFUSE(&call->error, "%s is a run of `assay %.20s`; resume it with that", folder,
                      command);
    if (!take_up(call, earlier))
        return false;
    describe(call, json_text_at(call->arena, earlier, "id"),
             json_object_object_get(earlier, "hosts"));
    return true;
}
