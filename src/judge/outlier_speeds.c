// Which parts are slower than the same parts of like nodes. docs/analysis.md gives the rules.
#include <sys/param.h>

#include "base/text.h"
#include "judge/outliers.h"
#include "judge/standards.h"
#include "measure/statistics.h"

// Of 8,000 healthy parts, one lies 4.5 deviations behind in one fleet of forty.
static const double defect_deviations = 4.5, warning_deviations = 3.8;
static const double halved = 0.45, far_behind = 0.15;

struct court {
    const struct survey *survey;
    const struct cohort *cohort;
    bool stalls_are_common[RESOURCE_NONE];
};

struct ruling {
    enum severity severity;
    bool on_stragglers;
    double loss;
};

static double loss_of(float speed) {
    return -expm1((double)speed);
}

static bool is_latency(enum resource resource) {
    return resource == RESOURCE_LINK_LATENCY || resource == RESOURCE_HOST_LATENCY ||
           resource == RESOURCE_LAUNCH;
}

static enum severity rule_on_whole(const struct court *court, const struct pool *pool,
                                   const struct score *score, double noise) {
    double loss = loss_of(score->speed), behind = -(double)score->speed / noise;
    // Few nodes cannot show how much healthy chips differ.
    double least_loss = 0.02 + 0.2 / (double)court->cohort->members.count;
    if (loss < least_loss || behind < warning_deviations)
        return SEVERITY_NONE;
    if (score->readings == 1 && is_latency(pool->resource)) // it may be one stall
        return loss >= halved           ? SEVERITY_DEFECT
               : loss >= 2 * far_behind ? SEVERITY_WARNING
                                        : SEVERITY_NONE;
    return behind >= defect_deviations ? SEVERITY_DEFECT : SEVERITY_WARNING;
}

static enum severity rule_on_stragglers(const struct court *court, const struct pool *pool,
                                        const struct score *score) {
    double worst = loss_of(score->worst_straggler);
    if (score->stragglers >= MAX(3, score->readings / 10) ||
        (worst >= halved && score->readings < 10))
        return SEVERITY_DEFECT;
    if (worst < far_behind)
        return SEVERITY_NONE;
    if (!is_latency(pool->resource) && 4 * score->stragglers >= score->readings)
        return SEVERITY_DEFECT;
    bool no_stall =
        worst >= (is_latency(pool->resource) || score->readings >= 30 ? halved : 2 * far_behind);
    return no_stall || !court->stalls_are_common[pool->resource] ? SEVERITY_WARNING : SEVERITY_NONE;
}

static struct ruling rule_on(const struct court *court, size_t index, size_t member) {
    const struct pool *pool = &court->survey->pools.items[index];
    const struct score *score = &court->cohort->pools[index].of[member];
    if (isnan(score->speed))
        return (struct ruling){0};
    enum severity whole = rule_on_whole(court, pool, score, court->cohort->pools[index].noise),
                  some = rule_on_stragglers(court, pool, score);
    if (court->cohort->pools[index].grain < 0.05)
        whole = MAX(whole, limits_severity(standard_for(pool->resource)->beyond_noise,
                                           1 - loss_of(score->speed)));
    return some > whole ? (struct ruling){some, true, loss_of(score->worst_straggler)}
                        : (struct ruling){whole, false, loss_of(score->speed)};
}

// Where lone slow readings turn up all over the fleet, they are its noise.
static void learn_stalls(struct court *court) {
    size_t stalls[RESOURCE_NONE] = {0}, members = court->cohort->members.count;
    for (size_t i = 0; i < court->survey->pools.count; i++)
        for (const struct score *score = court->cohort->pools[i].of;
             score < court->cohort->pools[i].of + members; score++)
            stalls[court->survey->pools.items[i].resource] += score->stragglers == 1;
    for (enum resource resource = 0; resource < RESOURCE_NONE; resource++)
        court->stalls_are_common[resource] = stalls[resource] > MAX(2, members / 100);
}

// The readings that lie furthest behind.
static void add_evidence(const struct court *court, const struct pool *pool, size_t member,
                         struct charge *charge) {
    enum { KEPT = COUNT_OF(charge->evidence) };
    const struct fleet *fleet = court->survey->fleet;
    double speeds[KEPT] = {0};
    FOR_EACH (metric, pool->metrics) {
        struct evidence evidence = {
            fleet->metrics.list.items[*metric],
            fleet_value(fleet, *metric, court->cohort->members.items[member]),
            round_figure(court->cohort->usual[*metric])};
        double speed = log(evidence.value / evidence.expected) *
                       (court->survey->meanings[*metric].lower_is_better ? -1 : 1);
        for (size_t i = KEPT; isfinite(speed) && i > 0 && speed < speeds[i - 1]; i--) {
            if (i < KEPT) {
                speeds[i] = speeds[i - 1];
                charge->evidence[i] = charge->evidence[i - 1];
            }
            speeds[i - 1] = speed;
            charge->evidence[i - 1] = evidence;
        }
    }
}

static struct charge charge_for(const struct court *court, struct arena *arena, size_t index,
                                size_t member, struct ruling ruling) {
    const struct pool *pool = &court->survey->pools.items[index];
    const struct score *score = &court->cohort->pools[index].of[member];
    const struct standard *standard = standard_for(pool->resource);
    struct charge charge = {ruling.severity,
                            {NULL, pool->part, pool->peer},
                            standard->topic,
                            .remedy = standard->remedy,
                            ruling.loss};
    add_evidence(court, pool, member, &charge);
    if (ruling.on_stragglers)
        charge.detail =
            arena_printf(arena, "%u of its %u readings are up to %.0f%% slower than the fleet's",
                         score->stragglers, score->readings, 100 * ruling.loss);
    else
        charge.detail =
            arena_printf(arena, "%.1f%% slower than the fleet, over %u reading%s",
                         100 * ruling.loss, score->readings, score->readings == 1 ? "" : "s");
    if ((ruling.on_stragglers || pool->resource >= RESOURCE_COLLECTIVE) && charge.evidence->metric)
        charge.detail =
            arena_printf(arena, "%s; the worst is %s", charge.detail, charge.evidence->metric);
    return charge;
}

// Work that spans the parts is slow whenever one of them is.
static bool follows_from_parts(const struct pool *pool) {
    return pool->resource >= RESOURCE_COLLECTIVE ||
           (!pool->part && pool->resource <= RESOURCE_PEER_LINK);
}

// Returns how many parts there are in the pool's aspect if all have a defect, or else 0.
static size_t count_if_all_fail(const struct court *court, const struct ruling *rulings,
                                size_t member, const struct pool *own) {
    size_t count = 0;
    for (size_t i = 0; own->part && !own->peer && i < court->survey->pools.count; i++) {
        const struct pool *pool = &court->survey->pools.items[i];
        if (pool->resource != own->resource || !pool->part || pool->peer ||
            isnan(court->cohort->pools[i].of[member].speed))
            continue;
        if (rulings[i].severity != SEVERITY_DEFECT)
            return 0;
        count++;
    }
    return count;
}

static void rank_pool(const struct court *court, size_t index, struct ruling ruling,
                      struct docket *docket) {
    const struct pool *pool = &court->survey->pools.items[index];
    // A GPU shows the worst of its pairs, which noise alone would put behind.
    double noise =
        pool->peer && ruling.severity == SEVERITY_NONE ? 2 * court->cohort->pools[index].noise : 0;
    double change = copysign(fmax(fabs(ruling.loss) - noise, 0), -ruling.loss);
    const char *ends[] = {pool->part, pool->peer};
    for (size_t end = 0; end < (pool->peer ? 2U : 1U); end++)
        docket_rank(docket, (struct standing){standard_for(pool->resource)->aspect, ends[end],
                                              (float)change, ruling.severity});
}

// Slow models convict the GPU that was only in doubt. Returns the gravest ruling on a part.
static enum severity corroborate(const struct survey *survey, struct ruling *rulings) {
    bool models_are_slow = false;
    for (size_t i = 0; i < survey->pools.count; i++)
        models_are_slow |= survey->pools.items[i].resource == RESOURCE_MODEL &&
                           rulings[i].severity == SEVERITY_DEFECT;
    enum severity gravest = SEVERITY_NONE;
    for (size_t i = 0; i < survey->pools.count; i++) {
        const struct pool *pool = &survey->pools.items[i];
        if (models_are_slow && pool->resource == RESOURCE_CORES && rulings[i].severity &&
            !rulings[i].on_stragglers)
            rulings[i].severity = SEVERITY_DEFECT;
        gravest = MAX(gravest, follows_from_parts(pool) ? SEVERITY_NONE : rulings[i].severity);
    }
    return gravest;
}

static void judge_member(const struct court *court, size_t member, struct docket *docket,
                         struct ruling *rulings) {
    const struct survey *survey = court->survey;
    for (size_t i = 0; i < survey->pools.count; i++)
        rulings[i] = rule_on(court, i, member);
    enum severity of_parts = corroborate(survey, rulings);
    for (size_t i = 0; i < survey->pools.count; i++)
        if (!isnan(court->cohort->pools[i].of[member].speed))
            rank_pool(court, i, rulings[i], docket);
    bool laid_at_node[RESOURCE_NONE] = {0};
    for (size_t i = 0; i < survey->pools.count; i++) {
        const struct pool *pool = &survey->pools.items[i];
        if (rulings[i].severity <= (follows_from_parts(pool) ? of_parts : SEVERITY_NONE) ||
            (laid_at_node[pool->resource] && !pool->peer))
            continue;
        struct charge charge = charge_for(court, docket->arena, i, member, rulings[i]);
        size_t alike = count_if_all_fail(court, rulings, member, pool);
        if (alike > 2) {
            laid_at_node[pool->resource] = true;
            charge.detail = arena_printf(docket->arena, "%s, in %s and likewise in all %zu",
                                         charge.detail, part_title(docket, pool->part), alike);
            charge.subject.part = NULL;
            if (!court->cohort->is_named && pool->resource != RESOURCE_NIC)
                charge.detail =
                    arena_printf(docket->arena,
                                 "%s; if the node is of another model, judge it with its own kind",
                                 charge.detail);
        }
        LIST_ADD(docket->arena, docket->charges, charge);
    }
}

// If most nodes share a fault, it is the few healthy ones that stand out.
static void warn_slow_majority(const struct court *court, size_t index, struct docket *dockets) {
    const struct pool *pool = &court->survey->pools.items[index];
    const struct pool_scores *scores = &court->cohort->pools[index];
    const struct standard *standard = standard_for(pool->resource);
    size_t members = court->cohort->members.count, ahead = 0;
    if (standard->beyond_noise.warning == 0 || scores->grain >= 0.05)
        return;
    double lead =
        fmin(fmax(standard->rests_on_host ? 0.2 : 0.08, defect_deviations * scores->noise),
             -log(standard->beyond_noise.warning));
    for (size_t member = 0; member < members; member++)
        ahead += (double)scores->of[member].speed > lead;
    if (ahead < MAX(2, members / 10))
        return;
    const char *detail = arena_printf(
        dockets->arena,
        "%zu of %zu like nodes are well ahead of the rest, which may all share a fault", ahead,
        members);
    for (size_t member = 0; member < members; member++)
        if ((double)scores->of[member].speed < lead / 2)
            LIST_ADD(dockets->arena, dockets[member].charges,
                     (struct charge){SEVERITY_WARNING,
                                     {NULL, pool->part, pool->peer},
                                     standard->topic,
                                     detail,
                                     standard->remedy});
}

void judge_cohort_speeds(const struct survey *survey, const struct cohort *cohort,
                         struct docket *dockets) {
    struct court court = {survey, cohort};
    struct ruling *rulings = NEW_ARRAY(dockets->arena, struct ruling, survey->pools.count);
    learn_stalls(&court);
    for (size_t member = 0; member < cohort->members.count; member++)
        judge_member(&court, member, &dockets[member], rulings);
    for (size_t i = 0; i < survey->pools.count; i++)
        warn_slow_majority(&court, i, dockets);
}
