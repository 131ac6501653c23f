#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "results/message.h"
#include "results/result.h"
#include "run/mpirun.h"

enum { STREAMS = 3, MOST_BYTES = 128 << 10, TICK_MS = 5 };

struct parcel {
    struct iovec text;
    _Alignas(struct cmsghdr) char streams[CMSG_SPACE(STREAMS * sizeof(int))];
};

static struct msghdr message_of(struct parcel *parcel) {
    return (struct msghdr){.msg_iov = &parcel->text, 1, parcel->streams, sizeof parcel->streams};
}

static struct sockaddr_un address_of(const char *token, long local_rank) {
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "assay-%s-%ld", token, local_rank);
    return address;
}

static bool is_own_user(int connection) {
    struct ucred peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == geteuid();
}

// With `streams`, in a process group of its own. 0 if it cannot start.
static pid_t spawn(struct arena *arena, const json_object *seat, const char *key,
                   const int *streams) {
    text_list words = json_texts_at(arena, seat, key);
    LIST_ADD(arena, words, NULL);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, streams ? POSIX_SPAWN_SETPGROUP : 0);
    for (int i = 0; streams && i < STREAMS; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!streams) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", 0, 0);
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    }
    pid_t child = 0;
    bool started = words.items[0] && posix_spawnp(&child, words.items[0], &actions, &attributes,
                                                  (char *const *)words.items, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return started ? child : 0;
}

// Waits a moment for `socket`. If the runner has died, so does everything that it started.
static bool is_ready(int socket) {
    struct pollfd watched[] = {{socket, POLLIN}, {STDIN_FILENO, POLLRDHUP}};
    poll(watched, COUNT_OF(watched), TICK_MS);
    if (watched[1].revents)
        kill(0, SIGKILL);
    return watched[0].revents != 0;
}

static int await_rank(struct arena *arena, const json_object *seat, pid_t *mpirun) {
    struct sockaddr_un address =
        address_of(json_text_at(arena, seat, "token"), json_integer_at(seat, "rank"));
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0), rank = -1;
    bool waiting = bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                   listen(listener, 1) == 0;
    *mpirun = waiting ? spawn(arena, seat, "mpirun", NULL) : 0;
    for (double end = clock_seconds() + json_number_at(seat, "patience");
         waiting && rank < 0 && clock_seconds() < end;) {
        rank = is_ready(listener) ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
        if (rank >= 0 && !is_own_user(rank)) {
            close(rank);
            rank = -1;
        }
        waiting = !*mpirun || waitpid(*mpirun, NULL, WNOHANG) == 0;
    }
    close(listener);
    return rank;
}

static int give_up(const char *why) {
    message_send(stdout, "problem",
                 problem_to_json(&(struct problem){OUTCOME_UNAVAILABLE, .why = why}));
    message_send(stdout, "done", json_object_new_array());
    return EXIT_SUCCESS;
}

int seat_main(void) {
    static char description[MOST_BYTES];
    snprintf(description, sizeof description, "%s", getenv(SEAT_VARIABLE));
    unsetenv(SEAT_VARIABLE);
    struct arena arena = {0};
    pid_t mpirun = 0;
    int rank = await_rank(&arena, json_owned(&arena, json_tokener_parse(description)), &mpirun),
        status = 0;
    arena_release(&arena);
    struct parcel parcel = {{description, strlen(description)}};
    struct msghdr message = message_of(&parcel);
    *CMSG_FIRSTHDR(&message) =
        (struct cmsghdr){CMSG_LEN(STREAMS * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), (int[]){0, 1, 2}, STREAMS * sizeof(int));
    if (rank < 0 || sendmsg(rank, &message, MSG_NOSIGNAL) < 0)
        return give_up(
            "mpirun did not start this rank; what it said is in the first host's sb-bench.log");
    while (!is_ready(rank))
        continue;
    if (read(rank, &status, sizeof status) != sizeof status)
        return give_up(
            "mpirun ended before this rank did; what it said is in the first host's sb-bench.log");
    // Our end would be that of mpirun, and so of the ranks that are still at work.
    for (double last_word = clock_seconds(); mpirun && waitpid(mpirun, NULL, WNOHANG) == 0;
         is_ready(-1)) {
        if (clock_seconds() > last_word + 0.1) {
            message_send(stdout, "waiting", NULL);
            last_word = clock_seconds();
        }
    }
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    return WEXITSTATUS(status);
}

void seat_vacate(const char *token, long local_rank) {
    struct sockaddr_un address = address_of(token, local_rank);
    int seat = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (seat < 0)
        return;
    (void)connect(seat, (struct sockaddr *)&address,
                  sizeof address); // a seat that is taken listens no more
    close(seat);
}

static int find_seat(const char *token) {
    const char *rank = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
    rank = rank ? rank : getenv("MPI_LOCALRANKID");
    struct sockaddr_un address = address_of(token, rank ? strtol(rank, NULL, 10) : -1);
    int seat = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    for (double end = clock_seconds() + 10; clock_seconds() < end; clock_sleep(TICK_MS * 1e-3))
        if (connect(seat, (struct sockaddr *)&address, sizeof address) == 0)
            return is_own_user(seat) ? seat : -1;
    return -1;
}

// It ends well whatever the worker does, or mpirun would stop the other ranks.
int rank_main(const char *token) {
    static char description[MOST_BYTES];
    struct parcel parcel = {{description, sizeof description - 1}};
    struct msghdr message = message_of(&parcel);
    int seat = find_seat(token), streams[STREAMS], status = 0;
    if (seat < 0 || recvmsg(seat, &message, MSG_CMSG_CLOEXEC) <= 0 || !CMSG_FIRSTHDR(&message))
        return EXIT_SUCCESS;
    memcpy(streams, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof streams);
    struct arena arena = {0};
    const json_object *json = json_owned(&arena, json_tokener_parse(description));
    text_list environment = json_texts_at(&arena, json, "environment");
    FOR_EACH (assignment, environment)
        putenv((char *)*assignment);
    pid_t worker = spawn(&arena, json, "arguments", streams);
    while (worker && waitpid(worker, &status, WNOHANG) == 0)
        if (poll(&(struct pollfd){seat, POLLIN}, 1, TICK_MS) > 0)
            kill(-worker, SIGKILL);
    if (worker) {
        kill(-worker, SIGKILL);
        send(seat, &status, sizeof status, MSG_NOSIGNAL);
    }
    _exit(EXIT_SUCCESS);
}
