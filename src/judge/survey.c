#include "judge/survey.h"

#include <sys/param.h>

#include "base/text.h"
#include "judge/standards.h"
#include "measure/statistics.h"

// With fewer nodes, the slots of one aspect teach the noise together.
enum { NODES_TO_TEACH_ALONE = 100 };

static const double least_noise = 0.002;

struct survey survey_fleet(struct arena *arena, const struct fleet *fleet, size_t least_peers) {
    struct survey survey = {fleet, fleet_meanings(arena, fleet), .least_peers = least_peers};
    struct names keys = {arena};
    for (size_t metric = 0; metric < fleet->columns.count; metric++) {
        const struct meaning *meaning = &survey.meanings[metric];
        if (meaning->role != METRIC_SPEED || meaning->of_hosts ||
            fleet->columns.items[metric].count < least_peers)
            continue;
        bool turned = meaning->peer && strverscmp(meaning->peer, meaning->part) < 0;
        struct pool pool = {meaning->resource, turned ? meaning->peer : meaning->part,
                            turned ? meaning->part : meaning->peer};
        // Two collectives or two unknown benchmarks may use different hardware.
        const char *name = fleet->metrics.list.items[metric];
        int entry = pool.resource == RESOURCE_COLLECTIVE || pool.resource == RESOURCE_OTHER
                        ? (int)metric_entry_length(name)
                        : 0;
        size_t index = names_add(&keys, arena_printf(arena, "%u/%s/%s/%.*s", pool.resource,
                                                     pool.part ? pool.part : "",
                                                     pool.peer ? pool.peer : "", entry, name));
        if (index >= survey.pools.count)
            LIST_ADD(arena, survey.pools, pool);
        LIST_ADD(arena, survey.pools.items[index].metrics, metric);
    }
    return survey;
}

// One pool's readings, as a row of the members' speeds for each metric.
struct readings {
    size_t rows, members;
    float *speeds;
    double *scratch, *grains;
};

double rounding_step(const struct column *column) {
    static const double scales[] = {1e2, 1e3, 1e4, 1e5};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        bool whole = true;
        for (size_t j = 0; whole && j < MIN(column->count, 64); j++)
            whole = !(fabs(remainder(column->values[j] * scales[i], 1)) > 1e-6);
        if (whole)
            return 1 / scales[i];
    }
    return 0;
}

// Copies every `stride`th speed that is there into the scratch, and returns their count.
static size_t gather(const struct readings *readings, const float *first, size_t count,
                     size_t stride) {
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        readings->scratch[present] = (double)first[i * stride];
        present += (size_t)!isnan(first[i * stride]);
    }
    return present;
}

static void add_row(struct readings *readings, const struct survey *survey, struct cohort *cohort,
                    size_t metric) {
    float *row = readings->speeds + readings->rows * readings->members;
    float sign = survey->meanings[metric].lower_is_better ? -1 : 1;
    for (size_t i = 0; i < readings->members; i++) {
        double value = fleet_value(survey->fleet, metric, cohort->members.items[i]);
        row[i] = value > 0 ? sign * logf((float)fmin(fmax(value, 1e-30), 1e30)) : NAN;
    }
    size_t present = gather(readings, row, readings->members, 1);
    if (present < survey->least_peers)
        return;
    float usual = (float)quantile_of(readings->scratch, present, 0.5);
    cohort->usual[metric] = exp((double)(sign * usual));
    for (size_t i = 0; i < readings->members; i++)
        row[i] -= usual;
    readings->grains[readings->rows++] =
        rounding_step(&survey->fleet->columns.items[metric]) / cohort->usual[metric];
}

// A fault that slows only some kinds of work leaves the median alone.
static void find_stragglers(const struct readings *readings, size_t index, struct score *scores) {
    float *row = readings->speeds + index * readings->members;
    size_t present = gather(readings, row, readings->members, 1);
    // Among few readings, each one's distance from their median says little about its noise.
    bool many = readings->rows >= 5;
    double noise = many ? 0 : robust_deviation(readings->scratch, present, 0);
    for (size_t i = 0; i < readings->members; i++)
        row[i] -= scores[i].speed;
    if (many)
        noise = robust_deviation(readings->scratch, gather(readings, row, readings->members, 1), 0);
    noise = fmax(noise, readings->grains[index] / 2);
    float limit = (float)-fmax(0.05, 6 * noise * (1 + 10.0 / (double)present));
    for (size_t i = 0; i < readings->members; i++) {
        if (row[i] < limit && row[i] + scores[i].speed < limit) {
            scores[i].stragglers++;
            scores[i].worst_straggler = fminf(scores[i].worst_straggler, row[i] + scores[i].speed);
        }
    }
}

static void score_pool(const struct survey *survey, struct cohort *cohort, const struct pool *pool,
                       struct pool_scores *result) {
    struct arena scope = {0};
    struct score *scores = result->of;
    size_t members = cohort->members.count;
    struct readings readings = {0, members, NEW_ARRAY(&scope, float, members * pool->metrics.count),
                                NEW_ARRAY(&scope, double, MAX(members, pool->metrics.count)),
                                NEW_ARRAY(&scope, double, pool->metrics.count)};
    FOR_EACH (metric, pool->metrics)
        add_row(&readings, survey, cohort, *metric);
    for (size_t i = 0; i < members; i++) {
        size_t present = gather(&readings, readings.speeds + i, readings.rows, members);
        // Of two middle readings the faster counts, so that a stall in one convicts nobody.
        scores[i] = (struct score){
            present ? (float)nth_smallest(readings.scratch, present, present / 2) : NAN,
            (uint32_t)present};
    }
    for (size_t row = 0; readings.rows > 1 && row < readings.rows; row++)
        find_stragglers(&readings, row, scores);
    result->grain = readings.rows ? quantile_of(readings.grains, readings.rows, 0.5) : 0;
    arena_release(&scope);
}

struct bell {
    double centre, deviation;
};

// Of the healthy values, even if a third share one fault: it starts from the densest half.
static struct bell fit_healthy(double *values, size_t count) {
    sort_numbers(values, count);
    size_t half = count / 2, first = (count - half) / 2;
    for (size_t i = 0; count >= 20 && i + half < count; i++)
        if (values[i + half] - values[i] < values[first + half] - values[first])
            first = i;
    struct bell bell = {sorted_quantile(values + first, half + 1, 0.5),
                        (values[first + half] - values[first]) / 1.349};
    if (count < 20) {
        struct arena scope = {0};
        bell.centre = sorted_quantile(values, count, 0.5);
        bell.deviation = robust_deviation(arena_copy(&scope, values, count * sizeof *values), count,
                                          bell.centre);
        arena_release(&scope);
        return bell;
    }
    for (int round = 0; round < 8; round++) {
        double reach = (round < 3 ? 2.5 : 3.5) * fmax(bell.deviation, least_noise);
        size_t low = 0, high = count;
        while (values[low] < bell.centre - reach)
            low++;
        while (values[high - 1] > bell.centre + reach)
            high--;
        bell = (struct bell){mean_of(values + low, high - low),
                             high - low > 1 ? deviation_of(values + low, high - low) : 0};
    }
    return bell;
}

// Chips at their power limit trail the rest in an unbroken tail; a shared fault lies beyond a gap.
static double deviation_of_slow_side(const double *sorted, size_t count, struct bell bell) {
    size_t first = count - 1;
    while (first > 0 && (sorted[first - 1] > bell.centre ||
                         (sorted[first - 1] > bell.centre - 0.08 &&
                          sorted[first] - sorted[first - 1] < fmax(bell.deviation, 0.005))))
        first--;
    return (bell.centre - sorted_quantile(sorted + first, count - first, 0.07)) / 1.476;
}

static struct bell fit_scores(number_list *speeds, enum resource resource) {
    struct bell bell = fit_healthy(speeds->items, speeds->count);
    if (resource == RESOURCE_CORES)
        bell.deviation =
            fmax(bell.deviation, deviation_of_slow_side(speeds->items, speeds->count, bell));
    // No healthy parts scatter so: the nodes lie in two camps, and the faster is the healthy one.
    if (bell.deviation > 0.1 && standard_for(resource)->beyond_noise.defect > 0)
        bell.centre = sorted_quantile(speeds->items, speeds->count, 0.75);
    return bell;
}

static void add_speeds(struct arena *arena, number_list *speeds, const struct score *scores,
                       size_t members) {
    for (size_t i = 0; i < members; i++)
        if (!isnan(scores[i].speed))
            LIST_ADD(arena, *speeds, (double)scores[i].speed);
}

static double widened(double deviation, size_t values, size_t members) {
    return fmax(deviation, least_noise) * (1 + 12.0 / (double)values) * (1 + 2.0 / (double)members);
}

static void centre_scores(struct pool_scores *scores, size_t members, enum resource resource) {
    struct arena scope = {0};
    number_list speeds = {0};
    add_speeds(&scope, &speeds, scores->of, members);
    if (speeds.count) {
        struct bell bell = fit_scores(&speeds, resource);
        scores->noise = widened(bell.deviation, speeds.count, speeds.count);
        for (size_t i = 0; i < members; i++)
            scores->of[i].speed -= (float)bell.centre;
    }
    arena_release(&scope);
}

static bool is_slot_of(const struct pool *pool, enum resource resource) {
    return pool->resource == resource && pool->part && resource != RESOURCE_OTHER;
}

static void learn_from_all_slots(const struct survey *survey, struct cohort *cohort,
                                 enum resource resource) {
    struct arena scope = {0};
    number_list speeds = {0};
    for (size_t i = 0; i < survey->pools.count; i++)
        if (is_slot_of(&survey->pools.items[i], resource))
            add_speeds(&scope, &speeds, cohort->pools[i].of, cohort->members.count);
    // The slots of one node often move together, so they count as no more than three.
    double noise =
        speeds.count ? widened(fit_scores(&speeds, resource).deviation,
                               MIN(speeds.count, 3 * cohort->members.count), cohort->members.count)
                     : 0;
    for (size_t i = 0; i < survey->pools.count; i++)
        if (is_slot_of(&survey->pools.items[i], resource))
            cohort->pools[i].noise = noise;
    arena_release(&scope);
}

void cohort_score(struct arena *arena, const struct survey *survey, struct cohort *cohort) {
    size_t members = cohort->members.count;
    cohort->usual = NEW_ARRAY(arena, double, survey->fleet->columns.count);
    for (size_t metric = 0; metric < survey->fleet->columns.count; metric++)
        cohort->usual[metric] = NAN;
    cohort->pools = NEW_ARRAY(arena, struct pool_scores, survey->pools.count);
    for (size_t i = 0; i < survey->pools.count; i++) {
        cohort->pools[i].of = NEW_ARRAY(arena, struct score, members);
        score_pool(survey, cohort, &survey->pools.items[i], &cohort->pools[i]);
        centre_scores(&cohort->pools[i], members, survey->pools.items[i].resource);
    }
    for (enum resource resource = 0; members < NODES_TO_TEACH_ALONE && resource < RESOURCE_NONE;
         resource++)
        learn_from_all_slots(survey, cohort, resource);
    for (size_t i = 0; i < survey->pools.count; i++)
        cohort->pools[i].noise = fmax(cohort->pools[i].noise, 0.7 * cohort->pools[i].grain);
}

struct cohort cohort_of_all(struct arena *arena, const struct survey *survey) {
    struct cohort all = {0};
    for (size_t node = 0; node < survey->fleet->nodes.count; node++)
        LIST_ADD(arena, all.members, node);
    cohort_score(arena, survey, &all);
    return all;
}
