#include "judge/judge.h"

#include "base/text.h"
#include "node/health.h"
#include <sys/param.h>

static const char *describe_hardware(struct arena *arena, const struct inventory *inventory) {
    text_list pieces = {0}, models = {0};
    FOR_EACH (gpu, inventory->gpus) {
        size_t count = 0;
        FOR_EACH (other, inventory->gpus)
            count += text_equal(gpu->model, other->model);
        if (!text_list_has(&models, gpu->model))
            LIST_ADD(arena, pieces, arena_printf(arena, "%zu x %s", count, gpu->model));
        LIST_ADD(arena, models, gpu->model);
    }
    if (!pieces.count)
        LIST_ADD(arena, pieces, "no GPU found, so only the host is tested");
    size_t nodes = inventory->numa_nodes.count;
    if (nodes)
        LIST_ADD(arena, pieces,
                 arena_printf(arena, "%zu NUMA node%s", nodes, nodes == 1 ? "" : "s"));
    if (inventory->gpus.count)
        FOR_EACH (driver, inventory->drivers)
            LIST_ADD(arena, pieces, *driver);
    return text_join(arena, &pieces, "; ");
}

// A GPU that never appeared on the bus shows only in the count.
static void judge_count(struct docket *docket, long expected) {
    long count = (long)docket->inventory->gpus.count;
    const char *detail = NULL;
    if (expected > count)
        detail = arena_printf(docket->arena, "it has %ld, where %ld are expected", count, expected);
    else if (expected <= 0 && docket->inventory->has_gpu_switch && (!count || !powerof2(count)))
        detail =
            arena_printf(docket->arena, "it has %ld, which no board with NVSwitches does", count);
    if (detail)
        LIST_ADD(
            docket->arena, docket->charges,
            (struct charge){SEVERITY_DEFECT,
                            {0},
                            "lacks GPUs",
                            detail,
                            "cycle the power of %s; if a GPU stays absent, reseat or replace it"});
}

static void judge_presence(struct docket *docket, long expected) {
    judge_count(docket, expected);
    FOR_EACH (gpu, docket->inventory->gpus) {
        if (gpu->state == GPU_FAULTY)
            LIST_ADD(docket->arena, docket->charges,
                     (struct charge){
                         SEVERITY_DEFECT,
                         {.part = gpu->part},
                         "is missing",
                         gpu->why,
                         "reboot it; if %s stays missing, check the driver, then reseat the GPU"});
    }
}

static void list_untested(struct docket *docket, const struct terms *terms) {
    FOR_EACH (gpu, docket->inventory->gpus)
        if (gpu->state == GPU_UNTESTABLE || gpu->state == GPU_HIDDEN ||
            (gpu->state == GPU_BUSY && !terms->forced))
            docket_omit(docket, part_title(docket, gpu->part), gpu->why,
                        gpu->state != GPU_HIDDEN || !terms->only_visible);
    if (docket->inventory->blind_to_users)
        docket_omit(docket, "other jobs on the GPUs", docket->inventory->blind_to_users, false);
}

static void accuse(struct docket *docket, const struct result *result,
                   const struct problem *problem, enum severity severity) {
    struct charge charge = {severity, problem->subject, "fails its test",
                            .remedy = "look for errors of %s in the kernel log"};
    if (problem->outcome == OUTCOME_WRONG_DATA) {
        charge.topic = "gives wrong data";
        charge.remedy = "replace %s";
    } else if (problem->outcome == OUTCOME_HARDWARE) {
        charge.topic = "reports a hardware error";
        charge.remedy = "reset %s, and replace it if the error returns";
    } else if (problem->outcome == OUTCOME_NODE_SOFTWARE) {
        charge.subject = (struct subject){0};
        charge.topic = "cannot run GPU work";
        charge.remedy = "check that the driver, its libraries and its services on %s match and run";
    } else if (problem->outcome == OUTCOME_HUNG) {
        charge.topic = "hangs";
        charge.remedy = "reboot it; if %s hangs again, replace it";
    }
    charge.detail = arena_printf(
        docket->arena, "%s: %s%s", problem->subject.what ? problem->subject.what : result->name,
        problem->why, severity == SEVERITY_WARNING ? "; another try passed" : "");
    LIST_ADD(docket->arena, docket->charges, charge);
}

void judge_grave_problems(struct docket *docket, const struct result *result) {
    FOR_EACH (problem, result->problems)
        if (problem->outcome >= OUTCOME_HUNG)
            accuse(docket, result, problem, SEVERITY_DEFECT);
}

// An error, unlike wrong data or a hang, may come from the moment; it convicts when it returns.
static void judge_failure(struct docket *docket, struct launch *launch,
                          const struct problem *problem) {
    enum outcome second =
        launch->second_result ? result_outcome(launch->second_result) : OUTCOME_UNAVAILABLE;
    launch->doubted = true;
    if (second >= OUTCOME_FAILED || second == OUTCOME_PASSED)
        accuse(docket, &launch->result, problem,
               second == OUTCOME_PASSED ? SEVERITY_WARNING : SEVERITY_DEFECT);
    else
        docket_omit(docket, launch->result.name, problem_text(docket->arena, problem), true);
}

// A broken installation crashes on every GPU. A broken GPU fails assay's own kernels too.
static bool is_library_crash(const struct launch *launch, const struct problem *problem) {
    return problem->outcome == OUTCOME_CRASHED &&
           launch->invocation.benchmark->library != GPU_LIBRARY_NONE;
}

static void judge_problem(struct docket *docket, struct launch *launch,
                          const struct problem *problem) {
    const char *name = launch->result.name;
    enum outcome outcome = problem->outcome;
    if (outcome >= OUTCOME_HUNG)
        accuse(docket, &launch->result, problem, SEVERITY_DEFECT);
    else if (outcome >= OUTCOME_FAILED && !is_library_crash(launch, problem))
        judge_failure(docket, launch, problem);
    else if (outcome > OUTCOME_NO_LIBRARY)
        docket_omit(docket, name,
                    outcome == OUTCOME_INTERRUPTED ? problem->why
                                                   : problem_text(docket->arena, problem),
                    true);
    else if (outcome == OUTCOME_NO_LIBRARY || !launch->result.readings.count)
        docket_omit(docket, name, problem->why, false);
    else if (problem->subject.peer)
        docket_omit(docket, "copies between some GPUs", problem->why, false);
}

static void note_pair(struct docket *docket, const struct subject *subject) {
    const char *ends[] = {subject->part, subject->peer};
    for (size_t i = 0; subject->peer && i < COUNT_OF(ends); i++)
        if (!text_list_has(&docket->paired, ends[i]))
            LIST_ADD(docket->arena, docket->paired, ends[i]);
}

static void judge_launch(struct docket *docket, struct launch *launch) {
    FOR_EACH (reading, launch->result.readings)
        note_pair(docket, &reading->subject);
    FOR_EACH (problem, launch->result.problems) {
        if (problem->outcome >= OUTCOME_FAILED)
            note_pair(docket, &problem->subject);
        judge_problem(docket, launch, problem);
    }
    if (!launch->second_result)
        return;
    bool failed_before = result_outcome(&launch->result) >= OUTCOME_FAILED;
    FOR_EACH (problem, launch->second_result->problems)
        if (problem->outcome >= (failed_before ? OUTCOME_HUNG : OUTCOME_FAILED))
            accuse(docket, &launch->result, problem,
                   problem->outcome >= OUTCOME_HUNG ? SEVERITY_DEFECT : SEVERITY_WARNING);
}

// Whatever the config was, a pass needs a reading of every GPU, or of the host if there is none.
static void require_readings(struct docket *docket, const struct plan *plan) {
    FOR_EACH (gpu, docket->inventory->gpus) {
        bool measured = false;
        FOR_EACH_LAUNCH (launch, plan)
            FOR_EACH (reading, launch->result.readings)
                measured |= text_equal(reading->subject.part, gpu->part);
        if (!measured && gpu->state != GPU_HIDDEN)
            docket_omit(docket, part_title(docket, gpu->part), "no test measured it", true);
    }
    if (!docket->verdict->tests.count)
        docket_omit(docket, "the node", "no test measured anything", true);
}

static void add_courses(struct arena *arena, const struct plan *plan,
                        struct node_verdict *verdict) {
    FOR_EACH_LAUNCH (launch, plan)
        FOR_EACH (reading, launch->result.readings)
            if (reading->timeline.count)
                LIST_ADD(arena, verdict->courses,
                         (struct course){launch->result.name, reading->unit, reading->subject.part,
                                         reading->timeline_seconds, reading->timeline});
}

void judge_node(struct arena *arena, const struct inventory *inventory, struct plan *plan,
                const struct terms *terms, struct node_verdict *verdict) {
    *verdict = (struct node_verdict){node_own_name(arena), describe_hardware(arena, inventory)};
    struct docket docket = {arena, inventory, .verdict = verdict, .snapshot = terms->health.now};
    judge_presence(&docket, terms->expected_gpus);
    list_untested(&docket, terms);
    if (terms->health.now)
        judge_health(&docket, &terms->health, plan);
    add_courses(arena, plan, verdict);
    FOR_EACH (omission, terms->left_out)
        docket_omit(&docket, omission->what, omission->why, omission->planned);
    FOR_EACH_LAUNCH (launch, plan)
        if (launch->out_of_time)
            docket_omit(&docket, launch->result.name, "the budget was spent", false);
        else if (!launch->held_back) // if it was, the reason is in the verdict already
            judge_launch(&docket, launch);
    judge_speeds(&docket, plan);
    docket_close(&docket);
    if (node_verdict_status(verdict) <= STATUS_WARN && !terms->is_second_reading)
        require_readings(&docket, plan);
}

void judge_at_rest(struct arena *arena, const struct inventory *inventory,
                   const struct terms *terms, struct node_verdict *verdict) {
    *verdict = (struct node_verdict){node_own_name(arena), describe_hardware(arena, inventory)};
    struct docket docket = {arena, inventory, .verdict = verdict, .snapshot = terms->health.now};
    judge_presence(&docket, terms->expected_gpus);
    FOR_EACH (gpu, inventory->gpus) {
        if (gpu->state == GPU_UNTESTABLE &&
            !json_has(health_facts_of(docket.snapshot, gpu->part), "link_width"))
            docket_omit(&docket, part_title(&docket, gpu->part), gpu->why, true);
        if (gpu->state == GPU_BUSY)
            LIST_ADD(arena, verdict->notes,
                     arena_printf(arena, "%s is %s", part_title(&docket, gpu->part), gpu->why));
    }
    FOR_EACH (omission, terms->left_out)
        docket_omit(&docket, omission->what, omission->why, omission->planned);
    if (docket.snapshot)
        judge_health(&docket, &terms->health, &(struct plan){0});
    docket_close(&docket);
}

void judge_outcomes(struct arena *arena, const struct inventory *inventory, const struct plan *plan,
                    struct node_verdict *verdict) {
    *verdict = (struct node_verdict){
        node_own_name(arena), inventory->gpus.count ? describe_hardware(arena, inventory) : NULL};
    struct docket docket = {arena, inventory, .verdict = verdict};
    FOR_EACH_LAUNCH (launch, plan) {
        FOR_EACH (problem, launch->result.problems) {
            if (problem->outcome >= OUTCOME_FAILED)
                accuse(&docket, &launch->result, problem, SEVERITY_DEFECT);
            else
                docket_omit(&docket, launch->result.name, problem_text(arena, problem),
                            result_outcome(&launch->result) != OUTCOME_PASSED);
        }
    }
    add_courses(arena, plan, verdict);
    docket_omit(&docket, "speeds", "`run` only measures; `check` and `result outliers` judge",
                false);
    docket_close(&docket);
}
