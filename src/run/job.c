#include "run/job.h"

#include <signal.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "results/message.h"

static void add_problem(struct job *job, struct problem problem) {
    if (!problem.subject.part)
        problem.subject.part = job->part;
    LIST_ADD(job->arena, job->result->problems, problem);
}

static void note_activity(struct job *job, struct child *child, struct arena *scope,
                          const json_object *body) {
    struct subject doing = subject_from_json(scope, body);
    child_made_progress(child, json_number_at(body, "patience"));
    if (text_equal(doing.what, job->doing.what) && text_equal(doing.part, job->doing.part) &&
        text_equal(doing.peer, job->doing.peer))
        return;
    job->doing = subject_from_json(job->arena, body);
    if (!doing.what)
        return;
    console_status(job->console, "%s: %s", job->title, doing.what);
    DIRECTORY_LOG(job->directory, LOG_LAUNCHES, "INFO", "%s: %s", job->title, doing.what);
}

static void receive(struct job *job, struct child *child, struct arena *scope,
                    const json_object *message) {
    json_object *body = NULL;
    child_made_progress(child, 1);
    if (json_object_object_get_ex(message, "doing", &body)) {
        note_activity(job, child, scope, body);
    } else if (json_object_object_get_ex(message, "reading", &body)) {
        struct reading reading = reading_from_json(job->arena, body);
        if (reading.metric && reading.unit)
            LIST_ADD(job->arena, job->result->readings, reading);
    } else if (json_object_object_get_ex(message, "problem", &body)) {
        add_problem(job, problem_from_json(job->arena, body));
    } else if (json_object_object_get_ex(message, "done", &body)) {
        job->result->libraries = json_texts_at(job->arena, message, "done");
        job->done = true;
    } else if (job->on_message) {
        job->on_message(job, message);
    }
}

static void on_line(struct child *child, const char *line, bool from_stderr) {
    struct job *job = child->context;
    struct arena scope = {0};
    const json_object *message = from_stderr ? NULL : message_parse(&scope, line);
    if (message) {
        receive(job, child, &scope, message);
    } else if (*line) {
        snprintf(job->last_words, sizeof job->last_words, "%s", line);
        DIRECTORY_LOG(job->directory, LOG_WORKERS, "INFO", "%s: %s", job->title, line);
        if (job->console->verbose)
            console_note(job->console, COLOUR_NONE, "%s: %s", job->title, line);
    }
    arena_release(&scope);
}

static struct problem problem_of_ending(const struct job *job, const struct child *child) {
    struct arena *arena = job->arena;
    const char *said = *job->last_words ? arena_printf(arena, ": %s", job->last_words) : "";
    switch (child->ending) {
    case CHILD_INTERRUPTED:
        return (struct problem){OUTCOME_INTERRUPTED, .why = "interrupted"};
    case CHILD_TIMED_OUT:
        return (struct problem){
            OUTCOME_TIMED_OUT,
            .why = arena_printf(arena, "stopped at the timeout of %g s", child->timeout)};
    case CHILD_STALLED:
        return (struct problem){OUTCOME_HUNG, .why = arena_printf(arena, "no progress for %g s",
                                                                  child->stall_allowance)};
    case CHILD_NOT_STARTED:
        return (struct problem){OUTCOME_UNAVAILABLE,
                                .why = arena_printf(arena, "cannot start %s: %s",
                                                    child->arguments.items[0],
                                                    strerror(child->status))};
    case CHILD_SIGNALLED:
        // We send SIGKILL only at a deadline; this one came from the kernel or an operator.
        return (struct problem){child->status == SIGKILL || child->status == SIGTERM
                                    ? OUTCOME_INTERRUPTED
                                    : OUTCOME_CRASHED,
                                .why = arena_printf(arena, "the worker died of signal %d (%s)%s",
                                                    child->status, strsignal(child->status), said)};
    default:
        return (struct problem){
            OUTCOME_CRASHED,
            .why = arena_printf(arena, "the worker ended with status %d%s", child->status, said)};
    }
}

static void on_end(struct child *child) {
    struct job *job = child->context;
    job->result->ended = time(NULL);
    bool clean = child->ending == CHILD_EXITED && child->status == 0;
    if (!job->done || !(clean || child->ending == CHILD_INTERRUPTED)) {
        struct problem problem = problem_of_ending(job, child);
        problem.subject = job->doing;
        add_problem(job, problem);
    }
    DIRECTORY_LOG(job->directory, LOG_LAUNCHES, "INFO", "%s ended after %.3f s", job->title,
                  clock_seconds() - child->started);
    if (job->on_end)
        job->on_end(job);
}

void job_prepare(struct job *job, struct child *child, const char *script, const char *kind,
                 json_object *request) {
    if (script) {
        LIST_ADD(job->arena, child->arguments, "bash");
        LIST_ADD(job->arena, child->arguments, "-c");
        LIST_ADD(job->arena, child->arguments, script);
    }
    LIST_ADD(job->arena, child->arguments, file_own_executable(job->arena));
    if (!script)
        LIST_ADD(job->arena, child->arguments, "worker");
    child->input = message_line(job->arena, kind, request);
    child->on_line = on_line;
    child->on_end = on_end;
    child->context = job;
    job->result->started = time(NULL);
    DIRECTORY_LOG(job->directory, LOG_LAUNCHES, "INFO", "%s starts", job->title);
}
