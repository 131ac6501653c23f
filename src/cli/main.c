#include <errno.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/cluster.h"
#include "cli/command.h"
#include "report/formats.h"
#include "report/reference.h"
#include "report/table.h"
#include "run/mpirun.h"
#include "run/worker.h"

static const struct command reference_command;

static const struct command *const commands[] = {
    &check_command,          &health_command,
    &info_command,           &monitor_command,
    &burn_command,           &coll_command,
    &selftest_command,       &run_command,
    &deploy_command,         &exec_command,
    &benchmark_list_command, &benchmark_parameters_command,
    &benchmark_run_command,  &diagnosis_command,
    &summary_command,        &baseline_command,
    &outliers_command,       &compare_command,
    &report_command,         &version_command,
    &reference_command,
};

#define GLOBAL(name, field) OPTION_NAMED(name, struct global_flags, field)

static const struct option_spec global_options[] = {
    {GLOBAL("help", help), "Show help", .alias = "-h"},
    {GLOBAL("output", output), "Print the result in this format", .alias = "-o",
     .choices = format_names},
    {GLOBAL("verbose", verbose), "Also show what the workers print"},
    {GLOBAL("debug", debug), "The same as --verbose"},
    {GLOBAL("only-show-errors", only_show_errors), "Show no progress"},
    {GLOBAL("query", query), "Not supported: pipe -o json into jq"},
    {0},
};

int exit_status_of(enum status status) {
    return status == STATUS_DEFECTIVE    ? EXIT_DEFECT
           : status == STATUS_INCOMPLETE ? EXIT_INCOMPLETE
                                         : EXIT_FIT;
}

int refuse(struct call *call) {
    console_error(&call->console, "%s", call->error.message);
    call->refused = true;
    return EXIT_REFUSED;
}

void print_value(struct call *call, json_object *value, const char *usual_format) {
    print_formatted(call->arena, stdout, json_owned(call->arena, value),
                    call->global.output ? call->global.output : usual_format);
}

static const char *usage_of(struct arena *arena, const struct command *command) {
    return command->operand_names
               ? arena_printf(arena, "assay %s %s", command->name, command->operand_names)
               : arena_printf(arena, "assay %s", command->name);
}

static int print_reference(struct call *call) {
    puts("# Commands and benchmarks\n\n`assay reference` writes this page from the tables that the "
         "program itself uses.\n\nEvery command takes:\n");
    print_options(call->arena, stdout, global_options, true);
    puts("\n`check`, `run` and `deploy` also take:\n");
    print_options(call->arena, stdout, cluster_options, true);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        printf("\n## %s\n\n%s.\n", usage_of(call->arena, commands[i]), commands[i]->summary);
        if (commands[i]->options) {
            putchar('\n');
            print_options(call->arena, stdout, commands[i]->options, true);
        }
    }
    puts("\n# Benchmarks\n\nIn a config, a parameter goes under `parameters`, without its dashes. "
         "Every benchmark reports `return_code`, and takes:\n");
    print_options(call->arena, stdout, common_options, true);
    putchar('\n');
    for (const struct benchmark *const *benchmark = benchmarks; *benchmark; benchmark++)
        print_benchmark(call->arena, stdout, *benchmark, true);
    return EXIT_FIT;
}

static const struct command reference_command = {
    "reference", "Print the reference of all commands and benchmarks, as Markdown",
    .run = print_reference};

static int print_commands(struct call *call, const char *group) {
    struct table table = {.alignments = "ll"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_starts_with(commands[i]->name, group))
            LIST_ADD(call->arena, table.rows,
                     (struct table_row){
                         {arena_printf(call->arena, "  %s", usage_of(call->arena, commands[i])),
                          commands[i]->summary}});
    puts("assay tells whether a GPU node is fit for work, which part is at fault, and what to "
         "do.\n");
    table_print(stdout, &table);
    puts("\nAdd --help to a command for its flags.\n"
         "Exit status: 0 fit or done; 1 a defect or a failed benchmark; 2 refused; 3 incomplete.");
    return EXIT_FIT;
}

static int print_help(struct call *call, const struct command *command) {
    printf("%s [flags]\n\n%s.\n\n", usage_of(call->arena, command), command->summary);
    if (command->options) {
        print_options(call->arena, stdout, command->options, false);
        putchar('\n');
    }
    if (call->state)
        command->print_more_help(call);
    if (command->reaches_hosts) {
        puts("For other hosts:");
        print_options(call->arena, stdout, cluster_options, false);
        putchar('\n');
    }
    puts("Every command takes:");
    print_options(call->arena, stdout, global_options, false);
    return EXIT_FIT;
}

static void drop_words(text_list *words, size_t count) {
    words->items += count;
    words->count -= count;
}

static int invoke(struct call *call, const struct command *command, text_list words) {
    if (command->rewrite_words)
        command->rewrite_words(call, &words);
    size_t wanted =
        command->operand_names ? text_split(call->arena, command->operand_names, " ").count : 0;
    for (; call->operands.count < wanted && words.count && *words.items[0] != '-';
         drop_words(&words, 1))
        LIST_ADD(call->arena, call->operands, words.items[0]);
    if (call->operands.count && command->take_operands && !command->take_operands(call))
        return refuse(call);
    call->flags = arena_allocate(call->arena, 1, command->flags_size);
    struct option_set options = {{{command->options, call->flags}, {global_options, &call->global}},
                                 call->state ? "parameter" : "flag",
                                 .takes_prefixes = !call->state};
    call->command = command;
    if (command->reaches_hosts) {
        call->cluster = NEW(call->arena, struct cluster_flags);
        options.groups[2] = call->more_options[0] =
            (struct option_group){cluster_options, call->cluster};
    }
    options_reset(call->arena, &options);
    options.groups[2] = call->more_options[0];
    options.groups[3] = call->more_options[1];
    if (!options_parse(call->arena, &options, &words, &call->error))
        return refuse(call);
    if (call->global.help)
        return print_help(call, command);
    if (call->operands.count < wanted) {
        REFUSE(&call->error, "usage: %s [flags]", usage_of(call->arena, command));
        return refuse(call);
    }
    if (call->global.query && !text_starts_with(command->name, "result")) {
        REFUSE(&call->error, "--query is not supported; pipe -o json into jq");
        return refuse(call);
    }
    call->console.quiet = call->global.only_show_errors;
    call->console.verbose = call->global.verbose || call->global.debug;
    return command->run(call);
}

static int dispatch(struct call *call, text_list words) {
    if (words.count && text_equal(words.items[0], "help")) {
        drop_words(&words, 1);
        call->global.help = true;
    }
    const char *first = words.count ? words.items[0] : "--help";
    if (text_equal(first, "--help") || text_equal(first, "-h"))
        return print_commands(call, "");
    if (text_equal(first, "--version"))
        return puts(ASSAY_VERSION) < 0;
    bool has_second = words.count > 1 && *words.items[1] != '-';
    const char *both = arena_printf(call->arena, "%s %s", first, has_second ? words.items[1] : "");
    text_list names = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *name = commands[i]->name;
        LIST_ADD(call->arena, names, name);
        if (text_equal(name, first) || text_equal(name, both)) {
            drop_words(&words, strchr(name, ' ') ? 2 : 1);
            return invoke(call, commands[i], words);
        }
        if (!has_second && text_starts_with(name, both))
            return print_commands(call, both);
    }
    text_refuse_unknown(&call->error, "command", has_second ? both : first, &names);
    return refuse(call);
}

// ssh asks for other things too, such as whether to trust a host.
static int answer_ssh(const char *prompt, const char *password) {
    return strcasestr(prompt, "password") || strcasestr(prompt, "passphrase") ? puts(password) < 0
                                                                              : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    const char *password = getenv(PASSWORD_VARIABLE);
    if (argc == 2 && password)
        return answer_ssh(argv[1], password);
    if (argc == 2 && text_equal(argv[1], "seat") && getenv(SEAT_VARIABLE))
        return seat_main();
    if (argc == 3 && text_equal(argv[1], "rank"))
        return rank_main(argv[2]);
    if (argc == 2 && text_equal(argv[1], "worker"))
        return worker_main();
    setvbuf(stderr, NULL, _IOLBF, 0);
    struct arena arena = {0};
    struct call call = {.arena = &arena};
    text_list words = {0}, given = text_list_of((const char *const *)argv + (argc > 0));
    if (text_equal(program_invocation_short_name, "gpu_burn") ||
        text_equal(program_invocation_short_name, "gpu-burn"))
        LIST_ADD(&arena, words, burn_command.name);
    FOR_EACH (word, given)
        LIST_ADD(&arena, words, *word);
    int status = argc > 1 && text_equal(argv[1], "agent") ? agent_main(&call, argv[2])
                                                          : dispatch(&call, words);
    if (call.refused && status == EXIT_REFUSED)
        status = status_of_refusal(&words);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE) {
        console_error(&call.console, "cannot write the output: %s", strerror(errno));
        status = status == EXIT_FIT ? EXIT_INCOMPLETE : status;
    }
    arena_release(&arena);
    return status;
}
