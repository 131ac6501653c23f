#include "run/container.h"

#include <errno.h>
#include <stdlib.h>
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

// A login is kept only in `keys`, a folder of our own.
static bool pull(struct arena *scope, struct supervisor *supervisor, const char *engine,
                 const json_object *wanted, const char *keys, struct error *error) {
    const char *image = json_text_at(scope, wanted, "image");
    text_list login = {0}, fetch = {0}, lines;
    if (keys)
        ADD_WORDS(scope, &fetch, "env", arena_printf(scope, "DOCKER_CONFIG=%s", keys),
                  arena_printf(scope, "REGISTRY_AUTH_FILE=%s/config.json", keys));
    FOR_EACH (word, fetch)
        LIST_ADD(scope, login, *word);
    ADD_WORDS(scope, &login, engine, "login", "--username", json_text_at(scope, wanted, "user"));
    ADD_WORDS(scope, &login, "--password-stdin", registry_of(scope, image));
    ADD_WORDS(scope, &fetch, engine, "pull", "--quiet", image);
    return (!keys ||
            supervisor_ask(supervisor, scope, login, json_text_at(scope, wanted, "password"),
                           asking_seconds, &lines, error)) &&
           supervisor_ask(supervisor, scope, fetch, "", pulling_seconds, &lines, error);
}

static bool fetch_image(struct arena *scope, struct supervisor *supervisor, const char *engine,
                        const json_object *wanted, struct error *error) {
    text_list words = {0}, lines;
    ADD_WORDS(scope, &words, engine, "image", "inspect", json_text_at(scope, wanted, "image"));
    if (!json_flag_at(wanted, "pull") &&
        supervisor_ask(supervisor, scope, words, "", asking_seconds, &lines, error))
        return true;
    if (!json_has(wanted, "user"))
        return pull(scope, supervisor, engine, wanted, NULL, error);
    char keys[] = "/dev/shm/assay-login-XXXXXX";
    if (!mkdtemp(keys))
        return FAIL(error, "cannot make a folder in /dev/shm: %s", strerror(errno));
    bool pulled = pull(scope, supervisor, engine, wanted, keys, error);
    unlink(arena_printf(scope, "%s/config.json", keys));
    rmdir(keys);
    return pulled;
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
              "--entrypoint=/assay", "--volume=/var/tmp:/var/tmp",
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
