// What a node's folder holds against it. A fault that a run has seen stands, even if the node then
// drops out, or the run is killed or resumed.
#pragma once

#include "results/verdict.h"

// NULL if the file is absent, broken or too large.
json_object *folder_read(struct arena *arena, const char *folder, const char *name);
// The verdict of this run in the folder, with any defect of its second reading. False if there is
// none; `verdict` then has what the results show.
bool folder_verdict(struct arena *arena, const char *folder, const char *run,
                    struct node_verdict *verdict);
// For a run that did not end: the findings of its earlier verdict, and of the results since.
void folder_findings(struct arena *arena, const char *folder, const char *run,
                     struct node_verdict *verdict);
// Adds those of `earlier` that are graver than what `verdict` says of their parts.
void verdict_keep_findings(struct arena *arena, const struct node_verdict *earlier,
                           struct node_verdict *verdict);

// What a resumed node starts from: its whole results by launch, and its findings under "verdict".
json_object *folder_for_resuming(struct arena *arena, const char *folder, const char *run);
