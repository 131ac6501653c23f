#include "measure/statistics.h"
#include "device/kernels/data.h"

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

double nth_smallest(double *values, size_t count, size_t position) {
    long low = 0, high = (long)count - 1, wanted = (long)position;
    for (uint64_t round = 0; low < high; round++) {
        double pivot = values[low + (long)(random_word(count, round) % (uint64_t)(high - low + 1))];
        // Without branches on the data, which no processor can foresee.
        long less = low;
        for (long i = low; i <= high; i++) {
            double value = values[i];
            values[i] = values[less];
            values[less] = value;
            less += value < pivot;
        }
        if (wanted < less) {
            high = less - 1;
        } else if (less > low) {
            low = less;
        } else { // the pivot is the least, so set its equals aside
            for (long i = low; i <= high; i++) {
                double value = values[i];
                values[i] = values[less];
                values[less] = value;
                less += !(value > pivot);
            }
            low = less;
            if (wanted < less)
                break;
        }
    }
    return values[position];
}

double quantile_of(double *values, size_t count, double share) {
    double position = (double)(count - 1) * share;
    size_t below = (size_t)position;
    double low = nth_smallest(values, count, below), high = HUGE_VAL;
    if (position == (double)below)
        return low;
    for (size_t i = below + 1; i < count; i++)
        high = values[i] < high ? values[i] : high;
    return low + (position - (double)below) * (high - low);
}

double robust_deviation(double *values, size_t count, double centre) {
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - centre);
    return 1.4826 * quantile_of(values, count, 0.5);
}

double mean_of(const double *values, size_t count) {
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (long double)values[i] - (long double)values[0];
    return (double)((long double)values[0] + sum / count);
}

double deviation_of(const double *values, size_t count) {
    double mean = mean_of(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return sqrt(squares / (double)(count - 1));
}

double round_figure(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.6g", value);
    return strtod(text, NULL);
}
