#include "cli/cluster.h"

#include <stdlib.h>

#include "base/text.h"
#include "fleet/collection.h"
#include "run/overrides.h"

static bool check_image(const char *value, struct error *error) {
    return (*value && *value != '-') || REFUSE(error, "'%.200s' cannot name an image", value);
}

#define FLAG(name, field) OPTION_NAMED(name, struct cluster_flags, field)

const struct option_spec cluster_options[] = {
    {FLAG("host-list", host_list),
     "Hosts, such as a,b:2222,gpu[001-128]; unset, the Slurm allocation or this node",
     .alias = "-l", .accumulates = true},
    {FLAG("host-file", host_file), "An Ansible inventory, or a list of hosts", .alias = "-f"},
    {FLAG("launcher", launcher), "What reaches them; unset, ssh, or slurm for an allocation",
     .choices = launcher_names},
    {FLAG("host-username", user), "The user for ssh"},
    {FLAG("host-password", password), "The password for ssh, or the key's passphrase"},
    {FLAG("private-key", key), "The key file for ssh"},
    {FLAG("host-timeout", timeout), "A host that is silent for this long is lost", "60s",
     .check = check_duration},
    {FLAG("fan-out", fan_out), "Connect to this many hosts at a time", "64", .least = 1},
    {FLAG("at-once", at_once), "Test this many hosts at a time; unset, all", .least = 1},
    {FLAG("resume", resume), "Run only what this run directory lacks"},
    {FLAG("docker-image", image), "Run in a container of this image", .alias = "-i",
     .check = check_image},
    {FLAG("docker-username", registry_user), "The user for its registry"},
    {FLAG("docker-password", registry_password), "The password for its registry"},
    {FLAG("no-docker", no_docker), "Use no container, even if an image is named"},
    {FLAG("no-image-pull", no_pull), "For `deploy`: keep the image that a host has"},
    {FLAG("pod-gpus", pod_gpus), "The GPUs that each Kubernetes pod asks for", "8"},
    {FLAG("pod", pod),
     "In a Kubernetes pod: print the result as one line, with the nodes in this file"},
    {0},
};

// In a job step or a hook, each node has its own assay. 0xfffffffa is the shell that salloc opens.
static const char *slurm_allocation(const struct run_flags *flags) {
    const char *step = getenv("SLURM_STEP_ID");
    bool is_on_its_own = flags->style || getenv("SLURM_SCRIPT_CONTEXT") ||
                         (step && !text_equal(step, "4294967290") && !text_equal(step, "-6"));
    return is_on_its_own ? NULL : getenv("SLURM_JOB_NODELIST");
}

static bool find_hosts(struct call *call, struct launcher *launcher, host_list *hosts) {
    const struct cluster_flags *flags = call->cluster;
    struct login usual = {flags->user, flags->key, flags->password};
    const char *allocation = flags->host_file || flags->host_list.count || flags->resume
                                 ? NULL
                                 : slurm_allocation(call->flags);
    *launcher = (struct launcher){
        flags->launcher ? (enum launcher_kind)option_choice(launcher_names, flags->launcher)
        : allocation    ? LAUNCHER_SLURM
                        : LAUNCHER_SSH,
        seconds_of(flags->timeout), allocation != NULL};
    bool has_others = allocation && !text_equal(allocation, node_own_name(call->arena));
    if (has_others) { // the allocation will have ended when the run is resumed
        json_object *reach = json_object_object_get(call->record, "reach");
        json_put(reach, "host-list", json_texts(&(text_list){&allocation, 1}));
        json_put_text(reach, "launcher", launcher_names[launcher->kind]);
    }
    if (flags->host_file)
        return hosts_from_file(call->arena, flags->host_file, usual, hosts, &call->error);
    if (!flags->host_list.count && !allocation && launcher->kind != LAUNCHER_SSH)
        return REFUSE(&call->error, "--launcher %s needs hosts: give -l or -f", flags->launcher);
    const char *text = has_others               ? allocation
                       : flags->host_list.count ? text_join(call->arena, &flags->host_list, ",")
                                                : "localhost";

    return hosts_from_text(call->arena, text, usual, hosts, &call->error);
}

// The controller checks a config whole, before any host is troubled with it.
static bool read_config(struct call *call, struct campaign *campaign, struct config *config) {
    const struct run_flags *flags = call->flags;
    struct arena *arena = call->arena;
    struct error *error = &call->error;
    if (!flags->config_file) {
        FOR_EACH (assignment, flags->overrides)
            if (!override_apply(arena, NULL, *assignment, error))
                return false;
        return true;
    }
    const struct node *document = document_read(arena, flags->config_file, error);
    if (!document || !config_read(arena, document, &flags->overrides, true, config, error) ||
        !plan_make(arena, config, &(struct inventory){0}, &(struct plan){0}, error))
        return false;
    FOR_EACH (note, config->notes)
        console_note(&call->console, COLOUR_YELLOW, "Note: %s", *note);
    FOR_EACH (entry, config->entries) {
        FOR_EACH (mode, entry->modes) {
            struct meeting meeting = {step_name(arena, entry, mode), entry->key, &mode->pattern};
            if (mode->pattern.kind == PATTERN_TOPO_AWARE &&
                !(meeting.fabric =
                      fabric_read(arena, mode->pattern.ibnetdiscover, mode->pattern.ibstat, error)))
                return false;
            if (mode->spans_nodes)
                LIST_ADD(arena, campaign->meetings, meeting);
        }
    }
    return true;
}

static bool require_sense(struct call *call, const struct campaign *campaign) {
    const struct run_flags *flags = call->flags;
    const struct cluster_flags *cluster = call->cluster;
    size_t hosts = campaign->outposts.count;
    if (flags->style || flags->drain || flags->prometheus || flags->print_config || cluster->pod)
        return REFUSE(&call->error, "--style, --drain, --prometheus, --print-config and --pod are "
                                    "for the node that assay is started on");
    if (!cluster->registry_user != !cluster->registry_password)
        return REFUSE(&call->error,
                      "give both --docker-username and --docker-password, or neither");
    if (!campaign->meetings.count)
        return true;
    if (campaign->launcher.kind == LAUNCHER_KUBERNETES || campaign->at_once < hosts)
        return REFUSE(&call->error,
                      "%s spans the nodes, which cannot be with --at-once, or in Kubernetes",
                      campaign->meetings.items->key);
    return campaign->launcher.kind == LAUNCHER_SLURM || hosts <= campaign_most_links() ||
           REFUSE(&call->error, "%s spans %zu nodes, and the limit on open files allows %zu",
                  campaign->meetings.items->key, hosts, campaign_most_links());
}

static json_object *make_request(struct call *call, const struct campaign *campaign,
                                 const struct config *config) {
    const struct cluster_flags *cluster = call->cluster;
    json_object *request = json_owned(call->arena, json_object_new_object());
    json_object *flags = json_put(request, "flags", command_flags(call));
    json_put_text(request, "command", call->command->name);
    json_put_text(request, "run", campaign->run);
    json_put_integer(request, "nodes", (long)campaign->outposts.count);
    const struct host *first = campaign->outposts.items->host;
    json_put_text(request, "first_host",
                  first->is_local ? node_own_name(call->arena) : first->address);
    json_put_text(request, "finder", launcher_finder(call->arena, &campaign->launcher));
    if (config->document) {
        json_put_text(request, "config", document_to_yaml(call->arena, config->document));
        json_object_object_del(flags, "config-override");
    }
    if (cluster->image && !cluster->no_docker) {
        json_object *container = json_put(request, "container", json_object_new_object());
        json_put_text(container, "image", cluster->image);
        json_put_text(container, "user", cluster->registry_user);
        json_put_text(container, "password", cluster->registry_password);
        json_put_flag(container, "pull", call->command == &deploy_command && !cluster->no_pull);
    }
    return request;
}

// Nodes that have finished are needed again where another must still meet them.
static bool call_up(struct campaign *campaign) {
    bool any_left = false, any_remote = false;
    FOR_EACH (outpost, campaign->outposts)
        any_left |= outpost->state == OUTPOST_WAITING;
    FOR_EACH (outpost, campaign->outposts) {
        if (any_left && campaign->meetings.count)
            outpost->state = OUTPOST_WAITING;
        outpost->has_verdict &= outpost->state == OUTPOST_DONE;
        any_remote |= !outpost->host->is_local;
    }
    return any_remote;
}

static bool open_run(struct call *call, struct campaign *campaign, const struct config *config) {
    if (call->command == &deploy_command)
        return true;
    campaign->path = directory_make(
        call->arena, ((const struct run_flags *)call->flags)->output_dir, &call->error);
    if (!campaign->path ||
        !directory_begin_run(call->arena, campaign->path, config->document, &call->error) ||
        (!campaign->resumes &&
         !directory_move_aside(call->arena, arena_printf(call->arena, "%s/nodes", campaign->path),
                               &call->error)))
        return false;
    collection_append(campaign, "sb-run.log",
                      arena_printf(call->arena, "%s on %zu hosts, over %s\n", call->command->name,
                                   campaign->outposts.count,
                                   launcher_names[campaign->launcher.kind]));
    return true;
}

static int run_on(struct call *call, struct launcher launcher, const host_list *hosts) {
    const struct cluster_flags *cluster = call->cluster;
    struct config config = {0};
    struct campaign campaign = {call->arena,
                                &call->console,
                                NULL,
                                launcher,
                                (size_t)cluster->fan_out,
                                cluster->at_once > 0 ? (size_t)cluster->at_once : SIZE_MAX,
                                .subfolder = "",
                                json_text_at(call->arena, call->record, "id"),
                                cluster->resume != NULL,
                                .record = call->record};
    campaign_enlist(&campaign, hosts);
    if (!read_config(call, &campaign, &config) || !require_sense(call, &campaign))
        return refuse(call);
    if (launcher.kind == LAUNCHER_KUBERNETES)
        return cluster_print_manifest(call, hosts, &config);
    bool any_remote = call_up(&campaign);
    if (((const struct run_flags *)call->flags)->dry_run) {
        cluster_print_plan(call, &campaign, &config);
        return EXIT_FIT;
    }
    if (!(campaign.supervisor = supervisor_open(call->arena, &call->error)) ||
        (any_remote &&
         !launcher_load(call->arena, campaign.supervisor, &campaign.launcher, &call->error)) ||
        !open_run(call, &campaign, &config))
        return refuse(call);
    campaign.request = make_request(call, &campaign, &config);
    campaign_run(&campaign);
    return cluster_conclude(call, &campaign, call->command == &check_command);
}

bool cluster_takes_over(struct call *call, int *status) {
    struct launcher launcher;
    host_list hosts = {0};
    if (call->assignment)
        return false;
    if (!record_begin(call) || !find_hosts(call, &launcher, &hosts)) {
        *status = refuse(call);
        return true;
    }
    bool contained = call->cluster->image && !call->cluster->no_docker;
    if (hosts.count == 1 && hosts.items->is_local && !contained &&
        launcher.kind != LAUNCHER_KUBERNETES && call->command != &deploy_command)
        return false;
    *status = run_on(call, launcher, &hosts);
    return true;
}

static int run_deploy(struct call *call) {
    int status = EXIT_FIT; // an agent that has got this far is in place
    cluster_takes_over(call, &status);
    return status;
}

const struct command deploy_command = {
    "deploy",
    "Put the executable, and any image, on the hosts ahead of a run",
    (const struct option_spec[]){
        {RUN_FLAG("output-dir", output_dir), "No effect: nothing is written here"},
        FLAG_DRY_RUN,
        {0}},
    sizeof(struct run_flags),
    run_deploy,
    .reaches_hosts = true};
