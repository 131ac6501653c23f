#include <sys/param.h>

#include "base/text.h"
#include "judge/judge.h"
#include "judge/standards.h"
#include "measure/statistics.h"
#include "results/files.h"

// The best reading of one test on one part.
struct score {
    const struct reading *reading;
    struct launch *launch;
    bool repeated;
    double expected; // by the ceiling, or else by the siblings; 0 when there is neither
    enum severity severity;
};

typedef LIST(struct score) score_list;

// Higher is better.
static double speed_of(const struct reading *reading) {
    return reading->lower_is_better ? 1 / reading->value : reading->value;
}

static void add_scores(struct arena *arena, score_list *scores, struct launch *launch,
                       const struct result *result) {
    FOR_EACH (reading, result->readings) {
        const struct subject *subject = &reading->subject;
        if (!reading->sample_count || !subject->what || !standard_for(reading->resource)->topic)
            continue;
        struct score *same = NULL;
        FOR_EACH (score, *scores)
            if (text_equal(score->reading->subject.what, subject->what) &&
                text_equal(score->reading->subject.part, subject->part) &&
                text_equal(score->reading->subject.peer, subject->peer))
                same = score;
        if (!same) {
            LIST_ADD(arena, *scores, (struct score){reading, launch});
            continue;
        }
        same->repeated |= result == launch->second_result;
        if (speed_of(reading) > speed_of(same->reading))
            same->reading = reading;
    }
}

static const char *model_of(const struct docket *docket, const struct score *score) {
    const struct node_gpu *gpu =
        inventory_find_gpu(docket->inventory, score->reading->subject.part);
    return gpu ? gpu->model : NULL;
}

// The upper quartile of the like parts' speeds, which holds even if half of them are slow.
// Host links are alike only in slots of the same kind.
static double siblings_speed(const struct docket *docket, const score_list *scores,
                             const struct score *own) {
    number_list speeds = {0};
    FOR_EACH (score, *scores)
        if (score != own && text_equal(score->reading->subject.what, own->reading->subject.what) &&
            text_equal(model_of(docket, score), model_of(docket, own)) &&
            (!standard_for(own->reading->resource)->rests_on_host ||
             score->reading->ceiling == own->reading->ceiling))
            LIST_ADD(docket->arena, speeds, speed_of(score->reading));
    sort_numbers(speeds.items, speeds.count);
    return speeds.count ? sorted_quantile(speeds.items, speeds.count, 0.75) : 0;
}

static const char *causes_of(const struct docket *docket, const struct score *score) {
    const struct reading *reading = score->reading;
    const char *causes =
        reading->remark ? arena_printf(docket->arena, "; %s", reading->remark) : "";
    if (reading->clock_mhz > 0 &&
        reading->clock_mhz < standard_for(reading->resource)->least_clock * reading->rated_mhz)
        causes = arena_printf(docket->arena, "%s; it ran at %.0f of its %.0f MHz", causes,
                              reading->clock_mhz, reading->rated_mhz);
    causes = arena_printf(docket->arena, "%s%s", causes,
                          health_causes(docket, score->launch->step, reading));
    const struct node_gpu *gpu = inventory_find_gpu(docket->inventory, reading->subject.part);
    return gpu && gpu->state == GPU_BUSY
               ? arena_printf(docket->arena, "%s; it is %s", causes, gpu->why)
               : causes;
}

// Why a test that shares the host with other work cannot convict now, or NULL.
static const char *other_use_of_host(const struct docket *docket) {
    FOR_EACH (gpu, docket->inventory->gpus)
        if (gpu->state == GPU_BUSY)
            return arena_printf(docket->arena, "%s is %s", part_title(docket, gpu->part), gpu->why);
    return docket->inventory->other_load;
}

static void accuse(struct docket *docket, const struct score *score, const char *reference) {
    const struct reading *reading = score->reading;
    const struct launch *launch = score->launch;
    const struct standard *standard = standard_for(reading->resource);
    const struct node_gpu *gpu = inventory_find_gpu(docket->inventory, reading->subject.part);
    const char *detail =
        arena_printf(docket->arena, "%s reads %s %s, where %s %s%s", reading->subject.what,
                     text_of_figure(reading->value).text, reading->unit, reference,
                     text_of_figure(score->expected).text, causes_of(docket, score));
    if (!score->repeated) {
        score->launch->doubted = true;
        docket_omit(docket,
                    arena_printf(docket->arena, "a second reading of %s",
                                 part_title(docket, reading->subject.part)),
                    detail, true);
        return;
    }
    bool link_is_short = reading->resource == RESOURCE_HOST_LINK && reading->remark;
    const char *other_use =
        standard->rests_on_host && !link_is_short ? other_use_of_host(docket) : NULL;
    if (other_use) {
        docket_omit(docket,
                    arena_printf(docket->arena, "%s on an idle host",
                                 part_title(docket, reading->subject.part)),
                    arena_printf(docket->arena, "%s; but %s", detail, other_use), true);
        return;
    }
    double ratio = reading->value / score->expected;
    LIST_ADD(docket->arena, docket->charges,
             (struct charge){score->severity,
                             reading->subject,
                             standard->topic,
                             detail,
                             gpu && gpu->state == GPU_BUSY ? "test %s again once it is idle"
                                                           : standard->remedy,
                             fmax(ratio, 1 / ratio),
                             {{summary_key(docket->arena, launch->result.name, &launch->result,
                                           reading, launch->suffix),
                               reading->value, round_figure(score->expected)}}});
}

static void judge_score(struct docket *docket, const score_list *scores, struct score *score) {
    const struct reading *reading = score->reading;
    const struct standard *standard = standard_for(reading->resource);
    const char *reference = "a healthy one reaches";
    score->expected = standard_expected(reading);
    if (score->expected > 0)
        score->severity = limits_severity(standard->of_expected, reading->value / score->expected);
    if (reading->least_ceiling > 0 &&
        limits_severity(standard->of_expected,
                        reading->value / (standard->typical * reading->least_ceiling)) ==
            SEVERITY_NONE)
        score->severity = MIN(score->severity, SEVERITY_WARNING);
    // Without NVLink, paths between GPUs differ by design, as they cross other switches and
    // sockets.
    bool comparable = !reading->subject.peer || reading->ceiling > 0;
    double siblings = comparable ? siblings_speed(docket, scores, score) : 0;
    if (siblings > 0) {
        enum severity severity =
            limits_severity(standard->of_siblings, speed_of(reading) / siblings);
        if (severity > score->severity || score->expected == 0) {
            score->severity = severity;
            score->expected = reading->lower_is_better ? 1 / siblings : siblings;
            reference = "its siblings reach";
        }
    }
    // Slow memory is steadily slow; a reading that wanders shows other work.
    if (standard->rests_on_host && reading->resource != RESOURCE_HOST_LINK && !reading->settled)
        score->severity = MIN(score->severity, SEVERITY_WARNING);
    if (score->severity != SEVERITY_NONE)
        accuse(docket, score, reference);
}

static void add_to_overview(struct docket *docket, const struct score *score) {
    const struct reading *reading = score->reading;
    const struct subject *subject = &reading->subject;
    struct overview *row = NULL;
    FOR_EACH (test, docket->verdict->tests)
        if (text_equal(test->test, subject->what))
            row = test;
    if (!row) {
        LIST_ADD(docket->arena, docket->verdict->tests,
                 (struct overview){subject->what, reading->unit, .best = reading->value,
                                   .settled = true});
        row = &docket->verdict->tests.items[docket->verdict->tests.count - 1];
    }
    row->best = (reading->lower_is_better ? fmin : fmax)(row->best, reading->value);
    row->severity = MAX(row->severity, score->severity);
    row->settled &= reading->settled;
    if (row->count++ && (reading->value > row->worst) != reading->lower_is_better)
        return;
    row->worst = reading->value;
    row->expected = round_figure(score->expected);
    row->ceiling = reading->ceiling;
    row->worst_part = subject->peer
                          ? arena_printf(docket->arena, "%s-%s", subject->part, subject->peer)
                          : subject->part;
}

static void add_standing(struct docket *docket, const struct score *score) {
    const struct reading *reading = score->reading;
    double ratio = reading->lower_is_better ? score->expected / reading->value
                                            : reading->value / score->expected;
    const char *ends[] = {reading->subject.part, reading->subject.peer};
    for (size_t i = 0; i < (ends[1] ? 2U : 1U); i++)
        docket_rank(docket, (struct standing){standard_for(reading->resource)->aspect, ends[i],
                                              (float)(ratio - 1), score->severity});
}

// The lower of the GPU's two directions; 0 if it has no such reading.
static double slowest_of(const score_list *scores, const char *part, enum resource resource) {
    double least = 0;
    FOR_EACH (score, *scores)
        if (score->reading->resource == resource &&
            text_equal(score->reading->subject.part, part) &&
            (least == 0 || score->reading->value < least))
            least = score->reading->value;
    return least;
}

// Many boards put two GPUs behind one link, so this alone is no fault.
static void note_shared_links(struct docket *docket, const score_list *scores) {
    text_list sharers = {0};
    FOR_EACH (gpu, docket->inventory->gpus) {
        double alone = slowest_of(scores, gpu->part, RESOURCE_HOST_LINK),
               together = slowest_of(scores, gpu->part, RESOURCE_SHARED_HOST_LINK);
        if (together > 0 && together < 0.75 * alone)
            LIST_ADD(
                docket->arena, sharers,
                arena_printf(docket->arena, "GPU %ld %.0f%%", gpu->index, 100 * together / alone));
    }
    if (sharers.count)
        LIST_ADD(docket->arena, docket->verdict->notes,
                 arena_printf(docket->arena,
                              "Some GPUs share a link or the host's memory; when all copy at once, "
                              "they keep this much of their speed: %s",
                              text_join(docket->arena, &sharers, ", ")));
}

void judge_speeds(struct docket *docket, struct plan *plan) {
    score_list scores = {0};
    FOR_EACH_LAUNCH (launch, plan) {
        add_scores(docket->arena, &scores, launch, &launch->result);
        if (launch->second_result)
            add_scores(docket->arena, &scores, launch, launch->second_result);
    }
    text_list unjudged = {0};
    FOR_EACH (score, scores) {
        judge_score(docket, &scores, score);
        add_to_overview(docket, score);
        if (score->expected > 0)
            add_standing(docket, score);
        if (score->expected == 0 && !text_list_has(&unjudged, score->launch->result.name))
            LIST_ADD(docket->arena, unjudged, score->launch->result.name);
    }
    note_shared_links(docket, &scores);
    if (unjudged.count)
        docket_omit(docket,
                    arena_printf(docket->arena, "speeds from %s",
                                 text_join(docket->arena, &unjudged, ", ")),
                    "the node has no ceiling or like part to compare them with", false);
}
