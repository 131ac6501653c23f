#include "fleet/launcher.h"

#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "run/mpirun.h"

const char *const launcher_names[] = {"ssh", "slurm", "mpi", "kubernetes", NULL};

// The scripts have one line, no single quote and no '!', so that any login shell passes them on.
// A home comes last, since a thousand nodes may share it.
static const char folders[] =
    "u=$(id -u); set -- /var/tmp/assay-$u /tmp/assay-$u /dev/shm/assay-$u \"$HOME/.cache/assay\"; "
    "mine() { [ -L \"$1\" ] || { [ -O \"$1\" ]; return; }; false; }; ";

static const char bootstrap[] =
    "say() { printf \"\\n{\\\"assay\\\":1,\\\"$1\\\":\\\"%s\\\"}\\n\" \"$2\"; }; "
    "whole() { [ -f \"$1\" ] && [ -x \"$1\" ] && [ \"$(sha256sum <\"$1\")\" = \"$hash  -\" ]; }; "
    "[ \"$(uname -sm)\" = \"$system\" ] || { say unfit \"it is $(uname -sm), and this executable "
    "is for $system\"; exit; }; "
    "for d; do mine \"$d\" && whole \"$d/$hash/assay\" && exec \"$d/$hash/assay\" agent; done; "
    "for d; do (umask 77; mkdir -p \"$d\") 2>/dev/null && mine \"$d\" && t=$(mktemp "
    "\"$d/part.XXXXXX\" 2>/dev/null) || continue; "
    "if head -c $size /dev/zero >\"$t\" 2>/dev/null && chmod 700 \"$t\" && [ -x \"$t\" ]; then "
    "say wants it; head -c $size >\"$t\"; "
    // A whole copy is never replaced: another run, or a host with the same home, may be using it.
    "f=$d/$hash/assay; [ -e \"$f\" ] && { whole \"$f\" || rm -f \"$f\"; }; "
    "whole \"$t\" && mkdir -p \"$d/$hash\" && ln \"$t\" \"$f\" 2>/dev/null; rm -f \"$t\"; "
    "whole \"$f\" && exec \"$f\" agent; "
    "say unfit \"the copy of the executable arrived damaged\"; exit; fi; rm -f \"$t\"; done; "
    "say unfit \"its disks are full or forbid programs: there is no room for the executable in "
    "$*\"";

bool launcher_load(struct arena *arena, struct supervisor *supervisor, struct launcher *launcher,
                   struct error *error) {
    enum { HASH_DIGITS = 64 };
    const char *path = arena_printf(arena, "/proc/%d/exe", getpid());
    text_list lines = {0};
    if (!(launcher->executable = file_read(arena, path, 1 << 30, &launcher->size, error)) ||
        !supervisor_ask(supervisor, arena, text_list_of((const char *[]){"sha256sum", path, NULL}),
                        "", 60, &lines, error))
        return false;
    launcher->hash = arena_printf(arena, "%.*s", HASH_DIGITS, lines.count ? lines.items[0] : "");
    launcher->broadcast_path = arena_printf(arena, "/tmp/assay-%s", text_random(arena));
    return true;
}

const char *launcher_finder(struct arena *arena, const struct launcher *launcher) {
    if (!launcher->hash)
        return NULL;
    return arena_printf(arena,
                        "%sf=%s; [ -O $f ] && assay=$f; for d; do f=$d/%s/assay; mine \"$d\" && [ "
                        "-x \"$f\" ] && assay=$f; done;",
                        folders, launcher->broadcast_path, launcher->hash);
}

// Of two values for one option ssh takes the first, so the inventory's beat ours.
static text_list ssh_words(struct arena *arena, const struct launcher *launcher,
                           const struct host *host) {
    text_list words = {0};
    ADD_WORDS(arena, &words, "ssh", "-T");
    FOR_EACH (argument, host->login.ssh_arguments)
        LIST_ADD(arena, words, *argument);
    ADD_WORDS(arena, &words,
              host->login.password ? "-oNumberOfPasswordPrompts=1" : "-oBatchMode=yes",
              arena_printf(arena, "-oConnectTimeout=%.0f", ceil(launcher->timeout / 2)),
              "-oServerAliveInterval=30", "-oRemoteCommand=none", "-oControlMaster=no",
              "-oClearAllForwardings=yes"); // leave nothing listening
    if (host->port)
        ADD_WORDS(arena, &words, "-p", arena_printf(arena, "%ld", host->port));
    if (host->login.user)
        ADD_WORDS(arena, &words, "-l", host->login.user);
    if (host->login.key)
        ADD_WORDS(arena, &words, "-i", host->login.key);
    ADD_WORDS(arena, &words, "--", host->address);
    return words;
}

static text_list srun_words(struct arena *arena, const text_list *hosts, bool names_them) {
    text_list words = {0};
    ADD_WORDS(arena, &words, "srun", arena_printf(arena, "--nodes=%zu", hosts->count),
              arena_printf(arena, "--ntasks=%zu", hosts->count), "--ntasks-per-node=1",
              getenv("SLURM_JOB_ID") ? "--overlap" : "--exclusive", "--job-name=assay",
              "--mpi=none", "--cpu-bind=none", "--kill-on-bad-exit=0", "--no-kill", "--wait=0",
              "--quiet");
    if (names_them)
        LIST_ADD(arena, words, arena_printf(arena, "--nodelist=%s", text_join(arena, hosts, ",")));
    return words;
}

text_list launcher_words(struct arena *arena, const struct launcher *launcher,
                         const struct host *host) {
    text_list words = {0}, one = {(const char **)&host->address, 1};
    if (host->is_local)
        return words;
    if (launcher->kind == LAUNCHER_SSH)
        return ssh_words(arena, launcher, host);
    words = launcher->kind == LAUNCHER_SLURM ? srun_words(arena, &one, true)
                                             : mpirun_on(arena, &one, 1);
    ADD_WORDS(arena, &words, "sh", "-c");
    return words;
}

void launcher_prepare(struct arena *arena, const struct launcher *launcher, const struct host *host,
                      struct child *child) {
    struct utsname own;
    uname(&own);
    child->arguments = launcher_words(arena, launcher, host);
    if (host->is_local) {
        ADD_WORDS(arena, &child->arguments, file_own_executable(arena), "agent");
        return;
    }
    const char *script =
        arena_printf(arena, "system=\"%s %s\" hash=%s size=%zu; %s%s", own.sysname, own.machine,
                     launcher->hash, launcher->size, folders, bootstrap);
    if (launcher->kind == LAUNCHER_SLURM) // a broadcast that failed elsewhere has left its file
        script = arena_printf(arena, "rm -f %s; %s", launcher->broadcast_path, script);
    LIST_ADD(arena, child->arguments,
             launcher->kind == LAUNCHER_SSH ? arena_printf(arena, "exec sh -c '%s'", script)
                                            : script);
    if (launcher->kind == LAUNCHER_SSH && host->login.password)
        ADD_WORDS(arena, &child->environment,
                  arena_printf(arena, PASSWORD_VARIABLE "=%s", host->login.password),
                  arena_printf(arena, "SSH_ASKPASS=%s", file_own_executable(arena)),
                  "SSH_ASKPASS_REQUIRE=force");
}

void launcher_prepare_shared(struct arena *arena, const struct launcher *launcher,
                             const text_list *hosts, struct child *child) {
    child->arguments = srun_words(arena, hosts, !launcher->is_allocation);
    ADD_WORDS(arena, &child->arguments, arena_printf(arena, "--bcast=%s", launcher->broadcast_path),
              file_own_executable(arena), "agent", "shared");
}
