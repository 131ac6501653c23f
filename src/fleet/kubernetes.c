#include "fleet/kubernetes.h"

#include "base/text.h"

// Pods of one Job could change nodes, and end each other by failing. A cordoned node must still be
// tested.
static const char job_template[] =
    "{'apiVersion': 'batch/v1', 'kind': 'Job', 'metadata': {'labels': {}}, 'spec': {"
    " 'backoffLimit': 0, 'ttlSecondsAfterFinished': 86400,"
    " 'template': {'metadata': {'labels': {}}, 'spec': {"
    "  'restartPolicy': 'Never', 'automountServiceAccountToken': false,"
    "  'tolerations': [{'operator': 'Exists', 'effect': 'NoSchedule'}],"
    "  'affinity': {'nodeAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': {"
    "   'nodeSelectorTerms': [{'matchFields': [{'key': 'metadata.name', 'operator': 'In'}]}]}}},"
    "  'volumes': [{'name': 'output', 'emptyDir': {}}, {'name': 'config', 'configMap': {}}],"
    "  'containers': [{'name': 'assay', 'command': ['assay'], 'workingDir': '/output',"
    "   'terminationMessagePath': '/output/" POD_ERRORS_FILE "',"
    "   'env': [{'name': 'ASSAY_NODE_NAME'}],"
    "   'volumeMounts': [{'name': 'output', 'mountPath': '/output'},"
    "    {'name': 'config', 'mountPath': '/config'}]}]}}}}";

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

static json_object *job_on(struct arena *arena, const struct pod_job *job,
                           const struct host *host) {
    json_object *json = json_tokener_parse(job_template), *pod = at(json, "/spec/template/spec"),
                *container = at(pod, "/containers/0");
    text_list arguments = {0};
    FOR_EACH (argument, job->arguments)
        LIST_ADD(arena, arguments, escaped(arena, *argument));
    json_put_text(at(json, "/metadata"), "name",
                  arena_printf(arena, "%s-%td", job->name, host - job->hosts->items));
    json_put_text(at(json, "/metadata/labels"), "assay-run", job->name);
    json_put_text(at(json, "/spec/template/metadata/labels"), "assay-run", job->name);
    json_put_integer(at(json, "/spec"), "activeDeadlineSeconds", job->deadline_seconds);
    json_put(at(pod, "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/"
                     "nodeSelectorTerms/0/matchFields/0"),
             "values", json_texts(&(text_list){(const char *[]){host->address}, 1}));
    json_put_text(at(pod, "/volumes/1/configMap"), "name", job->name);
    json_put_text(at(container, "/env/0"), "value", host->address);
    json_put_text(container, "image", job->image);
    json_put(container, "args", json_texts(&arguments));
    if (job->gpus)
        json_put(container, "resources",
                 json_tokener_parse(
                     arena_printf(arena, "{'limits': {'nvidia.com/gpu': %ld}}", job->gpus)));
    return json;
}

json_object *kubernetes_manifest(struct arena *arena, const struct pod_job *job) {
    json_object *manifest = json_tokener_parse(
        "{'apiVersion': 'v1', 'kind': 'List', 'items': ["
        " {'apiVersion': 'v1', 'kind': 'ConfigMap', 'metadata': {'labels': {}}, 'data': {}}]}");
    json_object *map = at(manifest, "/items/0");
    text_list names = {0};
    FOR_EACH (host, *job->hosts) {
        LIST_ADD(arena, names, host->address);
        json_append(at(manifest, "/items"), job_on(arena, job, host));
    }
    json_put_text(at(map, "/metadata"), "name", job->name);
    json_put_text(at(map, "/metadata/labels"), "assay-run", job->name);
    json_put_text(at(map, "/data"), basename(POD_NODES_PATH), text_join(arena, &names, " "));
    json_put_text(at(map, "/data"), basename(POD_CONFIG_PATH), job->config);
    return manifest;
}
