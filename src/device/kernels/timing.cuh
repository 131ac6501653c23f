#pragma once

#include "device/kernels/common.cuh"

DEVICE void take_stamp(struct stamp *stamp) {
    struct stamp now = {multiprocessor(), cycles_now(), nanoseconds_now()};
    *stamp = now;
}

KERNEL(empty) {
    (void)in;
}

// Holds its queue while the host fills it, so that the host's launch rate is not timed.
KERNEL(hold) {
    uint64_t start = nanoseconds_now();
    while (!(in.released && *in.released) && nanoseconds_now() - start < in.longest_nanoseconds)
        continue;
    if (in.at_release)
        take_stamp(in.at_release);
}

KERNEL(stamp) {
    if (in.earlier->unit == multiprocessor())
        take_stamp(in.now);
}
