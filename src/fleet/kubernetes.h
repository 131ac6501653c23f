// A Job for each host, for kubectl to apply.
#pragma once

#include "fleet/hosts.h"

#define POD_CONFIG_PATH "/config/config.yaml"
#define POD_NODES_PATH "/config/nodes"
#define POD_ERRORS_FILE "errors.log"

struct pod_job {
    const char *name, *image;
    const host_list *hosts;
    text_list arguments; // of assay
    const char *config;  // to be put at POD_CONFIG_PATH, or NULL
    long gpus, deadline_seconds;
};

json_object *kubernetes_manifest(struct arena *arena, const struct pod_job *job);
