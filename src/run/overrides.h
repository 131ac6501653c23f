// -C a.b.c=value
#pragma once

#include "base/document.h"

// Returns a changed copy of `root`. Mappings merge; everything else is replaced whole.
const struct node *override_apply(struct arena *arena, const struct node *root,
                                  const char *assignment, struct error *error);
