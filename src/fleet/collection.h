// The run directory of a campaign. Nothing that a node sends is trusted.
#pragma once

#include "fleet/campaign.h"

// Takes the name that the machine reports, unless another has it too.
void collection_name(struct campaign *campaign, struct outpost *outpost, const char *reported);
// Sets aside what an earlier machine under this host's name has sent.
void collection_forget(struct campaign *campaign, struct outpost *outpost);
// The name of another host that leads to the same machine, or NULL.
const char *collection_twin(struct campaign *campaign, const struct outpost *outpost,
                            const char *boot);
const char *collection_folder(struct arena *arena, const struct campaign *campaign,
                              const struct outpost *outpost);
// Fails if the node sent what it must not.
bool collection_store(struct campaign *campaign, struct outpost *outpost, const json_object *file,
                      struct error *error);
// Rewrites results-summary.jsonl, hostfile and run.json.
void collection_write(struct campaign *campaign);
// Adds to a file at the top.
void collection_append(struct campaign *campaign, const char *name, const char *text);
