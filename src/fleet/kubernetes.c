#include "fleet/kubernetes.h"

#include "base/text.h"

// A pod that fails must not end the others, and a cordoned node must still be tested.
static const char template[] =
    "{'apiVersion': 'v1', 'kind': 'List', 'items': ["
    " {'apiVersion': 'batch/v1', 'kind': 'Job', 'metadata': {}, 'spec': {"
    "  'completionMode': 'Indexed', 'ttlSecondsAfterFinished': 86400, 'template': {'spec': {"
    "   'restartPolicy': 'Never', 'automountServiceAccountToken': false,"
    "   'tolerations': [{'operator': 'Exists', 'effect': 'NoSchedule'}],"
    "   'affinity': {"
    "    'nodeAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': {'nodeSelectorTerms': ["
    "     {'matchExpressions': [{'key': 'kubernetes.io/hostname', 'operator': 'In'}]}]}},"
    "    'podAntiAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': ["
    "     {'topologyKey': 'kubernetes.io/hostname', 'labelSelector': {'matchLabels': {}}}]}},"
    "   'volumes': [{'name': 'output', 'emptyDir': {}}],"
    "   'containers': [{'name': 'assay', 'command': ['assay'], 'workingDir': '/output',"
    "    'env': [{'name': 'ASSAY_NODE_NAME', 'valueFrom': {'fieldRef': {'fieldPath': "
    "'spec.nodeName'}}}],"
    "    'volumeMounts': [{'name': 'output', 'mountPath': '/output'}]}]}}}}]}";

static json_object *at(json_object *json, const char *pointer) {
    json_object *found = NULL;
    json_pointer_get(json, pointer, &found);
    return found;
}

// Kubernetes would replace $(NAME).
static const char *escaped(struct arena *arena, const char *word) {
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    for (; *word; word++)
        fprintf(out, *word == '$' ? "%c$" : "%c", *word);
    return text_stream_close(&stream, arena);
}

static void add_config(struct arena *arena, json_object *manifest, json_object *pod,
                       const struct pod_job *job) {
    json_object *map =
        json_append(at(manifest, "/items"),
                    json_tokener_parse(
                        "{'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {}, 'data': {}}"));
    json_put_text(at(map, "/metadata"), "name", job->name);
    json_put_text(at(map, "/data"), basename(POD_CONFIG_PATH), job->config);
    json_append(at(pod, "/volumes"),
                json_tokener_parse(arena_printf(
                    arena, "{'name': 'config', 'configMap': {'name': '%s'}}", job->name)));
    json_append(at(pod, "/containers/0/volumeMounts"),
                json_tokener_parse("{'name': 'config', 'mountPath': '/config'}"));
}

json_object *kubernetes_manifest(struct arena *arena, const struct pod_job *job) {
    json_object *manifest = json_tokener_parse(template), *spec = at(manifest, "/items/0/spec");
    json_object *pod = at(spec, "/template/spec"), *container = at(pod, "/containers/0");
    text_list names = {0}, arguments = {0};
    FOR_EACH (host, *job->hosts)
        LIST_ADD(arena, names, host->address);
    FOR_EACH (argument, job->arguments)
        LIST_ADD(arena, arguments, escaped(arena, *argument));
    json_put_text(at(manifest, "/items/0/metadata"), "name", job->name);
    json_put_integer(spec, "completions", (long)names.count);
    json_put_integer(spec, "parallelism", (long)names.count);
    json_put_integer(spec, "backoffLimit", (long)names.count);
    json_put_integer(spec, "activeDeadlineSeconds", job->deadline_seconds);
    json_put(at(pod, "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/"
                     "nodeSelectorTerms/0/matchExpressions/0"),
             "values", json_texts(&names));
    json_put_text(at(pod,
                     "/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution/0/"
                     "labelSelector/matchLabels"),
                  "job-name", job->name);
    json_put_text(container, "image", job->image);
    json_put(container, "args", json_texts(&arguments));
    if (job->gpus)
        json_put(container, "resources",
                 json_tokener_parse(
                     arena_printf(arena, "{'limits': {'nvidia.com/gpu': %ld}}", job->gpus)));
    if (job->config)
        add_config(arena, manifest, pod, job);
    return manifest;
}
