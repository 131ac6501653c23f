// An agent's line to its controller, over its standard streams. When the line closes or falls
// silent, the agent and its workers end.
#pragma once

#include "base/json.h"

// Where several agents share one stream, each line goes in pieces that no launcher splits:
// "<UPLINK_MARK><node> <+ or .><piece>", where "." ends the line.
#define UPLINK_MARK "assay|"

struct uplink;

// `node` is NULL on a stream of its own. Standard output leads nowhere afterwards.
struct uplink *uplink_open(const char *node);
// Takes over `body`.
void uplink_send(struct uplink *uplink, const char *kind, json_object *body);
// Takes over `file`. A text of one line follows the message after a tab, which spares the
// controller from unescaping it; any other is the message's "text".
void uplink_send_file(struct uplink *uplink, json_object *file, const char *text);
// The next order, if one comes within `seconds`; else NULL.
json_object *uplink_receive(struct uplink *uplink, struct arena *arena, double seconds);
// Hands the line to a program, which first gets `first_line`. Returns its exit status.
int uplink_hand_over(struct uplink *uplink, const char *const *arguments, const char *first_line);
