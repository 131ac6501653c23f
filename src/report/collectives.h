// nccl-tests' table and its JSON.
#pragma once

#include <stdio.h>

#include "base/json.h"
#include "bench/comm/trial.h"

struct collective_report {
    const struct trial *trial;
    FILE *out;         // NULL to only keep count
    json_object *json; // or NULL
    bool shows_timestamps;
    double least_bandwidth; // or 0

    long failed_checks, checked_rows, cells;
    double bus_total;
};

void collective_report_begin(struct collective_report *report, const struct program *program);
// For a trial's take_row.
void collective_report_row(void *context, const struct row *row, const struct half halves[2]);
// False if any data was wrong, or the bandwidth too low.
bool collective_report_end(struct collective_report *report, const struct program *program);
