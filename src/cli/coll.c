// nccl-tests' command line.
#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "report/collectives.h"

struct coll_flags {
    struct trial_settings settings;
    const char *backend, *least, *most, *step, *type, *reduction, *root, *output_file;
    long timeout, timestamps, out_of_place;
};

// "1.5G", "8k", "1GB" or "64MiB".
static bool read_size(const char *text, size_t *bytes) {
    char *end = NULL;
    double value = strtod(text, &end);
    const char *units = "KMG", *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    value = ldexp(value, unit ? 10 * (int)(unit - units + 1) : 0);
    end += unit != NULL;
    bool is_size = (isdigit((unsigned char)*text) || (*text == '.' && end > text + 1)) &&
                   value < 0x1p50 &&
                   (!*end || strcasecmp(end, "B") == 0 || (unit && strcasecmp(end, "iB") == 0));
    *bytes = is_size ? (size_t)value : 0;
    return is_size;
}

static bool check_size(const char *value, struct error *error) {
    return read_size(value, &(size_t){0}) ||
           REFUSE(error, "'%.100s' is not a size such as 8, 64K or 1.5G", value);
}

#define FLAG(name, field) OPTION_NAMED(name, struct coll_flags, field)

static const struct option_spec options[] = {
    {FLAG("backend", backend), "The library; mpi tests host memory, and no GPU",
     .choices = CHOICES("mpi")},
    {FLAG("minbytes", least), "The first size; unset, 32M, or 8 for `all`", .alias = "-b",
     .check = check_size},
    {FLAG("maxbytes", most), "The last size", "32M", "-e", .check = check_size},
    {FLAG("stepbytes", step), "Add this to each size", "1M", "-i", .check = check_size},
    {FLAG("stepfactor", settings.step_factor),
     "If over 1, multiply by this; unset, 1, or 2 for `all`", .alias = "-f", .most = 1 << 30},
    {FLAG("iters", settings.iterations), "Timed iterations", "20", "-n", .least = 1, 1e9},
    {FLAG("agg_iters", settings.aggregated), "Calls in each", "1", "-m", .least = 1, 1e9},
    {FLAG("warmup_iters", settings.warm_ups), "Untimed calls before them, at least one", "1", "-w"},
    {FLAG("run_cycles", settings.cycles), "Repeats of the sweep; 0 never ends", "1", "-N"},
    {FLAG("check", settings.checks), "Verified calls for each row", "1", "-c"},
    {FLAG("op", reduction), "The reduction", "sum", "-o", reduction_names},
    {FLAG("datatype", type), "The type", "float", "-d", datum_names},
    {FLAG("root", root), "A rank; -1 or all tries each", "0", "-r"},
    {FLAG("blocking", settings.blocking),
     "1 adds a barrier to each call; 3 an untimed one to each iteration", "0", "-z", .most = 3},
    {FLAG("timeout", timeout), "Seconds without progress that end the run; 0 is the default", "120",
     "-T"},
    {FLAG("average", settings.average),
     "The time of rank 0 (0), or the ranks' mean (1), least (2) or most (3)", "1", "-a", .most = 3},
    {FLAG("report_timestamps", timestamps), "1 adds the date to each row", "0", "-S", .most = 1},
    {FLAG("unalign", settings.misalignment), "Shift the buffers by this many elements", "0", "-u",
     .most = 1 << 20},
    {FLAG("out_of_place", out_of_place), "0 runs only in place", "1", "-O", .most = 1},
    {FLAG("output_file", output_file), "Also write JSON to this file", .alias = "-J"},
    {0},
};

// The flags that only a GPU gives a meaning, and the value that asks for nothing.
static const char *const gpu_flags[][3] = {{"-t", "--nthreads", "1"},
                                           {"-g", "--ngpus", "1"},
                                           {"-p", "--parallel_init", "0"},
                                           {"-y", "--stream_null", "0"},
                                           {"-G", "--cudagraph", "0"},
                                           {"-C", "--report_cputime", "0"},
                                           {"-R", "--local_register", "0"},
                                           {"-x", "--cta_policy", "0"},
                                           {"-D", "--device_implementation", "0"},
                                           {"-V", "--device_cta_count", "16"},
                                           {"-M", "--memory", "0"},
                                           {"-I", "--per_iter_timing", "0"},
                                           {"-K", "--per_iter_skip", "0"},
                                           {"-Y", "--memory_type", "host"},
                                           {"-F", "--cache_flush", "0"},
                                           {"-E", "--rotating_tensor", "0"}};

static const char *const *gpu_flag_named(const char *word) {
    for (size_t i = 0; i < COUNT_OF(gpu_flags); i++)
        if (text_equal(word, gpu_flags[i][0]) || text_equal(word, gpu_flags[i][1]))
            return gpu_flags[i];
    return NULL;
}

// Values may be glued to their flags. Leaves the first flag that cannot be met in call->error.
static void rewrite_words(struct call *call, text_list *words) {
    text_list apart = {0}, kept = {0};
    FOR_EACH (word, *words) {
        const char *text = *word;
        int length = (int)(*text == '-' && isalpha((unsigned char)text[1]) ? 2
                           : text_starts_with(text, "--")                  ? strcspn(text, "=")
                                                                           : strlen(text));
        ADD_WORDS(call->arena, &apart, arena_printf(call->arena, "%.*s", length, text),
                  text[length] ? text + length + (text[length] == '=') : NULL);
    }
    for (size_t i = 0; i < apart.count; i++) {
        const char *const *flag = gpu_flag_named(apart.items[i]);
        if (i && text_starts_with(apart.items[i], "fp8_") &&
            (text_equal(apart.items[i - 1], "-d") || text_starts_with(apart.items[i - 1], "--d")))
            LIST_ADD(call->arena, kept,
                     arena_printf(call->arena, "f8%s", apart.items[i] + 4)); // rccl-tests' name
        else if (!flag)
            LIST_ADD(call->arena, kept, apart.items[i]);
        else if (++i == apart.count || !text_equal(apart.items[i], flag[2]))
            REFUSE(&call->error, "%s (%s) can only be %s with the mpi backend", flag[0], flag[1],
                   flag[2]);
    }
    *words = kept;
}

static bool read_settings(struct call *call, bool runs_all) {
    struct coll_flags *flags = call->flags;
    struct trial_settings *settings = &flags->settings;
    if (*call->error.message)
        return false;
    if (!flags->backend)
        return REFUSE(&call->error,
                      "NCCL and RCCL are not supported yet; --backend mpi tests host memory");
    if (call->global.output || (flags->output_file && runs_all))
        return REFUSE(&call->error, "for JSON, give -J FILE and one collective");
    read_size(flags->least ? flags->least : runs_all ? "8" : "32M", &settings->least_bytes);
    read_size(flags->most, &settings->most_bytes);
    read_size(flags->step, &settings->step_bytes);
    if (settings->step_factor == OPTION_UNSET)
        settings->step_factor = runs_all ? 2 : 1;
    settings->type = (enum datum)option_choice(datum_names, flags->type);
    settings->reduction = (enum reduction)option_choice(reduction_names, flags->reduction);
    settings->only_in_place = !flags->out_of_place;
    if (!text_to_integer(strcasecmp(flags->root, "all") == 0 ? "-1" : flags->root,
                         &settings->root) ||
        settings->root < -1)
        return REFUSE(&call->error, "root: '%.100s' is not a rank", flags->root);
    if (!traffic_read(call->arena, &settings->traffic, &call->error))
        return false;
    if (settings->step_factor <= 1 && !settings->step_bytes)
        return REFUSE(&call->error, "stepbytes must be more than 0");
    return settings->least_bytes <= settings->most_bytes ||
           REFUSE(&call->error, "minbytes, %zu, is more than maxbytes, %zu", settings->least_bytes,
                  settings->most_bytes);
}

static bool find_program(const char *name, const struct program **found, struct error *error) {
    struct arena scope = {0};
    text_list names = {0};
    for (const struct program *program = programs; program->name; program++) {
        LIST_ADD(&scope, names, program->name);
        if (text_equal(name, program->name) ||
            text_equal(name, arena_printf(&scope, "%s_perf", program->name)))
            *found = program;
    }
    LIST_ADD(&scope, names, "all");
    bool is_known =
        *found || text_equal(name, "all") || REFUSE_UNKNOWN(error, "collective", name, &names);
    arena_release(&scope);
    return is_known;
}

static bool read_least_bandwidth(double *least, struct error *error) {
    const char *text = getenv("NCCL_TESTS_MIN_BW");
    return !text || !*text || text_to_number(text, least) ||
           REFUSE(error, "NCCL_TESTS_MIN_BW must be a number");
}

// An existing file is kept, as nccl-tests keeps it.
static bool save_json(struct call *call, json_object *json) {
    const char *name = ((const struct coll_flags *)call->flags)->output_file, *path = name;
    for (int number = 0; access(path, F_OK) == 0; number++)
        path = arena_printf(call->arena, "%s.%d", name, number);
    return json_write_file(path, json, &call->error);
}

// The other ranks may be waiting for this one, and the watcher still runs, so nothing is tidied.
static _Noreturn void abandon(struct call *call) {
    console_error(&call->console, "rank %ld: %s", collective_launched_rank(), call->error.message);
    fflush(NULL);
    _exit(call->error.kind == ERROR_REFUSED ? EXIT_REFUSED : EXIT_DEFECT);
}

// `all` leaves out what has no form for these ranks or flags.
static bool is_wanted(const struct trial *trial, const struct program *program,
                      const struct program *only) {
    if (only)
        return program == only;
    return program->is_hypercube ? powerof2(trial->world->group.count)
                                 : !(program_is_uneven(program) && trial->settings.only_in_place);
}

static void print_verdict(struct arena *arena, const text_list *failed,
                          const text_list *unchecked) {
    if (failed->count)
        printf("# Verdict: defective: %s\n", text_join(arena, failed, ", "));
    else if (unchecked->count)
        printf("# Verdict: incomplete: no data between ranks was checked in %s\n",
               text_join(arena, unchecked, ", "));
    else
        puts("# Verdict: ok");
}

static int run_programs(struct call *call, struct trial *trial, struct collective_report *report,
                        const struct program *only) {
    text_list failed = {0}, unchecked = {0};
    for (const struct program *program = programs; program->name; program++)
        if (is_wanted(trial, program, only) && !trial_can_run(trial, program, &call->error))
            abandon(call);
    for (const struct program *program = programs; program->name; program++) {
        if (!is_wanted(trial, program, only))
            continue;
        collective_report_begin(report, program);
        if (!trial_run(trial, program, &call->error))
            abandon(call);
        if (!collective_report_end(report, program))
            LIST_ADD(call->arena, failed, program->name);
        if (!report->checked_rows || trial->world->group.count == 1)
            LIST_ADD(call->arena, unchecked, program->name);
    }
    if (!only && report->out)
        print_verdict(call->arena, &failed, &unchecked);
    return failed.count ? EXIT_DEFECT : only || !unchecked.count ? EXIT_FIT : EXIT_INCOMPLETE;
}

static int run_coll(struct call *call) {
    const struct coll_flags *flags = call->flags;
    const struct program *only = NULL;
    struct world world = {.timeout = flags->timeout ? (double)flags->timeout : 120};
    struct collective_report report = {.shows_timestamps = flags->timestamps};
    if (!find_program(call->operands.items[0], &only, &call->error) ||
        !read_settings(call, !only) ||
        !read_least_bandwidth(&report.least_bandwidth, &call->error) ||
        !world_colour(0, &(int){0}, &call->error) ||
        !(world.backend = collective_load_mpi(&call->error)))
        return refuse(call);
    struct trial trial = {call->arena, &world, flags->settings, collective_report_row, &report};
    if (!world_open(call->arena, &world, &call->error) || !trial_open(&trial, &call->error))
        abandon(call);
    report.trial = &trial;
    report.out = world.place.rank ? NULL : stdout;
    report.json =
        report.out && flags->output_file ? json_owned(call->arena, json_object_new_object()) : NULL;
    if (report.out && trial.settings.most_bytes < flags->settings.most_bytes)
        printf("# Reducing maxBytes to %zu due to memory limitation\n", trial.settings.most_bytes);
    int status = run_programs(call, &trial, &report, only);
    if (report.json && !save_json(call, report.json)) {
        console_error(&call->console, "%s", call->error.message);
        status = status ? status : EXIT_INCOMPLETE;
    }
    fflush(stdout);
    world_close(&world);
    return status;
}

const struct command coll_command = {
    "coll",
    "Time and verify a collective, or `all`, with nccl-tests' flags; start it under mpirun or srun",
    options,
    sizeof(struct coll_flags),
    run_coll,
    "NAME",
    .rewrite_words = rewrite_words};
