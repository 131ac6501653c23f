// The one form in which every judge says what it found.
#pragma once

#include "base/json.h"

enum { VERDICT_FORMAT = 1 };

// From the best to the worst.
enum status { STATUS_OK, STATUS_WARN, STATUS_INCOMPLETE, STATUS_DEFECTIVE };
enum severity { SEVERITY_NONE, SEVERITY_WARNING, SEVERITY_DEFECT };

struct evidence {
    const char *metric;
    double value, expected;
};

struct finding {
    enum severity severity;
    const char *part, *summary, *action;
    LIST(struct evidence) evidence;
};

struct omission {
    const char *what, *why;
    bool planned; // and so it makes the verdict incomplete
};

typedef LIST(struct omission) omission_list;

// One test over all the parts that took it. In the figures, 0 stands for unknown.
struct overview {
    const char *test, *unit, *worst_part;
    size_t count;
    double worst, best, expected, ceiling; // the last two are the worst part's
    enum severity severity;
    bool settled;
};

// One cell of a heat map.
struct standing {
    const char *aspect, *part;
    float change; // in speed, against what was expected
    enum severity severity;
};

// A figure of one part over the time of a test, at even steps. NaN is a gap.
struct course {
    const char *test, *unit, *part;
    double seconds;
    number_list values;
};

typedef LIST(struct finding) finding_list;

struct node_verdict {
    const char *node, *hardware;
    finding_list findings;
    omission_list not_checked;
    LIST(struct overview) tests;
    LIST(struct standing) standings;
    LIST(struct course) courses;
    text_list notes; // worth knowing, but no fault
};

enum status node_verdict_status(const struct node_verdict *verdict);
// The worst of the nodes'.
enum status verdict_status(const struct node_verdict *nodes, size_t count);
const char *status_name(enum status status);
json_object *node_verdict_to_json(const struct node_verdict *verdict);
json_object *verdict_to_json(const struct node_verdict *nodes, size_t count);
// Adds the findings, omissions and courses of one node of that JSON.
void node_verdict_add_json(struct arena *arena, struct node_verdict *verdict,
                           const json_object *json);

// All that a node's verdict holds, for a controller. It may read back anything without harm.
json_object *node_verdict_to_file(const struct node_verdict *verdict);
void node_verdict_from_file(struct arena *arena, const json_object *json,
                            struct node_verdict *verdict);
