// Host names with ranges, in Slurm's form (gpu[001-128,130]) or Ansible's (n[08:10], r[a:c],
// s[1:5:2]).
#pragma once

#include "base/arena.h"
#include "base/error.h"

// Adds the names that a list of such patterns stands for, up to MOST_HOSTS in all.
bool ranges_expand(struct arena *arena, const char *patterns, text_list *names,
                   struct error *error);
