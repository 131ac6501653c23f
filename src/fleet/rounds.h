// Where nodes wait for each other: the rounds of a mode that spans them.
#pragma once

#include "fleet/campaign.h"

// Frees the nodes that wait for an mpirun that has ended.
void rounds_watch(struct campaign *campaign);
// Call it when no outpost is still at work. It starts the next round, or lets the nodes go on.
void rounds_advance(struct campaign *campaign);
