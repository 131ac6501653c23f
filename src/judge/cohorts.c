// Tells hardware models apart. A fault slows some GPUs of a node, or one aspect of all of them.
// Another model has its own memory speed on every GPU, or differs widely in two aspects.
#include <stdlib.h>
#include <sys/param.h>

#include "base/json.h"
#include "base/text.h"
#include "judge/survey.h"
#include "measure/statistics.h"

enum { MEMORY, COMPUTE, LINK, TRAITS, MOST_COHORTS = 200 };

static const enum resource trait_resources[TRAITS] = {RESOURCE_STACKED_MEMORY, RESOURCE_CORES,
                                                      RESOURCE_HOST_LINK};

struct profile {
    const char *label;     // the GPUs' name, where the file has it
    double traits[TRAITS]; // the speed of its better GPUs; NaN when unknown
    size_t gpus, known;
};

struct cluster {
    const struct profile *leader;
    index_list members;
    bool dissolved;
};

typedef LIST(struct cluster) cluster_list;

static long label_metric(const struct fleet *fleet) {
    for (size_t metric = 0; metric < fleet->columns.count; metric++)
        if (fleet->columns.items[metric].texts &&
            strstr(fleet->metrics.list.items[metric], "gpu_name"))
            return (long)metric;
    return NO_NAME;
}

static struct profile profile_of(const struct survey *survey, const struct cohort *all, size_t node,
                                 double *scratch) {
    struct profile profile = {0};
    for (size_t trait = 0; trait < TRAITS; trait++) {
        size_t count = 0;
        for (size_t i = 0; i < survey->pools.count; i++)
            if (survey->pools.items[i].resource == trait_resources[trait] &&
                survey->pools.items[i].part && !isnan(all->pools[i].of[node].speed))
                scratch[count++] = (double)all->pools[i].of[node].speed;
        profile.traits[trait] = count ? quantile_of(scratch, count, 0.75) : (double)NAN;
        profile.gpus = MAX(profile.gpus, count);
        profile.known += count > 0;
    }
    return profile;
}

static double gap(const struct profile *a, const struct profile *b, size_t trait) {
    return fabs(a->traits[trait] - b->traits[trait]);
}

static bool differ_widely(const struct profile *a, const struct profile *b) {
    if (a->label && b->label)
        return !text_equal(a->label, b->label);
    return gap(a, b, COMPUTE) > 0.4 && (gap(a, b, LINK) > 0.2 || gap(a, b, MEMORY) > 0.2);
}

static bool unlike(const struct profile *a, const struct profile *b) {
    bool counts_differ = a->gpus && b->gpus && MAX(a->gpus, b->gpus) >= 2 * MIN(a->gpus, b->gpus);
    return counts_differ || differ_widely(a, b) ||
           (!(a->label && b->label) && gap(a, b, MEMORY) > 0.12);
}

static double distance(const struct profile *a, const struct profile *b) {
    double sum = 0;
    for (size_t trait = 0; trait < TRAITS; trait++)
        sum += isnan(gap(a, b, trait)) ? 0 : gap(a, b, trait);
    return sum;
}

static struct cluster *nearest(cluster_list *clusters, const struct profile *profile,
                               bool (*apart)(const struct profile *, const struct profile *)) {
    struct cluster *best = NULL;
    FOR_EACH (cluster, *clusters)
        if (!cluster->dissolved && !apart(profile, cluster->leader) &&
            (!best || distance(profile, cluster->leader) < distance(profile, best->leader)))
            best = cluster;
    return best;
}

static int by_size_falling(const void *a, const void *b) {
    const struct cluster *first = a, *second = b;
    if (first->members.count != second->members.count)
        return first->members.count < second->members.count ? 1 : -1;
    return (first->leader > second->leader) - (first->leader < second->leader);
}

// Nodes with every trait go first, so that they lead.
static cluster_list cluster_nodes(struct arena *arena, const struct profile *profiles,
                                  size_t count) {
    cluster_list clusters = {0};
    for (size_t lacking = 0; lacking <= TRAITS; lacking++) {
        for (size_t node = 0; node < count; node++) {
            if (profiles[node].known != TRAITS - lacking)
                continue;
            struct cluster *home = nearest(&clusters, &profiles[node], unlike);
            if (!home && clusters.count < MOST_COHORTS)
                LIST_ADD(arena, clusters, (struct cluster){&profiles[node]});
            home = home ? home : &clusters.items[clusters.count - 1];
            LIST_ADD(arena, home->members, node);
        }
        if (clusters.count)
            qsort(clusters.items, clusters.count, sizeof *clusters.items, by_size_falling);
    }
    return clusters;
}

// A model's memory speed is the same to a percent or two; faults come in all sizes.
static bool is_a_model(const struct cluster *cluster, const struct profile *profiles,
                       double *scratch) {
    size_t count = 0;
    FOR_EACH (node, cluster->members)
        if (!isnan(profiles[*node].traits[MEMORY]))
            scratch[count++] = profiles[*node].traits[MEMORY];
    return cluster->members.count >= LEAST_PEERS &&
           (!count || robust_deviation(scratch, count, quantile_of(scratch, count, 0.5)) < 0.012);
}

// A faster node would pass whatever ails it.
static bool cannot_be_a_faulty(const struct profile *profile, const struct profile *leader) {
    return differ_widely(profile, leader) ||
           profile->traits[MEMORY] > leader->traits[MEMORY] + 0.12 || profile->gpus > leader->gpus;
}

// Only a name proves another model: one that is better in nothing may be a shared fault.
static bool may_be_a_faulty(const struct profile *own, const struct profile *larger) {
    bool better = own->gpus > larger->gpus;
    for (size_t trait = 0; trait < TRAITS; trait++)
        better |= own->traits[trait] > larger->traits[trait] + 0.12;
    return own->label && larger->label
               ? text_equal(own->label, larger->label) && own->gpus < larger->gpus
               : !better;
}

static const char *title_of(struct arena *arena, const struct cluster *cluster,
                            const struct cluster *largest, size_t index) {
    static const char *const names[TRAITS] = {"memory", "compute", "host link"};
    const struct profile *own = cluster->leader;
    const char *title = own->label ? own->label : arena_printf(arena, "model %zu", index + 1);
    title = own->gpus ? arena_printf(arena, "%zu x %s", own->gpus, title) : title;
    for (size_t trait = 0; !own->label && trait < TRAITS; trait++)
        if (gap(own, largest->leader, trait) > 0.1)
            title = arena_printf(arena, "%s, %s %.2f times model 1's", title, names[trait],
                                 exp(own->traits[trait] - largest->leader->traits[trait]));
    return title;
}

// Where several kinds of processor are each in a few nodes, each makes a model of its own. A rarer
// one is judged with the commonest, as the odd one out.
static void label_by_processor(struct arena *arena, const struct fleet *fleet,
                               struct profile *profiles) {
    enum { LEAST_OF_KIND = 3 };
    long metric = names_find(&fleet->metrics, "system/cpu_model");
    json_object *counts = json_owned(arena, json_object_new_object());
    const char *commonest = "";
    size_t kinds = 0;
    for (size_t node = 0; metric != NO_NAME && node < fleet->nodes.count; node++) {
        const char *model = fleet_text(fleet, (size_t)metric, node);
        if (!model)
            continue;
        json_put_integer(counts, model, json_integer_at(counts, model) + 1);
        kinds += json_integer_at(counts, model) == LEAST_OF_KIND;
        commonest =
            json_integer_at(counts, model) > json_integer_at(counts, commonest) ? model : commonest;
    }
    for (size_t node = 0; kinds > 1 && node < fleet->nodes.count; node++) {
        const char *model = fleet_text(fleet, (size_t)metric, node), *gpus = profiles[node].label;
        model = model && json_integer_at(counts, model) >= LEAST_OF_KIND ? model : commonest;
        profiles[node].label = gpus ? arena_printf(arena, "%s with %s", gpus, model) : model;
    }
}

cohort_list cohorts_find(struct arena *arena, const struct survey *survey) {
    size_t count = survey->fleet->nodes.count;
    struct cohort all = cohort_of_all(arena, survey);

    struct profile *profiles = NEW_ARRAY(arena, struct profile, count);
    double *scratch = NEW_ARRAY(arena, double, MAX(count, survey->pools.count));
    long label = label_metric(survey->fleet);
    for (size_t node = 0; node < count; node++) {
        profiles[node] = profile_of(survey, &all, node, scratch);
        profiles[node].label =
            label == NO_NAME ? NULL : fleet_text(survey->fleet, (size_t)label, node);
    }
    label_by_processor(arena, survey->fleet, profiles);
    cluster_list clusters = cluster_nodes(arena, profiles, count);
    for (size_t i = clusters.count; i-- > 1;) {
        struct cluster *cluster = &clusters.items[i];
        cluster_list larger = {clusters.items, i};
        struct cluster *home = is_a_model(cluster, profiles, scratch)
                                   ? NULL
                                   : nearest(&larger, cluster->leader, cannot_be_a_faulty);
        cluster->dissolved = home != NULL;
        for (size_t j = 0; home && j < cluster->members.count; j++)
            LIST_ADD(arena, home->members, cluster->members.items[j]);
    }

    cohort_list cohorts = {0};
    FOR_EACH (cluster, clusters) {
        if (cluster->dissolved)
            continue;
        struct cohort cohort =
            cluster->members.count == count ? all : (struct cohort){cluster->members};
        if (!cohort.pools)
            cohort_score(arena, survey, &cohort);
        cohort.title = cohort.members.count == count
                           ? cluster->leader->label
                           : title_of(arena, cluster, clusters.items, cohorts.count);
        cohort.is_named = cluster->leader->label != NULL;
        cohort.is_rare = 10 * cohort.members.count < count;
        size_t place = 0;
        for (const struct cluster *larger = clusters.items;
             larger < cluster && !cohort.may_be_faulty; place += !larger->dissolved, larger++)
            if (!larger->dissolved && may_be_a_faulty(cluster->leader, larger->leader))
                cohort.may_be_faulty = cohorts.items[place].title;
        LIST_ADD(arena, cohorts, cohort);
    }
    return cohorts;
}
