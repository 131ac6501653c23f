#include "run/container.h"

#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"

static const double asking_seconds = 60, pulling_seconds = 3600;

// What comes before the first '/', if it names a host.
static const char *registry_of(struct arena *arena, const char *image) {
    const char *first = arena_printf(arena, "%.*s", (int)strcspn(image, "/"), image);
    return strchr(image, '/') && (strpbrk(first, ".:") || text_equal(first, "localhost")) ? first
                                                                                          : NULL;
}

static bool fetch_image(struct arena *scope, struct supervisor *supervisor, const char *engine,
                        const json_object *wanted, struct error *error) {

    const char *image = json_text_at(scope, wanted, "image"),
               *user = json_text_at(scope, wanted, "user");
    text_list lines;
#define ASK(input, seconds, ...)                                                                   \
    supervisor_ask(supervisor, scope, text_list_of((const char *[]){engine, __VA_ARGS__, NULL}),   \
                   input, seconds, &lines, error)

    if (!json_flag_at(wanted, "pull") && ASK("", asking_seconds, "image", "inspect", image))
        return true;
    return (!user || ASK(json_text_at(scope, wanted, "password"), asking_seconds, "login",
                         "--username", user, "--password-stdin", registry_of(scope, image))) &&
           ASK("", pulling_seconds, "pull", "--quiet", image);
}

bool container_prepare(struct arena *arena, struct supervisor *supervisor,
                       const json_object *wanted, text_list *command, struct error *error) {
    const char *found = file_find_program(arena, "docker");
    bool is_docker = found && !strstr(found, "podman");
    const char *engine = is_docker ? "docker" : "podman";
    if (!found && !file_find_program(arena, engine))
        return FAIL(error,
                    "it has neither Docker nor Podman; --no-docker runs without a container");

    // It shares the host's view, so that it sees other jobs, and is not privileged.
    ADD_WORDS(arena, command, engine, "run", "--rm", "--interactive", "--log-driver=none",
              "--network=host", "--ipc=host", "--uts=host", "--pid=host", "--cap-add=IPC_LOCK",
              "--entrypoint=/assay",
              arena_printf(arena, "--volume=%s:/assay:ro", file_own_executable(arena)));
    if (is_docker)
        ADD_WORDS(arena, command, "--ulimit=memlock=-1");
    if (system_has("/dev/nvidiactl"))
        ADD_WORDS(arena, command, is_docker ? "--gpus=all" : "--device=nvidia.com/gpu=all");
    if (system_has("/dev/infiniband"))
        ADD_WORDS(arena, command, "--device=/dev/infiniband");
    if (access(system_path(arena, "/dev/kmsg"), R_OK) == 0 && (is_docker || geteuid() == 0))
        ADD_WORDS(arena, command, "--device=/dev/kmsg:/dev/kmsg:r", "--cap-add=SYSLOG");
    ADD_WORDS(arena, command, json_text_at(arena, wanted, "image"));
    return fetch_image(arena, supervisor, engine, wanted, error);
}
