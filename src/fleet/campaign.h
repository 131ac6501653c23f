// One command on many hosts: an agent on each runs it, and sends back its files as they are made.
#pragma once

#include "base/console.h"
#include "base/lines.h"
#include "fleet/launcher.h"
#include "fleet/patterns.h"

enum outpost_state {
    OUTPOST_WAITING,
    OUTPOST_CONNECTING,
    OUTPOST_RUNNING,
    OUTPOST_ARRIVED,
    OUTPOST_DONE,
    OUTPOST_LOST
};

// One host, as the controller sees it.
struct outpost {
    const struct host *host;
    long rank;
    const char *node;     // names its folder and its results
    const char *reach;    // how its peers reach it
    const char *reported; // the machine's own name
    enum outpost_state state;
    int status;          // its exit status, once done
    const char *why;     // it was lost, or refused
    const char *chatter; // the first thing that its login printed
    bool has_summary, has_verdict;
    bool has_moved;     // to another address, before a resumption
    bool is_incomplete; // something stood in the way of a test, so a resumption tries again

    struct link *link;
    struct line_buffer pending; // on a shared link
    double deadline, share;
    char doing[64];
    size_t bytes_stored;
    bool summary_is_checked, has_mpirun, shares_name, is_on_shared_link, has_request;
    const char *step;             // at which it waits
    const struct outpost *leader; // while it waits for that one's mpirun
    char token[17];
    text_list guids;   // of its InfiniBand adapters
    json_object *held; // {signature: true} of the groups that it need not run again
};

// A mode that spans nodes.
struct meeting {
    const char *step, *key;
    const struct traffic_pattern *pattern;
    const struct fabric *fabric;
};

struct campaign {
    struct arena *arena;
    struct console *console;
    struct supervisor *supervisor;
    struct launcher launcher;
    size_t fan_out, at_once;
    const char *path;      // the run directory
    const char *subfolder; // of each node's, after a '/'; or ""
    const char *run;
    bool resumes;
    json_object *request; // what every agent is told
    json_object *record;  // run.json
    LIST(struct meeting) meetings;
    LIST(struct outpost) outposts;

    struct names node_names, machines;
    LIST(struct outpost *) name_owners;
    LIST(const struct host *) machine_owners;
    struct rounds *rounds;
    struct error first_error; // of the files
    bool changed;             // since the files at the top were written
};

// Adds an outpost for each host, with what `record` knows of it.
void campaign_enlist(struct campaign *campaign, const host_list *hosts);
// Runs the outposts that are waiting, until each is done or lost.
void campaign_run(struct campaign *campaign);

// How many links the limit on open files allows, once it is raised as far as it goes.
size_t campaign_most_links(void);

// For the files that make up a campaign.
void outpost_send(struct outpost *outpost, const char *line);
void outpost_lose(struct campaign *campaign, struct outpost *outpost, const char *why);
