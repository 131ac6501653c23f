// What a healthy part reaches, and how far it may fall short.
#pragma once

#include "results/result.h"
#include "results/verdict.h"

// Shares of a reference, under which a reading is a warning or a defect. 0 never applies.
struct limits {
    double warning, defect;
};

struct standard {
    const char *aspect;         // heads the parts' columns in a report
    const char *topic, *remedy; // as in a charge; NULL for a resource that is not judged
    double typical;             // the share of the ceiling that is expected; 0 for no expectation
    double least_clock;         // a clock under this share of the rated one lowers no expectation
    struct limits of_expected, of_siblings;
    bool rests_on_host;         // other work on the host slows it
    struct limits beyond_noise; // of like nodes, however few or scattered they are
};

const struct standard *standard_for(enum resource resource);
// 0 when the reading has no ceiling.
double standard_expected(const struct reading *reading);
enum severity limits_severity(struct limits limits, double share);
