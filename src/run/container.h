// Moves an agent into a container of Docker or Podman.
#pragma once

#include "base/json.h"
#include "base/process.h"

// `wanted` is {"image", "pull", "user", "password"}. Fetches the image if it is absent or "pull" is
// set, and gives the command that runs this executable in it.
bool container_prepare(struct arena *arena, struct supervisor *supervisor,
                       const json_object *wanted, text_list *command, struct error *error);
