#include "run/uplink.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/process.h"
#include "base/text.h"
#include "results/message.h"

enum { PIECE_BYTES = 800, FIRST_PATIENCE_SECONDS = 600, PARTING_SECONDS = 8 };

struct uplink {
    const char *node;
    FILE *out;
    pthread_mutex_t sending;
    int orders[2]; // a pipe of pointers to lines, from the listening thread
    long last_pulse;
    FILE *_Atomic heir; // the program that has the line now
};

static void send_line(struct uplink *uplink, const char *line) {
    pthread_mutex_lock(&uplink->sending);
    for (size_t left = strlen(line) - 1, length; uplink->node && left;
         left -= length, line += length) {
        length = MIN(left, PIECE_BYTES);
        fprintf(uplink->out, UPLINK_MARK "%s %c%.*s\n", uplink->node, length < left ? '+' : '.',
                (int)length, line);
        fflush(uplink->out);
    }
    if (!uplink->node)
        fputs(line, uplink->out);
    fflush(uplink->out);
    pthread_mutex_unlock(&uplink->sending);
}

void uplink_send(struct uplink *uplink, const char *kind, json_object *body) {
    struct arena scope = {0};
    send_line(uplink, message_line(&scope, kind, body));
    arena_release(&scope);
}

void uplink_send_file(struct uplink *uplink, json_object *file, const char *text) {
    struct arena scope = {0};
    bool is_one_line = text_equal(text + strcspn(text, "\r\n"), "\n");
    json_put_text(file, "text", is_one_line ? NULL : text);
    const char *line = message_line(&scope, "file", file);
    send_line(uplink, is_one_line
                          ? arena_printf(&scope, "%.*s\t%s", (int)strlen(line) - 1, line, text)
                          : line);
    arena_release(&scope);
}

// A ping says how long to wait for the next one.
static void take_line(struct uplink *uplink, struct line_buffer *line, double *patience) {
    struct arena scope = {0};
    const json_object *ping =
        line->length < 100 ? json_object_object_get(message_parse(&scope, line->text), "ping")
                           : NULL;
    FILE *heir = uplink->heir;
    *patience = ping ? json_object_get_double(ping) : *patience;
    if (heir) {
        fprintf(heir, "%s\n", line->text);
        fflush(heir);
    } else if (ping) {
        if (uplink->last_pulse != process_pulse) // else the main thread is stuck
            uplink_send(uplink, "pong", NULL);
        uplink->last_pulse = process_pulse;
    } else if (write(uplink->orders[1], &line->text, sizeof line->text) > 0) {
        line->text = NULL;
    }
    line_buffer_clear(line);
    arena_release(&scope);
}

static void *listen_to_controller(void *argument) {
    struct uplink *uplink = argument;
    struct line_buffer line = {0};
    struct pollfd input = {STDIN_FILENO, POLLIN};
    double patience = FIRST_PATIENCE_SECONDS;
    char chunk[16384];
    for (ssize_t count; poll(&input, 1, (int)(1000 * patience)) != 0 &&
                        (count = read(STDIN_FILENO, chunk, sizeof chunk)) > 0;) {
        for (const char *rest = chunk, *limit = chunk + count; rest < limit;) {
            const char *end = memchr(rest, '\n', (size_t)(limit - rest));
            line_buffer_add(&line, rest, (size_t)((end ? end : limit) - rest));
            if (end)
                take_line(uplink, &line, &patience);
            rest = end ? end + 1 : limit;
        }
    }
    line_buffer_clear(&line);
    if (uplink->heir)
        fclose(uplink->heir);
    else
        kill(getpid(), SIGTERM); // the supervisor then stops the workers
    clock_sleep(PARTING_SECONDS);
    _exit(EXIT_FAILURE);
}

struct uplink *uplink_open(const char *node) {
    static struct uplink uplink = {.sending = PTHREAD_MUTEX_INITIALIZER};
    pthread_t listener;
    sigset_t all, usual;
    signal(SIGPIPE, SIG_IGN);
    uplink.node = node;
    uplink.out = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    if (!uplink.out || !freopen("/dev/null", "w", stdout) || pipe2(uplink.orders, O_CLOEXEC) != 0 ||
        pthread_create(&listener, NULL, listen_to_controller, &uplink) != 0)
        abort();
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    pthread_detach(listener);
    return &uplink;
}

json_object *uplink_receive(struct uplink *uplink, struct arena *arena, double seconds) {
    char *line = NULL;
    process_pulse++;
    if (poll(&(struct pollfd){uplink->orders[0], POLLIN}, 1, (int)(1000 * seconds)) <= 0 ||
        read(uplink->orders[0], &line, sizeof line) != sizeof line)
        return NULL;
    json_object *order = message_parse(arena, line);
    free(line);
    return order;
}

int uplink_hand_over(struct uplink *uplink, const char *const *arguments, const char *first_line) {
    int ends[2], status = 0;
    pid_t heir = 0;
    posix_spawn_file_actions_t actions;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(uplink->out), STDOUT_FILENO);
    pthread_mutex_lock(&uplink->sending); // so that no answer of ours breaks into its lines
    int problem =
        posix_spawnp(&heir, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (problem) {
        pthread_mutex_unlock(&uplink->sending);
        return -1;
    }
    close(ends[0]);
    FILE *input = fdopen(ends[1], "w");
    flockfile(input);
    uplink->heir = input;
    pthread_mutex_unlock(&uplink->sending);
    fputs(first_line, input);
    fflush(input);
    funlockfile(input);
    waitpid(heir, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
