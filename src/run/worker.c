#include "run/worker.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/run.h"
#include "node/health.h"
#include "node/monitor.h"
#include "results/message.h"

// The controller keeps our input open for as long as it lives.
static void *die_with_controller(void *unused) {
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) > 0)
        continue;
    raise(SIGKILL);
    return unused;
}

// Takes the inventory unless it is given one, and then a health snapshot if it is asked for one.
static bool look(struct arena *arena, const json_object *job, FILE *channel, struct error *error) {
    struct inventory inventory = {0};
    const json_object *health = json_object_object_get(job, "health");
    double timeout = json_number_at(job, "seconds");
    for (const struct gpu_backend *const *backend = gpu_backends; *backend; backend++)
        if (json_flag_at(job, "passive"))
            unsetenv((*backend)->visibility_variable);
    if (json_has(job, "inventory"))
        inventory_from_json(arena, json_object_object_get(job, "inventory"), &inventory);
    else if (inventory_take(arena, timeout, &inventory, error))
        message_send(channel, "inventory", inventory_to_json(&inventory));
    else
        return false;
    if (health)
        message_send(channel, "health",
                     json_object_get(health_take(
                         arena, &inventory,
                         (struct health_query){timeout, json_number_at(health, "log_seconds"),
                                               json_integer_at(health, "log_sequence")})));
    message_send(channel, "done", json_object_new_array());
    return true;
}

// Until it is stopped.
static bool watch(struct arena *arena, const json_object *job, FILE *channel) {
    struct inventory inventory;
    inventory_from_json(arena, json_object_object_get(job, "inventory"), &inventory);
    struct monitor *monitor =
        monitor_open(arena, &inventory, json_number_at(job, "counter_seconds"));
    double interval = json_number_at(job, "interval"), patience = 10; // the driver starts up
    while (!ferror(channel)) {
        double started = clock_seconds();
        message_send(channel, "sample", monitor_sample(monitor, patience));
        patience = fmin(interval, 2);
        clock_sleep(started + interval - clock_seconds());
    }
    return true;
}

static bool run_benchmark(struct arena *arena, const json_object *job, FILE *channel,
                          struct error *error) {
    const char *name = json_text_at(arena, job, "benchmark");
    const struct benchmark *benchmark = benchmark_find(name ? name : "", error);
    struct inventory inventory;
    inventory_from_json(arena, json_object_object_get(job, "inventory"), &inventory);
    struct bench_run run = {.inventory = &inventory,
                            .numbers_gpus_by_node = json_flag_at(job, "numbers_gpus_by_node"),
                            .shares_gpus = json_flag_at(job, "shares_gpus"),
                            .force = json_flag_at(job, "force"),
                            .rank = json_integer_at(job, "rank"),
                            .ranks = json_integer_at(job, "ranks"),
                            .plant = (enum plant)json_integer_at(job, "plant"),
                            .planted_part = json_text_at(arena, job, "planted_part"),
                            .channel = channel,
                            .arena = arena,
                            .error = error};
    if (benchmark)
        run.invocation = invocation_from_json(arena, benchmark,
                                              json_object_object_get(job, "parameters"), error);
    if (run.invocation)
        bench_execute(&run);
    return run.invocation != NULL;
}

static bool serve(struct arena *arena, FILE *channel, struct error *error) {
    char *line = NULL;
    size_t capacity = 0;
    json_object *message = getline(&line, &capacity, stdin) > 0 ? message_parse(arena, line) : NULL;
    free(line);
    pthread_t watcher;
    if (!message || pthread_create(&watcher, NULL, die_with_controller, NULL) != 0)
        return FAIL(error, "a worker takes its job from assay itself");
    pthread_detach(watcher);
    if (json_has(message, "look"))
        return look(arena, json_object_object_get(message, "look"), channel, error);
    if (json_has(message, "watch"))
        return watch(arena, json_object_object_get(message, "watch"), channel);
    return run_benchmark(arena, json_object_object_get(message, "run"), channel, error);
}

int worker_main(void) {
    // Whatever a library prints goes to the log, not into a message.
    FILE *channel = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w");
    if (!channel || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return EXIT_FAILURE;
    struct arena arena = {0};
    struct error error;
    bool served = serve(&arena, channel, &error);
    if (!served)
        fprintf(stderr, "%s\n", error.message);
    arena_release(&arena);
    fclose(channel);
    return served ? EXIT_SUCCESS : EXIT_FAILURE;
}
