#pragma once

#include <stddef.h>

void sort_numbers(double *values, size_t count);
// These take at least one value, sorted. The quantile interpolates between neighbours.
double sorted_quantile(const double *sorted, size_t count, double share);
// The median's 95% interval, by ranks, so whatever the distribution. Under six values: their range.
void sorted_median_interval(const double *sorted, size_t count, double *low, double *high);
// These take at least one value in any order, and reorder them.
double nth_smallest(double *values, size_t count, size_t position);
double quantile_of(double *values, size_t count, double share);
// The standard deviation that the median distance from `centre` implies. Overwrites the values.
double robust_deviation(double *values, size_t count, double centre);

// Equal values give exactly that value.
double mean_of(const double *values, size_t count);
// Of a sample: it divides by count - 1.
double deviation_of(const double *values, size_t count);
// Keeps six significant digits, more than any reading has.
double round_figure(double value);
