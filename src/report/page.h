// report.html: one file that needs no network.
#pragma once

#include "judge/outliers.h"

// The verdict's nodes are the fleet's, in its order.
bool page_write(const char *path, const struct fleet_verdict *verdict, const struct fleet *fleet,
                struct error *error);
