#include "cli/command.h"
#include "device/backend.h"

static int print_version(struct call *call) {
    if (!call->global.output) {
        puts("\"" ASSAY_VERSION "\""); // as SuperBench prints its own
        return EXIT_FIT;
    }
    text_list built = {0};
    for (const struct gpu_backend *const *backend = gpu_backends; *backend; backend++)
        if ((*backend)->has_kernels())
            LIST_ADD(call->arena, built, (*backend)->name);
    json_object *json = json_object_new_object();
    json_put_text(json, "version", ASSAY_VERSION);
    json_put(json, "backends", json_texts(&built));
    print_value(call, json, "json");
    return EXIT_FIT;
}

const struct command version_command = {
    "version", "Print the version; with -o, also the GPU back ends that were built in",
    .run = print_version};
