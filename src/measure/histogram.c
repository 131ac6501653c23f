#include "measure/histogram.h"

#include <math.h>

void histogram_merge(struct histogram *into, const struct histogram *from) {
    for (int i = 0; i < HISTOGRAM_BUCKETS; i++)
        into->counts[i] += from->counts[i];
    into->total += from->total;
}

double histogram_quantile(const struct histogram *histogram, double share) {
    int bucket = 0;
    for (uint64_t seen = histogram->counts[0];
         bucket + 1 < HISTOGRAM_BUCKETS &&
         (!seen || (double)seen < share * (double)histogram->total);)
        seen += histogram->counts[++bucket];
    int shift = bucket >> HISTOGRAM_STEP_BITS ? (bucket >> HISTOGRAM_STEP_BITS) - 1 : 0;
    return ldexp(bucket - (shift << HISTOGRAM_STEP_BITS) + 0.5, shift) - 0.5;
}
