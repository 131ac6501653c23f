// Tells a job's own faults in the kernel log from the hardware's.
#include <stdlib.h>

#include "base/text.h"
#include "judge/health.h"
#include "judge/health_rules.h"

enum { MINOR_REPEATS = 3 };

static const char *ago(struct arena *arena, double seconds) {
    return seconds < 120    ? "just now"
           : seconds < 7200 ? arena_printf(arena, "%.0f minutes ago", seconds / 60)
                            : arena_printf(arena, "%.0f hours ago", seconds / 3600);
}

// The test around which the event was logged; NULL for an earlier event.
static const char *test_around(const struct hearing *hearing, long sequence) {
    const json_object *before = hearing->health->before_tests;
    if (!before || sequence <= json_integer_at(before, "log_sequence"))
        return NULL;
    FOR_EACH (step, hearing->plan->steps)
        if (json_has(step->seen.most, "log_sequence") &&
            json_integer_at(step->seen.most, "log_sequence") >= sequence)
            return step->entry->key;
    return "the tests";
}

// A job that came meanwhile has marked the GPU as busy. A library that crashes is no fault of a
// GPU.
static bool failed_our_test(const struct hearing *hearing) {
    const struct node_gpu *gpu = inventory_find_gpu(hearing->docket->inventory, hearing->name);
    bool failed = false;
    FOR_EACH_LAUNCH (launch, hearing->plan)
        FOR_EACH (problem, launch->result.problems)
            failed |= gpu && problem->outcome >= OUTCOME_FAILED &&
                      text_equal(problem->subject.part, gpu->part);
    return failed && gpu->state == GPU_READY;
}

static enum xid_class class_as_said(long code, bool of_switch, const json_object *event,
                                    const char *text) {
    if (code != 154 || of_switch)
        return json_flag_at(event, "fatal") ? XID_RESET : XID_WARNING;
    const char *step = strstr(text, " to 0x");
    return !step                               ? XID_RESET
           : text_starts_with(step, " to 0x0") ? XID_AFTERMATH
           : strstr(step, "Reboot")            ? XID_REBOOT
                                               : XID_RESET;
}

static struct charge charge_for(enum xid_class class, long count, bool is_ours) {
    static const char reset[] = "reset %s, and replace it if the error returns";
    static const char *const remedies[] = {[XID_RESET] = reset,
                                           [XID_REBOOT] =
                                               "reboot it; if the error returns, have %s inspected",
                                           [XID_REPLACE] = "replace %s",
                                           [XID_CABLING] = "check the power cables of %s"};
    if (class >= XID_RESET)
        return (struct charge){
            SEVERITY_DEFECT, {0}, "has logged a fatal error", .remedy = remedies[class], class};
    if (class == XID_JOB && is_ours)
        return (struct charge){
            SEVERITY_DEFECT, {0}, "has faulted under assay's own tests", .remedy = reset};
    if (class == XID_JOB || class == XID_AFTERMATH)
        return (struct charge){
            SEVERITY_NONE, {0}, "has logged what is no fault of the hardware", .remedy = reset};
    return (struct charge){class == XID_MINOR && count < MINOR_REPEATS ? SEVERITY_NONE
                                                                       : SEVERITY_WARNING,
                           {0},
                           "has logged an error",
                           .remedy = "test %s with `assay check --level deep`"};
}

static void judge_event(const struct hearing *hearing, long code, bool of_switch,
                        const json_object *event) {
    struct arena *arena = hearing->docket->arena;
    struct xid xid = xid_lookup(code, of_switch);
    const char *text = json_text_at(arena, event, "text");
    const char *test = test_around(hearing, json_integer_at(event, "sequence"));
    long count = json_integer_at(event, "count");
    struct charge charge = charge_for(
        xid.class == XID_AS_IT_SAYS ? class_as_said(code, of_switch, event, text) : xid.class,
        count, test && failed_our_test(hearing));
    const char *when = test ? arena_printf(arena, "around %s", test)
                            : ago(arena, json_number_at(hearing->health->now, "seconds") -
                                             json_number_at(event, "seconds"));
    charge.detail = arena_printf(
        arena, "%s %ld (%s), %s%s: \"%s\"", of_switch ? "SXid" : "Xid", code, xid.meaning,
        count > 1 ? arena_printf(arena, "%ld times, last ", count) : "", when, text);
    if (xid.class == XID_JOB && charge.severity == SEVERITY_NONE && count > 1)
        charge.detail = arena_printf(
            arena, "%s; if several jobs meet it on this GPU alone, run `assay check --level deep`",
            charge.detail);
    const char *check = arena_printf(arena, "%s-%ld", of_switch ? "sxid" : "xid", code);
    charge.evidence[0] =
        (struct evidence){arena_printf(arena, "health/%s", check), (double)count, 0};
    hearing_charge(hearing, check, charge);
}

void judge_xids(const struct hearing *hearing) {
    for (int of_switch = 0; of_switch < 2; of_switch++)
        FOR_EACH_MEMBER (code, event,
                         json_object_object_get(hearing->facts, of_switch ? "sxids" : "xids"))
            judge_event(hearing, strtol(code, NULL, 10), of_switch, event);
}
