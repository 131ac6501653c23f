#include "base/process.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <uv.h>

#include "base/clock.h"
#include "base/lines.h"

enum { READ_BYTES = 1 << 16, TICK_MS = 50 };
static const double grace_seconds = 1; // from SIGTERM to SIGKILL
// A process stuck in a driver ignores SIGKILL; the run must go on without it.
static const double abandon_seconds = 4;
static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

_Atomic long process_pulse;

struct supervisor {
    uv_loop_t loop;
    uv_signal_t signals[COUNT_OF(stop_signals)];
    int interruption;
    uv_timer_t ticker;
    void (*tick)(void *context);
    char buffer[READ_BYTES];
};

struct output {
    uv_pipe_t pipe;
    struct watch *watch;
    struct line_buffer pending;
    bool open;
};

struct watch {
    struct supervisor *supervisor;
    struct child *child;
    uv_process_t process;
    uv_timer_t timer;
    uv_pipe_t input;

    struct output outputs[2];
    double stopping_since, last_tick;
    bool exited, finished;
};

void child_made_progress(struct child *child, double patience) {
    child->stall_allowance = child->stall_timeout * patience;
    child->stall_deadline = clock_seconds() + child->stall_allowance;
}

static void each_handle(struct watch *watch, void (*act)(uv_handle_t *handle)) {
    act((uv_handle_t *)&watch->process);
    act((uv_handle_t *)&watch->timer);
    act((uv_handle_t *)&watch->input);
    act((uv_handle_t *)&watch->outputs[0].pipe);
    act((uv_handle_t *)&watch->outputs[1].pipe);
}

static void close_handle(uv_handle_t *handle) {
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void finish(struct watch *watch) {
    if (watch->finished)
        return;
    watch->finished = true;
    each_handle(watch, close_handle);
    line_buffer_clear(&watch->outputs[0].pending);
    line_buffer_clear(&watch->outputs[1].pending);
    if (watch->child->on_end)
        watch->child->on_end(watch->child);
}

static void finish_if_drained(struct watch *watch) {
    if (watch->exited && !watch->outputs[0].open && !watch->outputs[1].open)
        finish(watch);
}

static void on_exit_of(uv_process_t *process, int64_t status, int signal) {
    struct watch *watch = process->data;
    watch->exited = true;
    if (watch->stopping_since == 0) {
        watch->child->ending = signal ? CHILD_SIGNALLED : CHILD_EXITED;
        watch->child->status = signal ? signal : (int)status;
        watch->stopping_since = clock_seconds();
    }
    kill(-process->pid, SIGKILL);               // whatever it started and left
    close_handle((uv_handle_t *)&watch->input); // and what it handed its streams to
    finish_if_drained(watch);
}

static void offer_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    struct output *output = handle->data;
    *buffer = uv_buf_init(output->watch->supervisor->buffer, READ_BYTES);
}

static void deliver(struct output *output) {
    struct watch *watch = output->watch;
    watch->child->on_line(watch->child, output->pending.text, output == &watch->outputs[1]);
    line_buffer_clear(&output->pending);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
    struct output *output = stream->data;
    output->open = count >= 0;
    for (const char *rest = buffer->base, *limit = rest + MAX(count, 0); rest < limit;) {
        const char *end = memchr(rest, '\n', (size_t)(limit - rest));
        if (!line_buffer_add(&output->pending, rest, (size_t)((end ? end : limit) - rest)) || end)
            deliver(output);
        rest = end ? end + 1 : limit;
    }
    if (!output->open && output->pending.length)
        deliver(output);
    finish_if_drained(output->watch);
}

static void stop(struct watch *watch, enum child_ending why) {
    watch->child->ending = why;
    watch->stopping_since = clock_seconds();
    if (watch->child->ends_with_input)
        close_handle((uv_handle_t *)&watch->input);
    else
        kill(-watch->process.pid, SIGTERM);
}

void child_stop(struct child *child) {
    if (!child->watch->finished && child->watch->stopping_since == 0)
        stop(child->watch, CHILD_INTERRUPTED);
}

static void on_written(uv_write_t *write, int status) {
    (void)status; // a child that has stopped reading shows by its end, or its silence
    free(write);
}

void child_send(struct child *child, const char *data, size_t size, bool lasting) {
    uv_write_t *write = malloc(sizeof *write + (lasting ? 0 : size));
    if (!write)
        abort();
    uv_buf_t buffer =
        uv_buf_init(lasting ? (char *)data : memcpy(write + 1, data, size), (unsigned)size);
    if (!size || uv_is_closing((uv_handle_t *)&child->watch->input) ||
        uv_write(write, (uv_stream_t *)&child->watch->input, &buffer, 1, on_written) != 0)
        free(write);
}

static void on_tick(uv_timer_t *timer) {
    struct watch *watch = timer->data;
    struct child *child = watch->child;
    double now = clock_seconds(), gap = now - fmax(watch->last_tick, child->started);
    watch->last_tick = now;
    process_pulse++;
    if (gap > 1) { // we were suspended or blocked, and so the child may have been too
        child->stall_deadline += gap;
        child->started += gap;
    }
    if (watch->stopping_since != 0) {
        if (now > watch->stopping_since + abandon_seconds)
            finish(watch);
        else if (!watch->exited &&
                 now > watch->stopping_since + grace_seconds * (child->ends_with_input ? 3 : 1))
            kill(-watch->process.pid, SIGKILL);
        else if (!watch->exited && now > watch->stopping_since + 2 * grace_seconds)
            kill(-watch->process.pid, SIGTERM);
    } else if (watch->supervisor->interruption) {
        stop(watch, CHILD_INTERRUPTED);
    } else if (child->timeout > 0 && now > child->started + child->timeout) {
        stop(watch, CHILD_TIMED_OUT);
    } else if (now > child->stall_deadline) {
        stop(watch, CHILD_STALLED);
    }
}

static char **null_terminated(struct arena *arena, const text_list *list) {
    char **array = NEW_ARRAY(arena, char *, list->count + 1);
    for (size_t i = 0; i < list->count; i++)
        array[i] = arena_text(arena, list->items[i]);
    return array;
}

static char **merged_environment(struct arena *arena, const text_list *changes) {
    text_list merged = {0};
    for (char **inherited = environ; *inherited; inherited++) {
        bool replaced = false;
        FOR_EACH (change, *changes)
            replaced |= strncmp(*change, *inherited, strcspn(*change, "=") + 1) == 0;
        if (!replaced)
            LIST_ADD(arena, merged, *inherited);
    }
    FOR_EACH (change, *changes)
        LIST_ADD(arena, merged, *change);
    return null_terminated(arena, &merged);
}

void supervisor_start(struct supervisor *supervisor, struct arena *arena, struct child *child) {
    struct arena scope = {0};
    uv_loop_t *loop = &supervisor->loop;
    struct watch *watch = child->watch =
        arena_copy(arena, &(struct watch){supervisor, child}, sizeof *watch);
    child_made_progress(child, 1);
    uv_timer_init(loop, &watch->timer);
    uv_pipe_init(loop, &watch->input, 0);
    uv_stdio_container_t streams[3] = {
        {UV_CREATE_PIPE | UV_READABLE_PIPE, {.stream = (uv_stream_t *)&watch->input}}};
    for (int i = 0; i < 2; i++) {
        struct output *output = &watch->outputs[i];
        uv_pipe_init(loop, &output->pipe, 0);
        output->pipe.data = output;
        output->watch = watch;
        output->open = true;
        streams[i + 1] = (uv_stdio_container_t){UV_CREATE_PIPE | UV_WRITABLE_PIPE,
                                                {.stream = (uv_stream_t *)&output->pipe}};
    }
    uv_process_options_t options = {.exit_cb = on_exit_of,
                                    .file = child->arguments.items[0],
                                    .args = null_terminated(&scope, &child->arguments),
                                    .env = merged_environment(&scope, &child->environment),
                                    .flags = UV_PROCESS_DETACHED,
                                    .stdio_count = 3,
                                    .stdio = streams};
    watch->process.data = watch->timer.data = watch;
    child->started = clock_seconds();
    int problem = uv_spawn(loop, &watch->process, &options);
    arena_release(&scope);
    if (problem) {
        child->ending = CHILD_NOT_STARTED;
        child->status = -problem;
        finish(watch);
        return;
    }
    child_send(child, child->input, strlen(child->input), false);
    for (int i = 0; i < 2; i++)
        uv_read_start((uv_stream_t *)&watch->outputs[i].pipe, offer_buffer, on_read);
    uv_timer_start(&watch->timer, on_tick, TICK_MS, TICK_MS);
}

void supervisor_run(struct supervisor *supervisor, struct child *child) {
    struct arena scope = {0};
    supervisor_start(supervisor, &scope, child);
    uv_run(&supervisor->loop, UV_RUN_DEFAULT);
    arena_release(&scope);
}

static void on_ticker(uv_timer_t *timer) {
    ((struct supervisor *)timer->loop->data)->tick(timer->data);
}

void supervisor_wait(struct supervisor *supervisor, void (*tick)(void *context), void *context) {
    supervisor->tick = tick;
    supervisor->ticker.data = context;
    uv_timer_start(&supervisor->ticker, on_ticker, 100, 100);
    uv_run(&supervisor->loop, UV_RUN_DEFAULT);
    uv_timer_stop(&supervisor->ticker);
}

struct answer {
    struct arena *arena;
    text_list lines;
    const char *complaint;
};

static void keep_line(struct child *child, const char *line, bool from_stderr) {
    struct answer *answer = child->context;
    if (!from_stderr)
        LIST_ADD(answer->arena, answer->lines, arena_text(answer->arena, line));
    else if (*line)
        answer->complaint = arena_text(answer->arena, line);
}

bool supervisor_ask(struct supervisor *supervisor, struct arena *arena, text_list arguments,
                    const char *input, double timeout, text_list *lines, struct error *error) {
    struct answer answer = {arena, .complaint = "no answer"};
    struct child child = {arguments, .input = input, timeout,
                          HUGE_VAL,  keep_line,      .context = &answer};
    struct arena scope = {0};
    supervisor_start(supervisor, &scope, &child);
    if (!child.watch->finished)
        uv_shutdown(NEW(&scope, uv_shutdown_t), (uv_stream_t *)&child.watch->input, NULL);
    uv_run(&supervisor->loop, UV_RUN_DEFAULT);
    arena_release(&scope);
    *lines = answer.lines;
    return (child.ending == CHILD_EXITED && child.status == 0) ||
           FAIL(error, "%s: %s", arguments.items[0],
                child.ending == CHILD_NOT_STARTED ? strerror(child.status) : answer.complaint);
}

static void dismiss(void *resource) {
    struct watch *watch = resource;
    if (!watch->finished)
        each_handle(watch, uv_ref);
    child_stop(watch->child);
    uv_run(&watch->supervisor->loop, UV_RUN_DEFAULT);
}

void supervisor_keep_beside(struct supervisor *supervisor, struct arena *scope,
                            struct child *child) {
    supervisor_start(supervisor, scope, child);
    each_handle(child->watch, uv_unref);
    arena_defer(scope, dismiss, child->watch);
}

static void on_signal(uv_signal_t *handle, int signal) {
    ((struct supervisor *)handle->data)->interruption = signal;
}

int supervisor_interruption(struct supervisor *supervisor) {
    // The loop looks for signals only while some handle keeps it alive.
    uv_ref((uv_handle_t *)&supervisor->signals[0]);
    uv_run(&supervisor->loop, UV_RUN_NOWAIT);
    uv_unref((uv_handle_t *)&supervisor->signals[0]);
    return supervisor->interruption;
}

bool supervisor_was_interrupted(const struct supervisor *supervisor) {
    return supervisor->interruption != 0;
}

static void supervisor_close(void *resource) {
    struct supervisor *supervisor = resource;
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        uv_close((uv_handle_t *)&supervisor->signals[i], NULL);
    uv_close((uv_handle_t *)&supervisor->ticker, NULL);
    uv_run(&supervisor->loop, UV_RUN_DEFAULT);
    uv_loop_close(&supervisor->loop);
}

static bool is_ignored(int signal) {
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

struct supervisor *supervisor_open(struct arena *arena, struct error *error) {
    struct supervisor *supervisor = NEW(arena, struct supervisor);
    int problem = uv_loop_init(&supervisor->loop);
    if (problem) {
        FAIL(error, "cannot watch child processes: %s", uv_strerror(problem));
        return NULL;
    }
    supervisor->loop.data = supervisor;
    uv_timer_init(&supervisor->loop, &supervisor->ticker);
    uv_unref((uv_handle_t *)&supervisor->ticker);
    signal(SIGPIPE, SIG_IGN); // a child may die before it has read its input
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        uv_signal_t *handle = &supervisor->signals[i];
        uv_signal_init(&supervisor->loop, handle);
        handle->data = supervisor;
        if (stop_signals[i] != SIGHUP || !is_ignored(SIGHUP)) // as under nohup
            uv_signal_start(handle, on_signal, stop_signals[i]);
        uv_unref((uv_handle_t *)handle);
    }
    arena_defer(arena, supervisor_close, supervisor);
    return supervisor;
}
