#include "measure/statistics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void sort_numbers(double *values, size_t count) {
    if (count)
        qsort(values, count, sizeof *values, ascending);
}

double sorted_quantile(const double *sorted, size_t count, double share) {
    double position = (double)(count - 1) * share;
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

void sorted_median_interval(const double *sorted, size_t count, double *low, double *high) {
    // The number of values under the true median is binomial; this is its 2.5% point.
    double rank = floor(((double)count + 1 - 1.96 * sqrt((double)count)) / 2);
    size_t skipped = rank > 1 ? (size_t)rank - 1 : 0;
    *low = sorted[skipped];
    *high = sorted[count - 1 - skipped];
}

double mean_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

double round_figure(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.6g", value);
    return strtod(text, NULL);
}
