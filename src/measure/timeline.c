#include "measure/timeline.h"

#include <math.h>
#include <sys/param.h>

#include "measure/statistics.h"

static void halve(double *values) {
    for (size_t i = 0; i < TIMELINE_STEPS; i++)
        values[i] = 2 * i < TIMELINE_STEPS ? values[2 * i] + values[2 * i + 1] : 0;
}

void timeline_add(struct timeline *timeline, double seconds, double value) {
    timeline->step_seconds = fmax(timeline->step_seconds, 0.25);
    while (seconds >= timeline->step_seconds * TIMELINE_STEPS) {
        halve(timeline->sums);
        halve(timeline->weights);
        timeline->count = howmany(timeline->count, 2);
        timeline->step_seconds *= 2;
    }
    size_t step = (size_t)(seconds / timeline->step_seconds);
    timeline->sums[step] += value;
    timeline->weights[step]++;
    timeline->count = MAX(timeline->count, step + 1);
}

static double mean_at(const struct timeline *timeline, size_t step) {
    return timeline->weights[step] > 0
               ? round_figure(timeline->sums[step] / timeline->weights[step])
               : (double)NAN;
}

number_list timeline_means(struct arena *arena, const struct timeline *timeline) {
    number_list means = {0};
    for (size_t step = 0; step < timeline->count; step++)
        LIST_ADD(arena, means, mean_at(timeline, step));
    return means;
}

number_list timeline_late_means(struct arena *arena, const struct timeline *timeline) {
    number_list means = {0};
    for (size_t step = timeline->count * 2 / 3; step < timeline->count; step++)
        if (timeline->weights[step] > 0)
            LIST_ADD(arena, means, mean_at(timeline, step));
    return means;
}
