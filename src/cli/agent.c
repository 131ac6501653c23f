// The process that a controller starts on each host. It runs one command, as if started there.
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/cluster.h"
#include "results/message.h"
#include "run/container.h"

static void say_hello(struct arena *arena, struct uplink *uplink) {
    json_object *hello = json_object_new_object();
    text_list adapters = system_names(arena, "/sys/class/infiniband"), guids = {0};
    FOR_EACH (adapter, adapters) {
        const char *guid = system_text(arena, "/sys/class/infiniband/%s/node_guid", *adapter);
        if (guid)
            LIST_ADD(arena, guids, guid);
    }
    json_put_text(hello, "node", node_own_name(arena));
    json_put_text(hello, "boot", system_text(arena, "/proc/sys/kernel/random/boot_id"));
    json_put(hello, "guids", json_texts(&guids));
    uplink_send(uplink, "hello", hello);
}

// Those of the launcher that started us would pass for a rank's own, and mpirun refuses to nest.
static void forget_launcher(struct arena *arena) {
    text_list names = {0};
    for (char **variable = environ; *variable; variable++)
        if (text_starts_with(*variable, "PMI") || text_starts_with(*variable, "HYDI_") ||
            (getenv("OMPI_COMM_WORLD_RANK") && text_starts_with(*variable, "OMPI_")))
            LIST_ADD(arena, names,
                     arena_printf(arena, "%.*s", (int)strcspn(*variable, "="), *variable));
    FOR_EACH (name, names)
        unsetenv(*name);
    setenv("SLURM_OVERLAP", "1", 1); // for the srun that mpirun may start
}

static int enter_container(struct call *call, struct uplink *uplink, const char *node,
                           json_object *request) {
    text_list command = {0};
    if (!container_prepare(call->arena, call->assignment->supervisor,
                           json_object_object_get(request, "container"), &command, &call->error))
        return refuse(call);
    json_object_object_del(request, "container");
    json_put_flag(request, "contained", true);
    ADD_WORDS(call->arena, &command, "agent",
              node ? arena_printf(call->arena, "on=%s", node) : NULL);
    LIST_ADD(call->arena, command, NULL);
    int status = uplink_hand_over(uplink, command.items,
                                  message_line(call->arena, "request", json_object_get(request)));
    if (status == 0)
        return EXIT_FIT;
    FAIL(&call->error, "its container failed: %s ended with status %d", command.items[0], status);
    call->refused = true; // in silence, so that the engine has the last word
    return EXIT_REFUSED;
}

static int carry_out(struct call *call, const json_object *request) {
    static const struct command *const commands[] = {&check_command, &run_command, &deploy_command};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_equal(commands[i]->name, json_text_at(call->arena, request, "command")))
            call->command = commands[i];
    if (!call->command)
        return EXIT_REFUSED;
    call->flags = arena_allocate(call->arena, 1, call->command->flags_size);
    struct option_set options = {{{call->command->options, call->flags}}};
    options_reset(call->arena, &options);
    return options_from_json(call->arena, &options, json_object_object_get(request, "flags"),
                             &call->error)
               ? call->command->run(call)
               : refuse(call);
}

static void remove_file(void *path) {
    unlink(path);
}

int agent_main(struct call *call, const char *how) {
    struct arena *arena = call->arena;
    bool broadcast = text_equal(how, "shared");
    const char *node = broadcast                             ? getenv("SLURMD_NODENAME")
                       : how && text_starts_with(how, "on=") ? how + 3
                                                             : NULL;
    struct supervisor *supervisor = supervisor_open(arena, &call->error);
    struct uplink *uplink = uplink_open(node);
    json_object *request = NULL;
    if (broadcast && text_starts_with(file_own_executable(arena), "/tmp/assay-"))
        arena_defer(arena, remove_file, (void *)file_own_executable(arena));
    say_hello(arena, uplink);
    while (supervisor && !request && !supervisor_interruption(supervisor)) {
        struct arena scope = {0};
        json_object *order =
            json_object_object_get(uplink_receive(uplink, &scope, 0.05), "request");
        if (json_has(json_object_object_get(order, "ranks"), node ? node : ""))
            request = json_owned(arena, json_object_get(order));
        arena_release(&scope);
    }
    if (!request)
        return EXIT_INCOMPLETE;
    forget_launcher(arena);
    struct assignment assignment = {
        request,
        {uplink, json_integer_at(json_object_object_get(request, "ranks"), node ? node : ""),
         json_integer_at(request, "nodes"), json_text_at(arena, request, "first_host"),
         json_text_at(arena, request, "finder"), json_flag_at(request, "contained")},
        supervisor};
    call->assignment = &assignment;
    call->console.quiet = true;
    bool hands_over = json_has(request, "container");
    int status =
        hands_over ? enter_container(call, uplink, node, request) : carry_out(call, request);
    if (hands_over && !call->refused) // the agent inside has said how it ended
        return status;
    json_object *end = json_object_new_object();
    json_put_integer(end, "status", status);
    json_put_flag(end, "incomplete", assignment.incomplete || status == EXIT_INCOMPLETE);
    json_put_text(end, "refusal",
                  status > EXIT_INCOMPLETE ? "it was told to stop"
                  : call->refused          ? call->error.message
                                           : NULL);
    uplink_send(uplink, "end", end);
    return EXIT_FIT;
}
