#include "cli/hooks.h"

#include <limits.h>

#include "base/text.h"
#include "report/fleet.h"
#include "report/monitoring.h"
#include "report/terminal.h"

bool examination_begin(struct call *call, struct runner *runner, double timeout, bool passive,
                       struct examination *examination) {
    const struct run_flags *flags = call->flags;
    *examination = (struct examination){.terms = {flags->force, flags->expect_gpus}};
    struct health_state *state = &examination->state;
    if (flags->style && call->global.output)
        return REFUSE(&call->error, "give --style or --output, not both");
    health_state_read(call->arena, flags->state, state);
    examination->query =
        (struct health_query){timeout, seconds_of(flags->since),
                              flags->acknowledge ? LONG_MAX : state->acknowledged_sequence};
    struct look look = {&runner->inventory, .passive = passive, &examination->query};
    if (!runner_look(runner, &look, &call->error))
        return false;
    examination->terms.health = (struct health_case){
        look.snapshot,
        flags->acknowledge ? look.snapshot : health_state_earlier(state, look.snapshot),
        "there is no earlier reading yet",
        NULL,
        flags->treatments,
        flags->expect_ports};
    if (!look.snapshot)
        LIST_ADD(call->arena, examination->terms.left_out,
                 (struct omission){"the passive checks", look.why_not, true});
    return true;
}

void examination_repeat(struct call *call, struct runner *runner, struct examination *examination) {
    struct health_case *health = &examination->terms.health;
    struct look look = {&runner->inventory, true, .query = &examination->query};
    if (!supervisor_interruption(runner->supervisor))
        runner_look(runner, &look, &call->error);
    if (!look.snapshot) {
        LIST_ADD(call->arena, examination->terms.left_out,
                 (struct omission){"the counters after the tests",
                                   look.why_not ? look.why_not : "interrupted", true});
        return;
    }
    health->before_tests = health->now;
    health->earlier = health->earlier ? health->earlier : health->now;
    health->now = look.snapshot;
}

// Returns whether the node is out of service.
static bool drain(struct call *call, struct runner *runner, const struct node_verdict *verdict) {
    enum { LONGEST_REASON = 200 };
    const char *account = NULL;
    enum drain_outcome outcome = slurm_drain(
        call->arena, runner->supervisor, verdict_headline(call->arena, verdict, LONGEST_REASON),
        ((const struct run_flags *)call->flags)->drain_cap, &account);
    if (outcome >= DRAIN_CAPPED)
        console_error(&call->console, "%s", account);
    else
        console_note(&call->console, COLOUR_YELLOW, "%s", account);
    return outcome != DRAIN_CAPPED; // where we failed, a prolog's exit status drains it
}

static int print_in_style(struct call *call, const char *style, const struct node_verdict *verdict,
                          bool drained) {
    static const struct {
        const char *word;
        int nagios, npd;
    } forms[] = {[STATUS_OK] = {"OK", 0, 0},
                 [STATUS_WARN] = {"WARNING", 1, 0},
                 [STATUS_INCOMPLETE] = {"UNKNOWN", 3, 2},
                 [STATUS_DEFECTIVE] = {"CRITICAL", 2, 1}};
    enum status status = node_verdict_status(verdict);
    if (text_equal(style, "npd")) {
        puts(verdict_headline(call->arena, verdict, 80));
        return forms[status].npd;
    }
    printf("ASSAY %s - %s\n", forms[status].word, verdict_headline(call->arena, verdict, 400));
    // Slurm drains a node whose prolog or epilog fails.
    return text_equal(style, "nagios") ? forms[status].nagios : drained;
}

int deliver_verdict(struct call *call, struct runner *runner, const char *command,
                    const struct examination *examination, struct node_verdict *verdict) {
    const struct run_flags *flags = call->flags;
    enum status status = node_verdict_status(verdict);
    if (flags->prometheus && !prometheus_write(flags->prometheus, command, verdict,
                                               examination->terms.health.now, &runner->first_error))
        console_error(&call->console, "%s", runner->first_error.message);
    bool drained = flags->drain && status == STATUS_DEFECTIVE && drain(call, runner, verdict);
    if (flags->style)
        return print_in_style(call, flags->style, verdict, drained);
    if (call->global.output)
        print_value(call, fleet_verdict_to_json(&(struct fleet_verdict){verdict, 1}), NULL);
    else
        print_verdict(call->arena, stdout, verdict);
    return status_at_end(runner, exit_status_of(status));
}

int examine_at_rest(struct call *call, double timeout) {
    const struct run_flags *flags = call->flags;
    struct runner runner;
    struct examination examination;
    struct health_case *health = &examination.terms.health;
    if (!runner_open(call, &runner) ||
        !examination_begin(call, &runner, timeout, true, &examination))
        return status_of_early_end(call, &runner);
    if (health->now && !health_state_write(call->arena, &examination.state, health->now,
                                           flags->acknowledge, &call->error)) {
        if (flags->acknowledge)
            return refuse(call);
        health->why_no_earlier = call->error.message;
    }
    struct node_verdict verdict;
    judge_at_rest(call->arena, &runner.inventory, &examination.terms, &verdict);
    return deliver_verdict(call, &runner, "health", &examination, &verdict);
}

int status_of_refusal(const text_list *words) {
    const char *style = "";
    for (size_t i = 0; i < words->count; i++) {
        if (text_starts_with(words->items[i], "--style="))
            style = strchr(words->items[i], '=') + 1;
        else if (i && text_equal(words->items[i - 1], "--style"))
            style = words->items[i];
    }
    return strcasecmp(style, "nagios") == 0  ? 3
           : strcasecmp(style, "slurm") == 0 ? 0
                                             : EXIT_REFUSED;
}
