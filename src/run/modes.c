#include "run/modes.h"

#include "base/text.h"

const char *const mode_names[] = {"local", "mpi", "torch.distributed", NULL};
const char *const pattern_names[] = {"all-nodes", "pair-wise", "k-batch", "topo-aware", NULL};

bool read_number(const struct node *node, const char *key, enum node_kind kind, double least,
                 double most, double *number, struct error *error) {
    if (!node)
        return true;
    // What comes from the environment is always a text.
    bool quoted = node->kind == NODE_TEXT && text_to_number(node->text, number) &&
                  (kind == NODE_FLOAT || *number == rint(*number));
    if (!quoted) {
        if (!node_expect(node, kind, key, error))
            return false;
        *number = node->number;
    }
    return (*number >= least && *number <= most) ||
           REFUSE_AT(node, error, "%s must lie between %g and %g", key, least, most);
}

bool check_environment(const struct node *env, struct error *error) {
    static const char letters[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_";
    if (!env || !node_expect(env, NODE_MAP, "env", error))
        return !env;
    FOR_EACH (entry, env->entries) {
        const char *name = entry->key->text;
        if (!*name || name[strspn(name, letters)] || strspn(name, "0123456789"))
            return REFUSE_AT(entry->key, error, "'%.200s' cannot name a variable", name);
        if (!node_is_scalar(entry->value))
            return REFUSE_AT(entry->value, error, "%s must be a single value", name);
    }
    return true;
}

static bool read_choice(const struct node *node, const char *what, const char *const *choices,
                        int *choice, struct error *error) {
    if (!node_expect(node, NODE_TEXT, what, error))
        return false;
    text_list known = text_list_of(choices);
    *choice = option_choice(choices, node->text);
    return *choice >= 0 || REFUSE_UNKNOWN(error, what, node->text, &known) || FAIL_AT(node, error);
}

static bool read_pattern(const struct node *node, struct traffic_pattern *pattern,
                         struct error *error) {
    const struct node *type = node_get(node, "type"), *ibstat = node_get(node, "ibstat"),
                      *ibnetdiscover = node_get(node, "ibnetdiscover");
    int kind = 0;
    double batch = 0, least = 2, most = 6;
    if (!node_expect_keys(node, "a pattern",
                          CHOICES("type", "batch", "ibstat", "ibnetdiscover", "min_dist",
                                  "max_dist", "mpi_pattern"),
                          error) ||
        !(type || REFUSE_AT(node, error, "a pattern needs a type, such as pair-wise")) ||
        !read_choice(type, "pattern", pattern_names, &kind, error) ||
        !read_number(node_get(node, "batch"), "batch", NODE_INTEGER, 1, 1e6, &batch, error) ||
        !read_number(node_get(node, "min_dist"), "min_dist", NODE_INTEGER, 1, 64, &least, error) ||
        !read_number(node_get(node, "max_dist"), "max_dist", NODE_INTEGER, least, 64, &most,
                     error) ||
        !node_expect(ibstat, NODE_TEXT, "ibstat", error) ||
        !node_expect(ibnetdiscover, NODE_TEXT, "ibnetdiscover", error))
        return false;
    *pattern = (struct traffic_pattern){(enum pattern_kind)kind,
                                        true,
                                        (long)batch,
                                        (long)least,
                                        (long)most,
                                        ibstat ? ibstat->text : NULL,
                                        ibnetdiscover ? ibnetdiscover->text : NULL};
    if (kind == PATTERN_K_BATCH && batch == 0)
        return REFUSE_AT(node, error, "k-batch needs a batch");
    return kind != PATTERN_TOPO_AWARE || ibnetdiscover ||
           REFUSE_AT(node, error,
                     "topo-aware needs ibnetdiscover: a file with that program's output");
}

// As in SuperBench, any node_num but 1 means all the hosts.
static bool read_reach(const struct node *node, struct mode *mode, struct error *error) {
    const struct node *nodes = node_get(node, "node_num"), *pattern = node_get(node, "pattern");
    double count = 0;
    if (!(nodes && nodes->kind == NODE_TEXT && strcasecmp(nodes->text, "all") == 0) &&
        !read_number(nodes, "node_num", NODE_INTEGER, 1, 1e6, &count, error))
        return false;
    mode->spans_nodes = mode->kind != MODE_LOCAL && count != 1;
    mode->mca = node_get(node, "mca");
    if (!check_environment(mode->mca, error))
        return false;
    if (pattern && !mode->spans_nodes)
        return REFUSE_AT(
            pattern, error,
            "a pattern needs the mode mpi or torch.distributed, without `node_num: 1`");
    return !pattern || read_pattern(pattern, &mode->pattern, error);
}

bool read_mode(const struct node *node, struct mode *mode, struct error *error) {
    static const char *const keys[] = {"name",        "proc_num", "prefix", "parallel",
                                       "env",         "node_num", "mca",    "pattern",
                                       "mpi_pattern", "for_each", NULL};
    const struct node *name = node_get(node, "name"), *parallel = node_get(node, "parallel");
    const struct node *for_each = node_get(node, "for_each");
    int kind = 0, each = -1;
    double ranks = 1;
    *mode = (struct mode){.prefix = node_get(node, "prefix"), .env = node_get(node, "env")};
    if (!node_expect_keys(node, "a mode", keys, error))
        return false;
    if (!name)
        return REFUSE_AT(node, error, "a mode needs a name, such as local");
    if (!read_choice(name, "mode", mode_names, &kind, error))
        return false;
    mode->kind = (enum mode_kind)kind;
    ranks = kind == MODE_TORCH ? 8 : 1;
    if (kind != MODE_LOCAL && for_each)
        return REFUSE_AT(for_each, error, "for_each is for the local mode");
    if (!read_number(node_get(node, "proc_num"), "proc_num", NODE_INTEGER, 1, MOST_RANKS, &ranks,
                     error) ||
        !node_expect(parallel, NODE_BOOLEAN, "parallel", error) ||
        !node_expect(mode->prefix, NODE_TEXT, "prefix", error) ||
        !check_environment(mode->env, error) ||
        (for_each &&
         !read_choice(for_each, "for_each", CHOICES("gpu", "numa-node", "gpu-set"), &each, error)))
        return false;
    if (for_each && ranks > 1)
        return REFUSE_AT(for_each, error, "for_each sets the number of ranks; leave out proc_num");
    mode->proc_num = (long)ranks;
    mode->parallel = kind != MODE_LOCAL || !parallel || parallel->number != 0;
    mode->for_each = (enum for_each)(each + 1);
    return read_reach(node, mode, error);
}
