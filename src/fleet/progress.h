// The live view of a campaign.
#pragma once

#include "fleet/campaign.h"

// "12 done, 980 running, 8 failed; about 40 s left"
const char *progress_text(struct arena *arena, const struct campaign *campaign, double elapsed);
