// What each fact of a health snapshot means. docs/health.md lists the same for operators.
#pragma once

#include "results/verdict.h"

enum comparison_kind {
    ABOVE, // a text or a true flag counts as 1
    BELOW,
    RISES,    // since the earlier snapshot
    PERSISTS, // above 0 in both snapshots
    DIFFERS,  // from most like parts
};

// What goes wrong, and what to do: as in a charge.
struct ailment {
    const char *topic, *remedy;
};

struct health_rule {
    const char *check;      // NULL ends the table. Of a check's rules, the first that holds speaks.
    enum severity severity; // none makes it a note
    const struct ailment *ailment;
    const char *fact;
    const char *detail; // {name} is a fact; {value} and {limit} are what was compared
    enum comparison_kind comparison;
    double limit;
    const char *plus;   // a fact that is added to the limit
    bool plus_like;     // likewise, the greatest value among like parts
    double per_seconds; // for a rise: the limit is for each such stretch of time
};

extern const struct health_rule health_rules[];

enum xid_class {
    XID_UNKNOWN,
    XID_AFTERMATH, // of another error, or of a job that was killed
    XID_JOB,
    XID_MINOR,
    XID_WARNING,
    XID_AS_IT_SAYS, // fatal or not
    XID_RESET,
    XID_REBOOT,
    XID_REPLACE,
    XID_CABLING,
};

struct xid {
    enum xid_class class;
    const char *meaning;
};

struct xid xid_lookup(long code, bool of_switch);
