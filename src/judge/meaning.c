#include "judge/meaning.h"

#include "base/pattern.h"
#include "base/text.h"
#include "bench/foreign.h"

struct template {
    const struct benchmark *benchmark;
    const struct metric *metric;
    struct pattern *pattern;
};

struct interpreter {
    struct arena *arena;
    LIST(struct template) templates;
    struct pattern *tail, *time, *rate, *rate_benchmark;
};

// <gpu>, <peer>, <memory> and <disk> name the part; <a|b> is one of its words; any other is
// anything.
static const char *expression_of(struct arena *arena, const char *name) {
    static const char *const captures[][2] = {
        {"<peer>", "(?<peer>\\d+)"}, {"<memory>", "(?<memory>\\d+)"}, {"<disk>", "(?<disk>.+?)"}};
    struct text_stream stream;
    FILE *out = text_stream_open(&stream);
    const char *gpu = "(?<gpu>\\d+)";
    for (; *name; name += *name == '<' ? strcspn(name, ">") + 1 : 1) {
        int length = (int)strcspn(name, ">");
        const char *piece = *name != '<' ? arena_printf(arena, "[%c]", *name)
                            : memchr(name, '|', (size_t)length)
                                ? arena_printf(arena, "(?:%.*s)", length - 1, name + 1)
                                : ".+";
        for (size_t i = 0; i < COUNT_OF(captures); i++)
            piece = text_starts_with(name, captures[i][0]) ? captures[i][1] : piece;
        if (text_starts_with(name, "<gpu>")) {
            piece = gpu;
            gpu = "\\k<gpu>";
        }
        fputs(piece, out);
    }
    putc('$', out);
    return text_stream_close(&stream, arena);
}

static struct pattern *own_pattern(struct arena *arena, const char *expression) {
    struct error never;
    return pattern_compile(arena, expression, &never);
}

static void add_templates(struct interpreter *interpreter, const struct benchmark *benchmark) {
    struct arena *arena = interpreter->arena;
    for (const struct metric *metric = benchmark->metrics; metric->name; metric++)
        LIST_ADD(arena, interpreter->templates,
                 (struct template){benchmark, metric,
                                   own_pattern(arena, expression_of(arena, metric->name))});
}

static const char *part_from(struct arena *arena, const char *prefix, struct span span) {
    return span.start ? arena_printf(arena, "%s%.*s", prefix, (int)span.length, span.start) : NULL;
}

static enum resource aspect_of(enum resource resource) {
    if (resource <= RESOURCE_LIBRARY_CALL)
        return RESOURCE_CORES;
    return resource == RESOURCE_GRAPHICS_MEMORY ? RESOURCE_STACKED_MEMORY : resource;
}

// `rank` is absent from a name without one.
static struct meaning described(struct arena *arena, const struct template *template,
                                struct span rank) {
    const struct metric *metric = template->metric;
    struct meaning meaning = {METRIC_SPEED, metric->better == BETTER_LOWER,
                              aspect_of(metric->resource), .unit = metric->unit};
    if (metric->resource == RESOURCE_NONE || metric->better == BETTER_NEITHER)
        meaning.role = text_equal(metric->unit, "1 or 0")   ? METRIC_PASS_FLAG
                       : text_equal(metric->unit, "errors") ? METRIC_ERROR_COUNT
                                                            : METRIC_IGNORED;
    struct span gpu = pattern_named_group(template->pattern, "gpu");
    meaning.peer = part_from(arena, "gpu", pattern_named_group(template->pattern, "peer"));
    if (template->benchmark->needs == NEEDS_ONE_GPU)
        gpu = rank.start || metric->reduces_to_max ? rank : (struct span){"0", 1};
    else if (gpu.start && rank.start && !meaning.peer && *gpu.start == '0')
        gpu = rank; // each rank saw one GPU, and called it 0
    const char *parts[] = {
        part_from(arena, "gpu", gpu),
        part_from(arena, "numa", pattern_named_group(template->pattern, "memory")),
        part_from(arena, "disk ", pattern_named_group(template->pattern, "disk")),
        metric->resource == RESOURCE_NIC ? part_from(arena, "nic", rank) : NULL};
    for (size_t i = 0; !meaning.part && i < COUNT_OF(parts); i++)
        meaning.part = parts[i];
    return meaning;
}

struct span metric_hosts(const char *name) {
    const char *slash = strrchr(name, '/'), *colon = slash ? strchr(slash, ':') : NULL;
    size_t length = colon ? strcspn(colon + 1, ":") : 0;
    return length && memchr(colon + 1, '_', length) ? (struct span){colon + 1, length}
                                                    : (struct span){0};
}

static struct meaning meaning_of(const struct interpreter *interpreter, struct arena *scope,
                                 const char *name) {

    const char *slash = strrchr(name, '/');
    if (!slash)
        return (struct meaning){0};
    const char *suffix = name + metric_stem_length(name),
               *own = arena_printf(scope, "%.*s", (int)(suffix - slash - 1), slash + 1);
    size_t digits = *suffix ? strspn(suffix + 1, "0123456789") : 0;
    struct span rank = digits && digits < 6 && !suffix[1 + digits]
                           ? (struct span){suffix + 1, digits}
                           : (struct span){0};
    const char *key = arena_printf(scope, "%.*s", (int)metric_benchmark_length(name), name);
    const struct benchmark *benchmark = benchmark_named(key);
    for (const struct benchmark *foreign = foreign_benchmarks; !benchmark; foreign++)
        benchmark = !foreign->name || text_equal(foreign->name, key) ? foreign : NULL;

    const char *ranks_gpu =
        benchmark->needs == NEEDS_ONE_GPU ? part_from(interpreter->arena, "gpu", rank) : NULL;
    if (metric_is_return_code(name))
        return (struct meaning){METRIC_RETURN_CODE, .part = ranks_gpu};
    // What no description fits is known by its words, or by its benchmark's.
    bool is_time = pattern_matches_start(interpreter->time, own);
    bool is_rate =
        pattern_matches_start(interpreter->rate, own) ||
        (!strstr(own, "_sum_") && pattern_matches_start(interpreter->rate_benchmark, key));
    struct meaning meaning = {is_time || is_rate ? METRIC_SPEED : METRIC_UNKNOWN, is_time,
                              RESOURCE_OTHER, ranks_gpu};
    FOR_EACH (template, interpreter->templates) {
        if (template->benchmark == benchmark && pattern_matches_start(template->pattern, own)) {
            meaning = described(interpreter->arena, template, rank);
            break;
        }
    }
    if (meaning.role == METRIC_SPEED && pattern_matches_start(interpreter->tail, own))
        meaning.role = METRIC_TAIL;
    meaning.of_hosts = metric_hosts(name).start != NULL;
    return meaning;
}

const struct meaning *fleet_meanings(struct arena *arena, const struct fleet *fleet) {
    struct interpreter interpreter = {
        arena, .tail = own_pattern(arena, ".*_(max|9[059](\\.\\d)?%?)$"),
        .time =
            own_pattern(arena, "(?i)(?!.*(throughput|bw)).*(time|lat|overhead|cost)(?![a-z]{2})"),
        .rate = own_pattern(arena, "(?i)(?!.*_sum_).*(bw|flops|iops|throughput)"),
        .rate_benchmark = own_pattern(arena, ".*-(bw|flops|loopback)$")};
    for (const struct benchmark *const *benchmark = benchmarks; *benchmark; benchmark++)
        add_templates(&interpreter, *benchmark);
    const struct benchmark *foreign = foreign_benchmarks;
    do
        add_templates(&interpreter, foreign);
    while (foreign++->name);

    struct meaning *meanings = NEW_ARRAY(arena, struct meaning, fleet->columns.count);
    for (size_t metric = 0; metric < fleet->columns.count; metric++) {
        struct arena scope = {0};
        meanings[metric] = meaning_of(&interpreter, &scope, fleet->metrics.list.items[metric]);
        arena_release(&scope);
    }
    return meanings;
}
